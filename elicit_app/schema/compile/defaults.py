"""Whether a default can be shown in its field."""

import re
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import work
from elicit_app.schema.judge import accepts
from elicit_app.schema.options import alternatives
from elicit_app.schema.secrets import holds_secret

# What it writes in place of a `SecretStr` default.
_HIDDEN_BY_PYDANTIC = "**********"


def fits(schema: JSONObject, value: Any, is_required: bool) -> bool:
    """Objects and rows may be filled in only in part: each of their fields then judges its own."""
    if value == _HIDDEN_BY_PYDANTIC and holds_secret(schema):
        return False
    if _has_fields(value) and (value or is_required):
        shapes = alternatives(schema) or [schema]
        return any(_can_hold(shape, value) for shape in shapes) or takes(schema, value)
    return takes(schema, value)


def takes(schema: JSONObject, value: Any) -> bool:
    # pydantic writes a time without the offset that its own schema demands. The person's is added.
    return accepts(schema, value) or accepts(schema, _with_offsets(value))


def is_numeral(text: str) -> bool:
    return bool(re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", text))


def _has_fields(value: Any) -> bool:
    is_rows = isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)
    return is_rows or isinstance(value, dict)


def _can_hold(shape: JSONObject, value: Any) -> bool:
    if isinstance(value, dict) and "properties" in shape:
        return True
    is_map = isinstance(value, dict)
    row = shape.get("additionalProperties" if is_map else "items")
    if not isinstance(row, dict) or not _has_fields(list(value.values()) if is_map else value):
        return False
    return any("properties" in branch for branch in alternatives(row) or [row])


def _with_offsets(value: Any) -> Any:
    work.spend(1)
    if isinstance(value, dict):
        return {key: _with_offsets(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_with_offsets, value))
    is_naive = isinstance(value, str) and re.fullmatch(r"([0-9-]{10}T)?\d\d:\d\d:\d\d(\.[0-9]+)?", value)
    return f"{value}+00:00" if is_naive else value
