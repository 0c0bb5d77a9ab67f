"""The steps that the validator takes to compare values. It does so exactly, which for numbers is slow."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from elicit_app.schema import work

_SHAPE_AND_LATE_DIGITS = re.compile(r"[\[\]{},: ]|(?<=\d{15})\d+")


def with_limit(limit: Any, values: list[Any]) -> float:
    """For a bound, a divisor, a `const` or an `enum`."""
    if isinstance(limit, str):
        return 0
    kinds, size, weights = _survey(limit)
    if kinds <= {str}:
        return 0
    if kinds == {int} and isinstance(limit, list) and max(weights) == _weight(0):
        # A whole number is looked up among whole numbers.
        values = [one for one in values if type(one) is not int or _weight(one) > _weight(0)]
    if kinds.isdisjoint((dict, list)):
        values = [one for one in values if not isinstance(one, dict | list)]
    own = list(map(_weight, _numbers(values)))
    return len(values) * size * 0.002 + len(own) * sum(weights) + len(weights) * (sum(own) + 0.01)


def with_each_other(entries: list[Any]) -> float:
    """For `uniqueItems`. Entries that differ only in their nesting or their late digits share a hash."""
    others = [one for one in entries if not isinstance(one, str)]
    work.spend(len(others) * 6 + len(repr(others)) * 0.1)
    texts = {json.dumps(one, sort_keys=True, default=str) for one in others}
    hashes = {text: _SHAPE_AND_LATE_DIGITS.sub("", text) for text in texts}
    sharing = Counter(hashes.values())
    return sum((sharing[hash] - 1) * len(text) * 0.2 for text, hash in hashes.items())


@work.once_each
def _survey(limit: Any) -> tuple[set[type], int, list[float]]:
    allowed = limit if isinstance(limit, list) else [limit]
    work.spend(len(allowed) * 0.1)
    kinds = set(map(type, allowed))
    return kinds, len(repr(limit)), [] if kinds <= {str} else list(map(_weight, _numbers(allowed)))


def _numbers(values: list[Any]) -> Iterator[Any]:
    work.spend(len(values) * 0.5)
    for value in values:
        if isinstance(value, dict | list):
            yield from _numbers(list(value.values()) if isinstance(value, dict) else value)
        elif isinstance(value, int | float):
            yield value


def _weight(number: float) -> float:
    """Its share of one comparison."""
    if isinstance(number, int) and abs(number) < 2**53:
        return 0.3
    return 1.5 + abs(math.log10(abs(number) or 1)) * 0.2
