"""HTML that this process has drawn and may show again."""

import sys
from collections.abc import Callable, Hashable
from threading import Lock

from cachetools import LRUCache

from elicit_app.rendering import budget

_BYTES = 32 * 1024 * 1024

_drawn: LRUCache[Hashable, str] = LRUCache(_BYTES, getsizeof=sys.getsizeof)
_lock = Lock()


def html(state: Hashable, draw: Callable[[], str]) -> str:
    """Nothing is ever invalidated, so `state` must hold all that `draw` depends on, the viewer included."""
    with _lock:
        if state in _drawn:
            return _drawn[state]
    with budget.page() as page:
        put_off = page.put_off
        drawn = draw()
    if page.put_off == put_off and sys.getsizeof(drawn) <= _BYTES:
        with _lock:
            _drawn[state] = drawn
    return drawn
