"""Fields whose values are for the agent, and not for the eyes of whoever looks at a page."""

from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema.modern import rewritten

MASK = "••••••••"


def is_secret(schema: JSONObject) -> bool:
    return schema.get("format") == "password" or schema.get("writeOnly") is True


def holds_secret(schema: Any) -> bool:
    if isinstance(schema, dict):
        return is_secret(schema) or any(map(holds_secret, schema.values()))
    return isinstance(schema, list) and any(map(holds_secret, schema))


def without_secret_defaults(schema: JSONObject) -> JSONObject:
    """For showing a schema."""
    return dict(rewritten(schema, _mask_default))


def _mask_default(schema: JSONObject) -> JSONObject:
    if schema.get("default") in (None, "", [], {}) or not holds_secret(schema):
        return schema
    return {**schema, "default": MASK}
