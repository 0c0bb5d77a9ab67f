"""Expand a schema's local references, within limits. Nothing is ever fetched.

An `allOf` is merged into one schema. What is left under `allOf` are the rules that depend on the answer:
each `if` with its `then` and `else`, each dependency written as one, and any union that a merge displaced.
"""

from functools import cached_property
from typing import Any
from urllib.parse import unquote

from elicit_app.protocol import JSONObject, Limits
from elicit_app.protocol.errors import Invalid
from elicit_app.schema.secrets import holds_secret

# Marks the point where a schema refers to itself and expansion stops.
RECURSIVE = "x-elicit-recursive"
TYPE_NAME = "x-elicit-type"
# Where a condition or an object's branch stands in the document, so that the judge can be asked about it.
POINTER = "x-elicit-pointer"
UNIONS = ("oneOf", "anyOf")

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_DEPENDENCIES = ("dependencies", "dependentSchemas", "dependentRequired")
_NAMED = {"properties", "patternProperties", *_DEPENDENCIES}
_NESTED = {
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "propertyNames", "contains", "contentSchema"),
    *("items", "prefixItems", "additionalItems", "unevaluatedItems"),
    *("additionalProperties", "unevaluatedProperties"),
}
_DROPPED = {"$defs", "definitions", "$schema", "$id", "$anchor", "$dynamicAnchor", *_REFERENCES}
_DROPPED |= {RECURSIVE, POINTER, TYPE_NAME}


def inline(schema: JSONObject, limits: Limits | None = None) -> JSONObject:
    """Stored schemas pass no `limits`: they met the ones in force when they were asked."""
    return dict(_Expander(schema, limits).expand(schema, "", (id(schema),), 0))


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


def _step(name: str) -> str:
    return name.replace("~", "~0").replace("/", "~1")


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
        if not isinstance(schema, dict):
            return schema
        self.count(schema, depth)
        own: JSONObject = {}
        for key, value in schema.items():
            if key in _NAMED and isinstance(value, dict):
                own[key] = {
                    name: self.expand(item, f"{pointer}/{key}/{_step(name)}", entered, depth + 1)
                    for name, item in value.items()
                }
            elif key in _NESTED:
                own[key] = self.expand(value, f"{pointer}/{key}", entered, depth + 1)
            elif key not in _DROPPED:
                own[key] = value
        for word in UNIONS:
            for n, branch in enumerate(own.get(word, ())):
                if isinstance(branch, dict) and "properties" in branch:
                    branch[POINTER] = f"{pointer}/{word}/{n}"
        parts = [self.follow(schema[key], entered, depth) for key in _REFERENCES if key in schema]
        parts += own.pop("allOf", ())
        if rules := _take_rules(own, pointer):
            own["allOf"] = rules
        merged: JSONObject = {}
        for part in parts:
            if isinstance(part, dict):
                merged = merge(merged, part)
        return merge(merged, own)

    def follow(self, reference: Any, entered: tuple[int, ...], depth: int) -> Any:
        pointer, target = self.resolve(reference)
        if id(target) in entered:
            return {RECURSIVE: True, "writeOnly": True} if self.has_secret else {RECURSIVE: True}
        expanded = self.expand(target, pointer, (*entered, id(target)), depth + 1)
        if isinstance(expanded, dict) and "title" in expanded:
            # A definition's title names a type, so it must not label the fields of that type.
            expanded[TYPE_NAME] = expanded.pop("title")
        return expanded

    def resolve(self, reference: Any) -> tuple[str, Any]:
        if not isinstance(reference, str) or not reference.startswith("#"):
            raise _refuse(
                f"$ref {reference!r} points outside the schema. Only local references (#/...) work."
            )
        pointer = unquote(reference[1:])
        target: Any = self.root
        try:
            if pointer and not pointer.startswith("/"):
                return self.anchored(pointer)
            for step in pointer.split("/")[1:]:
                step = step.replace("~1", "/").replace("~0", "~")
                target = target[int(step) if isinstance(target, list) else step]
        except (LookupError, ValueError, TypeError, AttributeError, StopIteration):
            raise _refuse(f"$ref {reference!r} points at nothing in the schema.") from None
        return pointer, target

    def anchored(self, anchor: str) -> tuple[str, Any]:
        places = [
            (f"/{word}/{_step(name)}", item)
            for word in ("$defs", "definitions")
            for name, item in self.root.get(word, {}).items()
        ]
        return next(
            (pointer, item)
            for pointer, item in (("", self.root), *places)
            if anchor in (item.get("$anchor"), item.get("$dynamicAnchor"))
        )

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
