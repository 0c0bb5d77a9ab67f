"""Fields whose values are for the agent, and not for the eyes of whoever looks at a page."""

import json
import re
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import files
from elicit_app.schema.modern import rewritten

MASK = "••••••••"
# With these, a field can be made secret in one place and given its default in another.
_JOINS = re.compile(r'"(\$ref|allOf|anyOf|oneOf|then|else|dependentSchemas|dependencies|patternProperties)":')


def is_secret(schema: JSONObject) -> bool:
    return schema.get("format") == "password" or schema.get("writeOnly") is True


def holds_secret(schema: Any) -> bool:
    text = json.dumps(schema)
    return '"format": "password"' in text or '"writeOnly": true' in text


def shown_schema(schema: JSONObject) -> JSONObject:
    """Without its secrets and its files' data."""
    masked = _without_secret_defaults(schema)
    return dict(files.abridged(masked)) if files.DATA_URL in json.dumps(schema) else masked


def _without_secret_defaults(schema: JSONObject) -> JSONObject:
    """Where it is not plain which defaults are a secret's, all are masked."""
    if not holds_secret(schema):
        return schema
    return dict(rewritten(schema, _mask if _JOINS.search(json.dumps(schema)) else _mask_near_secret))


def _mask_near_secret(schema: JSONObject) -> JSONObject:
    if is_secret(schema):
        return dict(rewritten(schema, _mask))
    return _mask(schema) if "default" in schema and holds_secret(schema) else schema


def _mask(schema: JSONObject) -> JSONObject:
    return schema if schema.get("default") in (None, "", [], {}) else {**schema, "default": MASK}
