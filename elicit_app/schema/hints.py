"""The `x-elicit` keyword: how a question is presented, never what is valid."""

from collections.abc import Iterable, Iterator
from typing import Any

from jsonschema_rs import ValidationError

from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Problem
from elicit_app.schema import work
from elicit_app.schema.judge import judge_of

_TEXT = {"type": "string"}


def _records(**properties: JSONObject) -> JSONObject:
    record = {
        "type": "object",
        "properties": {"label": _TEXT, "detail": _TEXT, **properties},
        "required": ["label"],
        "additionalProperties": False,
    }
    return {"type": "array", "items": record}


_KEYS: JSONObject = {
    # On the form or on a field.
    "context": _TEXT,
    "diff": _TEXT,
    "consequences": _records(severity=_TEXT),
    "progress": _records(status=_TEXT),
    # On the form.
    "command": _TEXT,
    "compact": {"type": "boolean"},
    "source": _TEXT,
    # On a field.
    "widget": {"enum": ["textarea", "ranking", "buttons"]},
    "tag": _TEXT,
    "recommended": {},
    "rationale": _TEXT,
    "position": {},
    "when": {
        "type": "object",
        "properties": {"field": _TEXT, "value": {}},
        "required": ["field", "value"],
        "additionalProperties": False,
    },
    # On an option.
    "preview": _TEXT,
    "tradeoff": _TEXT,
    "endorsed_by": {"type": "array", "items": _TEXT},
    "action": {"enum": ["end_turn", "new_session"]},
    "prefill": _TEXT,
}
ON_OPTIONS = {"preview", "tradeoff", "endorsed_by", "action", "prefill"}
_HINTS = {"type": "object", "properties": _KEYS, "additionalProperties": False}
_VALUES = ("const", "enum", "default", "examples", "x-elicit")


def problems(schema: JSONObject) -> list[Problem]:
    found = []
    for hints, is_root in all_hints(schema, True):
        for error in _errors(hints):
            where = ".".join(map(str, ["x-elicit", *error.instance_path]))
            known = "" if error.instance_path else f" Its keys are: {', '.join(_KEYS)}."
            found.append(Problem("schema", f"{where}: {error.message[:200]}.{known}"))
        if not is_root and isinstance(hints, dict) and "command" in hints:
            found.append(Problem("schema", "x-elicit.command belongs at the top level of the schema."))
    return found


def _errors(hints: Any) -> Iterable[ValidationError]:
    """Our own schema has no union and no pattern, so the size of `hints` is all that counts."""
    validator = judge_of(_HINTS).validator()
    if validator.is_valid(hints):
        return ()
    work.spend(len(repr(hints)) * 5)
    return validator.iter_errors(hints)


def all_hints(schema: Any, is_root: bool = False) -> Iterator[tuple[Any, bool]]:
    """Every `x-elicit` of an inlined schema, and whether it is the top level's."""
    if isinstance(schema, list):
        for item in schema:
            yield from all_hints(item)
    elif isinstance(schema, dict):
        if "x-elicit" in schema:
            yield schema["x-elicit"], is_root
        for key, inner in schema.items():
            if key == "properties" and isinstance(inner, dict):
                yield from all_hints(list(inner.values()))
            elif key not in _VALUES:
                yield from all_hints(inner)
