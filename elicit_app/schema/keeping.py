"""Keep what was made from a schema: agents ask the same forms again, and each is read many times."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

_T = TypeVar("_T")
_SMALL = 4000


def by_text(make: Callable[..., _T]) -> Callable[..., _T]:
    """For a function whose first argument is JSON text. Few results for long texts are kept."""
    small, large = lru_cache(maxsize=256)(make), lru_cache(maxsize=16)(make)

    def recall(text: str, *more: Any) -> _T:
        return (small if len(text) < _SMALL else large)(text, *more)

    return recall
