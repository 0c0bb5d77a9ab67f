"""Rewrite any draft's spellings as those of 2020-12, so that a schema is drawn and judged by one reading."""

import re
from collections.abc import Callable
from typing import Any

import jsonschema_rs

from elicit_app.protocol import JSONObject

# Keywords whose own keys are names that the asker chose, and keywords that hold data.
NAMING = {"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
DATA = {"const", "enum", "default", "examples", "x-elicit", "dependentRequired"}
_DRAFTS = re.compile(r"https?://json-schema\.org/(draft-0[467]|draft/(2019-09|2020-12))/schema#?")


def rewritten(schema: Any, step: Callable[[JSONObject], JSONObject]) -> Any:
    """A copy, with `step` applied to every part that may be a schema. A `$ref` can point at any of them."""
    if isinstance(schema, list):
        return [rewritten(item, step) for item in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {}
    for key, value in schema.items():
        if key in NAMING and isinstance(value, dict):
            copy[key] = {name: rewritten(inner, step) for name, inner in value.items()}
        else:
            copy[key] = value if key in DATA else rewritten(value, step)
    return step(copy)


def modern(schema: JSONObject) -> JSONObject:
    respelled = rewritten(schema, _respell)
    if re.search("draft-0[46]", str(schema.get("$schema"))):
        respelled = rewritten(respelled, _without_broken_if)
    return dict(respelled)


def _without_broken_if(schema: JSONObject) -> JSONObject:
    """Before draft-07 it was no keyword, so it could hold anything."""
    if "if" in schema and not jsonschema_rs.meta.is_valid({"if": schema["if"]}):
        del schema["if"]
    return schema


def _respell(schema: JSONObject) -> JSONObject:
    if _DRAFTS.fullmatch(str(schema.get("$schema"))):
        del schema["$schema"]
    # Every reference is read from the top of the document.
    schema.pop("$id", None)
    schema.pop("$recursiveAnchor", None)
    if "$recursiveRef" in schema:
        schema["$ref"] = schema.pop("$recursiveRef")
    if isinstance(schema.get("$ref"), str):
        moved = re.sub(r"/items(?=/[0-9]+(/|$))", "/prefixItems", schema["$ref"])
        schema["$ref"] = re.sub(r"(?<!/properties)/additionalItems(?=/|$)", "/items", moved)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
    if "additionalItems" in schema and "items" not in schema and "prefixItems" in schema:
        schema["items"] = schema.pop("additionalItems")
    for count in ("minItems", "maxItems"):
        if isinstance(schema.get(count), float) and schema[count].is_integer():
            schema[count] = int(schema[count])
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    return schema
