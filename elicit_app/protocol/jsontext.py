"""Strict JSON: what is read here can be stored and sent back exactly, on every database."""

import json
import math
import re
from functools import cache
from typing import Any

from elicit_app.protocol.errors import Invalid, Problem

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MOST_PROBLEMS = 20
_LONGEST_KEY = 200
_MOST_INDENTED_VALUES = 2000


def loads(
    text: str | bytes, *, field: str = "", nesting: int = 32, decoder: type[json.JSONDecoder] | None = None
) -> Any:
    """Parse JSON. Bytes may be UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    if isinstance(text, str):
        text = text.removeprefix("\ufeff")
    try:
        value = json.loads(text, cls=decoder, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise Invalid.field(field or "body", _too_deep(nesting)) from None
    except UnicodeDecodeError as error:
        raise Invalid.undecodable(field or "body", error) from None
    except ValueError as error:
        raise Invalid.field(field or "body", f"This is not valid JSON: {error}.") from None
    check(value, field=field, nesting=nesting)
    return value


def check(value: Any, *, field: str = "", nesting: int = 32) -> None:
    """Refuse NUL, lone surrogates, numbers that are not finite, and deep nesting."""
    problems: list[Problem] = []
    path: list[Any] = [field] if field else []

    def report(place: list[Any], message: str) -> None:
        name = _UNSTORABLE.sub("\ufffd", ".".join(str(key)[:_LONGEST_KEY] for key in place))
        problems.append(Problem(name or "body", message))
        if len(problems) >= _MOST_PROBLEMS:
            raise Invalid(problems)

    def walk(item: Any, depth: int) -> None:
        if isinstance(item, str):
            if found := _UNSTORABLE.search(item):
                what = "a NUL character" if found[0] == "\x00" else "a lone surrogate"
                report(path, f"Text cannot hold {what} (U+{ord(found[0]):04X}).")
        elif isinstance(item, float):
            if not math.isfinite(item):
                report(path, "A number must be finite: NaN and Infinity are not JSON.")
        elif isinstance(item, (dict, list)):
            if depth >= nesting:
                report(path[:1], _too_deep(nesting))
                return
            for key, child in item.items() if isinstance(item, dict) else enumerate(item):
                path.append(key)
                # A body can hold half a million numbers, and a call for each would take most of the time.
                if type(key) is not int:
                    walk(key, depth)
                if type(child) is not int:
                    walk(child, depth + 1)
                path.pop()

    walk(value, 0)
    if problems:
        raise Invalid(problems)


def dumps(value: Any, *, indent: int | None = None) -> str:
    return _encoder(indent).encode(value)


def pretty(value: Any) -> str:
    """Indented for reading, unless it holds so many values that this would be slow and multiply its size."""
    compact = dumps(value)
    # A comma within a string is counted too, so long texts get more room.
    values = sum(map(compact.count, ",[{"))
    return dumps(value, indent=2) if values <= _MOST_INDENTED_VALUES + len(compact) // 40 else compact


@cache
def _encoder(indent: int | None) -> json.JSONEncoder:
    return json.JSONEncoder(ensure_ascii=False, allow_nan=False, indent=indent)


def same(left: Any, right: Any) -> bool:
    """JSON equality. Python's own would take `true` for `1`."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!a} appears twice in one object")
        found[key] = value
    return found


def _too_deep(nesting: int) -> str:
    return f"JSON is nested deeper than the nesting limit of {nesting} levels."
