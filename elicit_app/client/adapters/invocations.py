"""A call to a Python function, as a card shows it and as a person may edit it."""

import dataclasses
import datetime
import inspect
import json
from collections.abc import Callable, Collection
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints
from uuid import UUID

from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Conflict, Invalid

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


class Invocation:
    def __init__(
        self, function: Callable[..., Any], arguments: Any, keywords: Any, omitted: Collection[str]
    ) -> None:
        self._function = function
        self._bound = inspect.signature(function).bind(*arguments, **keywords)
        self._bound.apply_defaults()
        self._omitted = omitted
        self._parameters = self._bound.signature.parameters
        kinds = {one.kind: name for name, one in self._parameters.items() if name not in omitted}
        self._star = kinds.get(inspect.Parameter.VAR_POSITIONAL)
        self._stars = kinds.get(inspect.Parameter.VAR_KEYWORD)
        self._values = self._by_name()
        self.shown = self._display()

    def schema(self) -> JSONObject:
        """What an edit must fit. A value is fixed if JSON cannot rebuild it, or check its type."""
        hints = _hints(self._function)
        extra = _schema_of(hints.get(self._stars, Any)) if self._stars else None
        fields: JSONObject = {name: False for name in self._parameters if name != self._stars}
        for name, value in self._values.items():
            hint = hints.get(name, Any)
            schema = _schema_of(list[hint] if name == self._star else hint) if name in fields else extra  # type: ignore[valid-type]
            if schema is None or not _is_json(value):
                schema = {"const": self.shown[name]}
            elif value is None and schema:
                # As in `note: str = None`, which must not stand in the way of an edit to another argument.
                schema = {"anyOf": [schema, {"type": "null"}]}
            fields[name] = schema
        # A parameter that was left out would take its default, which the card would not show.
        required = [name for name in self._values if name in self._parameters and name != self._stars]
        return {
            "type": "object",
            "properties": fields,
            "required": required,
            "additionalProperties": False if extra is None else extra,
        }

    def run(self, approved: JSONObject) -> Any:
        """An argument that was not edited is the very object that was passed."""
        now, values = self._display(), {}
        for name, value in approved.items():
            if name not in self.shown or not jsontext.same(value, self.shown[name]):
                values[name] = value
            elif json.dumps(now[name]) == json.dumps(self.shown[name]):
                values[name] = self._values[name]
            else:
                raise Conflict(f"{name} changed while its call waited for approval, so the call did not run.")
        for name in self._parameters.keys() - {*self._omitted, self._stars}:
            self._bound.arguments[name] = values.pop(name)
        if self._stars:
            self._bound.arguments[self._stars] = values
        return self._function(*self._bound.args, **self._bound.kwargs)

    def _by_name(self) -> dict[str, Any]:
        """With `**keywords` among the rest, where risks and rules look for a command or a path."""
        values = {name: value for name, value in self._bound.arguments.items() if name not in self._omitted}
        if self._star:
            values[self._star] = list(values[self._star])
        extra = values.pop(self._stars) if self._stars else {}
        if twice := sorted(extra.keys() & self._parameters.keys() - {self._stars}):
            raise Invalid.field(twice[0], "A card cannot show two arguments of this name.")
        return values | extra

    def _display(self) -> JSONObject:
        shown = {}
        for name, value in self._values.items():
            try:
                shown[name] = _display(value)
            except (TypeError, RecursionError) as error:
                what = error if isinstance(error, TypeError) else "a value that holds itself"
                advice = "Pass something simpler, or keep it off the card with `omit`."
                raise Invalid.field(name, f"A card cannot show {what}. {advice}") from None
        return shown


def _display(value: Any) -> Any:
    """As JSON that says all there is to the value. `repr` is no fallback, since it may leave out anything."""
    match value:
        case Enum():
            return f"{type(value).__name__}.{value.name or value.value}"
        case None | str() | int() | float():
            return value
        case PurePath() | Decimal() | UUID() | datetime.date() | datetime.time() | datetime.timedelta():
            return str(value)
        case list() | tuple():
            return list(map(_display, value))
        case set() | frozenset():
            return sorted(map(_display, value), key=json.dumps)
        case dict():
            if not all(isinstance(key, str) for key in value):
                raise TypeError("a dictionary whose keys are not text")
            return {key: _display(item) for key, item in value.items()}
    # The class is shown too: it may be all that tells Delete(id=1) from Archive(id=1).
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {type(value).__name__: _display(fields)}
    if hasattr(type(value), "model_json_schema"):
        # Iterating gives a pydantic model's real fields, whatever its serialisers would hide.
        return {type(value).__name__: _display(dict(iter(value)))}
    raise TypeError(f"a value of type {type(value).__name__}")


def _is_json(value: Any) -> bool:
    if type(value) is dict:
        return all(map(_is_json, [*value, *value.values()]))
    return all(map(_is_json, value)) if type(value) is list else type(value) in _SCALARS


def _hints(function: Callable[..., Any]) -> dict[Any, Any]:
    try:
        return get_type_hints(function, include_extras=True)
    except NameError:
        # A type is imported only for checking. An annotation that stays text makes its argument fixed.
        return inspect.get_annotations(function)


def _schema_of(hint: Any) -> JSONObject | None:
    """`None` unless JSON Schema can say all that the annotation does."""
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin in (Any, object):
        return {}
    if origin is Literal:
        return {"enum": list(parts)} if _is_json(list(parts)) else None
    if origin is Annotated:
        return _schema_of(parts[0]) if all(isinstance(note, str) for note in parts[1:]) else None
    if origin in (Union, UnionType):
        choices = [schema for schema in map(_schema_of, parts) if schema is not None]
        return {"anyOf": choices} if choices else None
    if origin is list or (origin is dict and parts[:1] in ((), (str,))):
        inner = _schema_of(parts[-1] if parts else Any)
        kind, keyword = ("array", "items") if origin is list else ("object", "additionalProperties")
        return None if inner is None else {"type": kind, keyword: inner}
    return {"type": _SCALARS[origin]} if isinstance(origin, type) and origin in _SCALARS else None
