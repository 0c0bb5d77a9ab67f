"""Keep what was made from a schema: agents ask the same forms again, and each is read many times."""

from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache, cached

_T = TypeVar("_T")
_MOST_RESULTS = 1000


def up_to(steps: int) -> Callable[[Callable[..., tuple[_T, float]]], Callable[..., _T]]:
    """For a function that gives its result, and the steps that it took. Memory follows those, and not the
    length of a schema: twenty characters of a pattern can compile to ten megabytes.
    """

    def weight(made: tuple[Any, float]) -> int:
        return int(min(max(made[1], steps / _MOST_RESULTS), steps))

    def decorate(make: Callable[..., tuple[_T, float]]) -> Callable[..., _T]:
        recall = cached(LRUCache(steps, weight), key=lambda *given: given, lock=Lock())(make)
        return lambda *given: recall(*given)[0]

    return decorate
