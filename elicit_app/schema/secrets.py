"""Fields whose values are for the agent, and not for the eyes of whoever looks at a page."""

import json
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema.modern import rewritten

MASK = "••••••••"


def is_secret(schema: JSONObject) -> bool:
    return schema.get("format") == "password" or schema.get("writeOnly") is True


def holds_secret(schema: Any) -> bool:
    text = json.dumps(schema)
    return '"format": "password"' in text or '"writeOnly": true' in text


def without_secret_defaults(schema: JSONObject) -> JSONObject:
    """For showing a schema."""
    return dict(rewritten(schema, _mask_default)) if holds_secret(schema) else schema


def _mask_default(schema: JSONObject) -> JSONObject:
    if schema.get("default") in (None, "", [], {}) or not holds_secret(schema):
        return schema
    return {**schema, "default": MASK}
