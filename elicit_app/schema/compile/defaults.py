"""Whether a default can be shown in its field."""

import re
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema.judge import accepts
from elicit_app.schema.options import alternatives


def fits(schema: JSONObject, value: Any, is_required: bool) -> bool:
    """Objects and rows may be filled in only in part: each of their fields then judges its own."""
    if _has_fields(value) and (value or is_required):
        shapes = alternatives(schema) or [schema]
        return any(_can_hold(shape, value) for shape in shapes) or accepts(schema, value)
    return takes(schema, value)


def takes(schema: JSONObject, value: Any) -> bool:
    # pydantic writes a time without the offset that its own schema demands. The person's is added.
    return accepts(schema, value) or (_may_be_a_time(value) and accepts(schema, f"{value}+00:00"))


def is_numeral(text: str) -> bool:
    return bool(re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", text))


def _has_fields(value: Any) -> bool:
    is_rows = isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)
    return is_rows or isinstance(value, dict)


def _can_hold(shape: JSONObject, value: Any) -> bool:
    if isinstance(value, dict):
        return "properties" in shape
    items = shape.get("items")
    return isinstance(items, dict) and any("properties" in one for one in alternatives(items) or [items])


def _may_be_a_time(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"([0-9-]{10}T)?[0-9:]{8}(\.[0-9]+)?", value))
