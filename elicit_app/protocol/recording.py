"""Turns a typed record into JSON and back, by its annotations.

Not pydantic: the client needs no other package, and a command must start quickly.
"""

from collections.abc import Callable
from datetime import datetime
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, Self, TypeVar, Union, dataclass_transform, get_args, get_origin, get_type_hints

from elicit_app.protocol import JSONObject


@dataclass_transform(kw_only_default=True, eq_default=False)
class Record:
    """Frozen fields that hold JSON, times, enums and other records.

    To a type checker it is a dataclass. It is not one, because `asdict` and pydantic would then turn a
    client's declined question into a dictionary, which is true.
    """

    def __init_subclass__(cls, *, init: bool = True) -> None:
        """`init=False` tells a type checker that the class inherits its constructor."""

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"A {type(self).__name__} cannot be changed.")

    def to_json(self) -> JSONObject:
        names, converted = _layout(type(self))
        held = vars(self)
        raw = {name: held[name] if name in held else getattr(self, name) for name in names}
        for name in converted:
            if raw[name] is not None:
                raw[name] = _as_json(raw[name])
        return raw

    @classmethod
    def from_json(cls, raw: JSONObject) -> Self:
        return cls(**cls._values_in(raw))

    @classmethod
    def _values_in(cls, raw: JSONObject) -> dict[str, Any]:
        """The server may be of another version, so a field may be missing or unknown."""
        names, converted = _layout(cls)
        values = {name: raw.get(name, getattr(cls, name, None)) for name in names}
        for name, kind in converted.items():
            values[name] = _as_kind(kind, values[name])
        return values


R = TypeVar("R", bound=Record)


def replaced(record: R, **changes: Any) -> R:
    return type(record)(**(vars(record) | changes))


def timestamp(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z") if moment else None


def _read_layout(record: type) -> tuple[list[str], dict[str, type]]:
    """Its fields' names, and what each field holds that is not plain JSON."""
    held = {name: _innermost(annotation) for name, annotation in get_type_hints(record).items()}
    converted = {
        name: kind
        for name, kind in held.items()
        if isinstance(kind, type) and issubclass(kind, datetime | Enum | Record)
    }
    return list(held), converted


_layout: Callable[[type], tuple[list[str], dict[str, type]]] = cache(_read_layout)


def _innermost(annotation: Any) -> Any:
    """`T`, for `T`, `T | None` and `list[T]`."""
    is_wrapped = get_origin(annotation) in (list, Union, UnionType)
    return _innermost(get_args(annotation)[0]) if is_wrapped else annotation


def _as_json(value: Any) -> Any:
    match value:
        case datetime():
            return timestamp(value)
        case list():
            return list(map(_as_json, value))
        case Record():
            return value.to_json()
        case Enum():
            return value.value
    return value


def _as_kind(kind: type, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(value, list):
        return [_as_kind(kind, item) for item in value]
    if issubclass(kind, Record):
        return kind.from_json(value)
    return kind(value) if issubclass(kind, Enum) else datetime.fromisoformat(value)
