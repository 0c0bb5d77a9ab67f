"""Expand a schema's local references, within limits. Nothing is ever fetched."""

from typing import Any
from urllib.parse import unquote

from elicit_app.protocol import JSONObject, Limits
from elicit_app.protocol.errors import Invalid

# Marks the point where a schema refers to itself and expansion stops.
RECURSIVE = "x-elicit-recursive"
CONDITIONS = "x-elicit-conditions"
TYPE_NAME = "x-elicit-type"

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_NAMED = {"properties", "patternProperties", "dependentSchemas", "dependencies"}
_NESTED = {
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "propertyNames", "contains", "contentSchema"),
    *("items", "prefixItems", "additionalItems", "unevaluatedItems"),
    *("additionalProperties", "unevaluatedProperties"),
}
_DROPPED = {"$defs", "definitions", "$schema", "$id", "$anchor", "$dynamicAnchor", *_REFERENCES}
_DROPPED |= {RECURSIVE, CONDITIONS, TYPE_NAME}


def inline(schema: JSONObject, limits: Limits | None = None) -> JSONObject:
    """Stored schemas pass no `limits`: they met the ones in force when they were asked."""
    return dict(_Expander(schema, limits).expand(schema, (id(schema),), 0))


def top_level(schema: JSONObject) -> JSONObject:
    """For reading the top level's own keywords. Most schemas need no inlining for that."""
    return inline(schema) if schema.keys() & {"allOf", *_REFERENCES} else schema


def merge(base: JSONObject, over: JSONObject) -> JSONObject:
    """One schema to draw from, for a value that must satisfy both."""
    merged = {**base, **over}
    if "properties" in base and "properties" in over:
        merged["properties"] = dict(base["properties"])
        for key, schema in over["properties"].items():
            known = merged["properties"].get(key)
            both = isinstance(known, dict) and isinstance(schema, dict)
            merged["properties"][key] = merge(known, schema) if both else schema
    if "required" in base and "required" in over:
        merged["required"] = list(dict.fromkeys([*base["required"], *over["required"]]))
    if "if" in base and "if" in over:
        # Only one `then` survives a merge, but the form needs the fields that each of them names.
        earlier = {key: base[key] for key in ("then", "else", CONDITIONS) if key in base}
        merged[CONDITIONS] = [earlier, *over.get(CONDITIONS, ())]
    return merged


def _refuse(message: str) -> Invalid:
    return Invalid.field("schema", message)


class _Expander:
    def __init__(self, root: JSONObject, limits: Limits | None) -> None:
        self.root = root
        self.limits = limits
        self.nodes = 0
        self.fields = 0

    def expand(self, schema: Any, entered: tuple[int, ...], depth: int) -> Any:
        if isinstance(schema, list):
            return [self.expand(item, entered, depth) for item in schema]
        if not isinstance(schema, dict):
            return schema
        self.count(schema, depth)
        own: JSONObject = {}
        for key, value in schema.items():
            if key in _NAMED and isinstance(value, dict):
                own[key] = {name: self.expand(item, entered, depth + 1) for name, item in value.items()}
            elif key in _NESTED:
                own[key] = self.expand(value, entered, depth + 1)
            elif key not in _DROPPED:
                own[key] = value
        parts = [self.follow(schema[key], entered, depth) for key in _REFERENCES if key in schema]
        if isinstance(own.get("allOf"), list):
            parts += own.pop("allOf")
        merged: JSONObject = {}
        for part in parts:
            if isinstance(part, dict):
                merged = merge(merged, part)
        return merge(merged, own)

    def follow(self, reference: Any, entered: tuple[int, ...], depth: int) -> Any:
        target = self.resolve(reference)
        if id(target) in entered:
            return {RECURSIVE: True}
        expanded = self.expand(target, (*entered, id(target)), depth + 1)
        if isinstance(expanded, dict) and "title" in expanded:
            # A definition's title names a type, so it must not label the fields of that type.
            expanded[TYPE_NAME] = expanded.pop("title")
        return expanded

    def resolve(self, reference: Any) -> Any:
        if not isinstance(reference, str) or not reference.startswith("#"):
            raise _refuse(
                f"$ref {reference!r} points outside the schema. Only local references (#/...) work."
            )
        pointer = unquote(reference[1:])
        target: Any = self.root
        try:
            if pointer and not pointer.startswith("/"):
                definitions = {**self.root.get("definitions", {}), **self.root.get("$defs", {})}
                return next(
                    item
                    for item in (self.root, *definitions.values())
                    if pointer in (item.get("$anchor"), item.get("$dynamicAnchor"))
                )
            for step in pointer.split("/")[1:]:
                step = step.replace("~1", "/").replace("~0", "~")
                target = target[int(step) if isinstance(target, list) else step]
        except (LookupError, ValueError, TypeError, AttributeError, StopIteration):
            raise _refuse(f"$ref {reference!r} points at nothing in the schema.") from None
        return target

    def count(self, schema: JSONObject, depth: int) -> None:
        if not (limits := self.limits):
            return
        self.nodes += 1
        if isinstance(schema.get("properties"), dict):
            self.fields += len(schema["properties"])
        if self.nodes > limits.schema_nodes:
            raise _refuse(f"With $ref expanded it is over the limit of {limits.schema_nodes} schema nodes.")
        if self.fields > limits.fields:
            raise _refuse(f"The form is over the limit of {limits.fields} fields.")
        if depth > 2 * limits.nesting:
            raise _refuse(f"With $ref expanded it is over the nesting limit of {limits.nesting} levels.")
        for key in ("enum", "oneOf", "anyOf"):
            if isinstance(schema.get(key), list) and len(schema[key]) > limits.options:
                raise _refuse(f"A field is over the limit of {limits.options} options.")
