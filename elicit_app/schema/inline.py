"""Expand a schema's local references, within limits. Nothing is ever fetched.

An `allOf` is merged into one schema. What is left under `allOf` are the rules that depend on the answer:
each `if` with its `then` and `else`, each dependency written as one, and any union that a merge displaced.
"""

from functools import cached_property
from operator import length_hint
from typing import Any

from elicit_app.protocol import JSONObject, Limits
from elicit_app.protocol.errors import Invalid
from elicit_app.schema import work
from elicit_app.schema.references import REFERENCES, resolve, step
from elicit_app.schema.secrets import holds_secret

# Marks the point where a schema refers to itself and expansion stops.
RECURSIVE = "x-elicit-recursive"
TYPE_NAME = "x-elicit-type"
# Where a condition or an object's branch stands in the document, so that the judge can be asked about it.
POINTER = "x-elicit-pointer"
UNIONS = ("oneOf", "anyOf")

_DEPENDENCIES = ("dependencies", "dependentSchemas", "dependentRequired")
_MERGED = ("properties", "required", "allOf")
_NAMED = {"properties", "patternProperties", *_DEPENDENCIES}
_NESTED = {
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "propertyNames", "contains", "contentSchema"),
    *("items", "prefixItems", "additionalItems", "unevaluatedItems"),
    *("additionalProperties", "unevaluatedProperties"),
}
_DROPPED = {"$defs", "definitions", "$schema", "$id", "$anchor", "$dynamicAnchor", *REFERENCES}
_DROPPED |= {RECURSIVE, POINTER, TYPE_NAME}


def inline(schema: JSONObject, limits: Limits | None = None) -> JSONObject:
    """Stored schemas pass no `limits`: they met the ones in force when they were asked."""
    return dict(_Expander(schema, limits).expand(schema, "", (id(schema),), 0))


def merge(base: JSONObject, over: JSONObject) -> JSONObject:
    """One schema to draw from, for a value that must satisfy both."""
    merged = {**base, **over}
    listed = sum(length_hint(one.get(word)) for one in (base, over) for word in _MERGED)
    work.spend(2 + (len(merged) + listed) * 0.05)
    if "properties" in base and "properties" in over:
        merged["properties"] = dict(base["properties"])
        for key, schema in over["properties"].items():
            known = merged["properties"].get(key)
            both = isinstance(known, dict) and isinstance(schema, dict)
            merged["properties"][key] = merge(known, schema) if both else schema
    if "required" in base and "required" in over:
        merged["required"] = list(dict.fromkeys([*base["required"], *over["required"]]))
    displaced = [{word: base[word]} for word in UNIONS if word in base and word in over]
    if rules := [*base.get("allOf", ()), *displaced, *over.get("allOf", ())]:
        merged["allOf"] = rules
    return merged


def _take_rules(schema: JSONObject, pointer: str) -> list[JSONObject]:
    """Move its conditions and dependencies out of `schema`."""
    condition = {key: schema.pop(key) for key in ("if", "then", "else") if key in schema}
    rules: list[JSONObject] = [condition | {POINTER: f"{pointer}/if"}] if "if" in condition else []
    for word in _DEPENDENCIES:
        dependents = schema.pop(word, None)
        for key, needs in dependents.items() if isinstance(dependents, dict) else ():
            then = {"required": needs} if isinstance(needs, list) else needs
            rules.append({"if": {"type": "object", "required": [key]}, "then": then})
    return rules


def too_many_options(limits: Limits) -> Invalid:
    return _refuse(f"A field is over the limit of {limits.options} options.")


def _refuse(message: str) -> Invalid:
    return Invalid.field("schema", message)


class _Expander:
    def __init__(self, root: JSONObject, limits: Limits | None) -> None:
        self.root = root
        self.limits = limits
        self.nodes = 0
        self.fields = 0

    @cached_property
    def has_secret(self) -> bool:
        """If so, the part that recurs may hold it too."""
        return holds_secret(self.root)

    def expand(self, schema: Any, pointer: str, entered: tuple[int, ...], depth: int) -> Any:
        if isinstance(schema, list):
            return [self.expand(item, f"{pointer}/{n}", entered, depth) for n, item in enumerate(schema)]
        # A pointer is as long as all the names above it.
        work.spend(1 + len(pointer) * 0.02)
        if not isinstance(schema, dict):
            return schema
        self.count(schema, depth)
        own: JSONObject = {}
        for key, value in schema.items():
            if key in _NAMED and isinstance(value, dict):
                own[key] = {
                    name: self.expand(item, f"{pointer}/{key}/{step(name)}", entered, depth + 1)
                    for name, item in value.items()
                }
            elif key in _NESTED:
                own[key] = self.expand(value, f"{pointer}/{key}", entered, depth + 1)
            elif key not in _DROPPED:
                own[key] = value
                # It is shared here, but all that follows reads each copy.
                work.spend(1 + (len(key) + len(repr(value))) * (0.05 if isinstance(value, str) else 0.1))
        for word in UNIONS:
            for n, branch in enumerate(own.get(word, ())):
                if isinstance(branch, dict) and "properties" in branch:
                    branch[POINTER] = f"{pointer}/{word}/{n}"
        parts = [self.follow(schema[key], entered, depth) for key in REFERENCES if key in schema]
        parts += own.pop("allOf", ())
        if rules := _take_rules(own, pointer):
            own["allOf"] = rules
        merged: JSONObject = {}
        for part in parts:
            if isinstance(part, dict):
                merged = merge(merged, part)
        return merge(merged, own)

    def follow(self, reference: Any, entered: tuple[int, ...], depth: int) -> Any:
        pointer, target = resolve(self.root, reference)
        if id(target) in entered:
            return {RECURSIVE: True, "writeOnly": True} if self.has_secret else {RECURSIVE: True}
        expanded = self.expand(target, pointer, (*entered, id(target)), depth + 1)
        if isinstance(expanded, dict) and "title" in expanded:
            # A definition's title names a type, so it must not label the fields of that type.
            expanded[TYPE_NAME] = expanded.pop("title")
        return expanded

    def count(self, schema: JSONObject, depth: int) -> None:
        if not (limits := self.limits):
            return
        self.nodes += 1
        properties, required = schema.get("properties"), schema.get("required")
        self.fields += len(properties) if isinstance(properties, dict) else 0
        if self.nodes > limits.schema_nodes:
            raise _refuse(f"With $ref expanded it is over the limit of {limits.schema_nodes} schema nodes.")
        # A required name is a field too, though it may be declared elsewhere.
        if max(self.fields, len(required) if isinstance(required, list) else 0) > limits.fields:
            raise _refuse(f"The form is over the limit of {limits.fields} fields.")
        if depth > 2 * limits.nesting:
            raise _refuse(f"With $ref expanded it is over the nesting limit of {limits.nesting} levels.")
        for key in ("enum", "oneOf", "anyOf"):
            if isinstance(schema.get(key), list) and len(schema[key]) > limits.options:
                raise too_many_options(limits)
