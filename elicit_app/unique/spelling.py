"""Undo what the SDK does to every key that it sends: `domain_name` arrives as `domainname`.

Values arrive whole, so a key can be restored wherever a value spells it out.
"""

import json
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import work
from elicit_app.schema.answers import parts
from elicit_app.schema.fields import Field

# Keywords whose own keys are names that the asker chose.
_NAMING = ("properties", "$defs", "definitions", "dependentRequired", "dependentSchemas", "dependencies")
_SPELLING = frozenset(("required", "field", "propertyName", "$ref", "dependentRequired"))
_DATA = ("const", "default", "enum", "examples")


def restore_schema(schema: Any) -> Any:
    # Few schemas have such a name, and a large one is slow to walk.
    text = json.dumps(schema)
    return _restore(schema, _originals(_spelled(schema))) if "not_" in text or "in_" in text else schema


@work.on_an_answer()
def restore_content(field: Field, value: Any) -> Any:
    """`value` under the names of the form that it answers."""
    if isinstance(value, list) and (entries := parts(field, value)):
        return [restore_content(inner, one) for _, inner, one in entries]
    if not isinstance(value, dict):
        return value
    if field.kind == "map" and field.item:
        return {key: restore_content(field.item.children[1], one) for key, one in value.items()}
    groups = [field, *(option.field for option in field.options if option.field)]
    possible = [child for group in groups if group.conditions for child in group.conditions.possible]
    always = [child for group in groups for child in group.children if not child.merges]
    work.spend(10 + len(field.options) * 0.1 + len(possible) + len(always) + len(value))
    children = {child.key: child for child in (*possible, *always)}
    return {
        key: restore_content(children[key], one) if key in children else one
        for key, one in _renamed(value, _originals(children)).items()
    }


def _originals(names: Iterable[str]) -> dict[str, str]:
    """Each name, by the key that it arrives as. A name that arrives unchanged stands for itself."""
    known = list(names)
    rewritten = {name.replace("not_", "not").replace("in_", "in"): name for name in known}
    return rewritten | {name: name for name in known}


def _renamed(keyed: JSONObject, originals: Mapping[str, str]) -> JSONObject:
    names = {key: originals.get(key, key) for key in keyed}
    return {key if names[key] in keyed else names[key]: value for key, value in keyed.items()}


def _texts(values: Any) -> list[str]:
    return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []


def _spelled(schema: Any) -> Iterator[str]:
    """The names of properties and definitions that any part of a schema gives as values."""
    waiting = [schema]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += reversed(node)
        elif node and isinstance(node, dict):
            waiting += reversed(node.values())
            if not _SPELLING.isdisjoint(node):
                yield from _spelled_by(node)


def _spelled_by(node: JSONObject) -> Iterator[str]:
    yield from _texts(node.get("required"))
    yield from _texts([node.get("field"), node.get("propertyName")])
    for reference in _texts([node.get("$ref")]):
        yield from reference.split("/")
    if isinstance(needs := node.get("dependentRequired"), dict):
        yield from (name for names in needs.values() for name in _texts(names))


def _restore(node: Any, names: dict[str, str], *, is_data: bool = False) -> Any:
    if isinstance(node, list):
        return [_restore(one, names, is_data=is_data) for one in node]
    if not (node and isinstance(node, dict)):
        return node
    if is_data:
        return {key: _restore(one, names, is_data=True) for key, one in _renamed(node, names).items()}
    restored = {}
    for keyword, inner in node.items():
        if keyword in _NAMING and isinstance(inner, dict):
            # An object's own `required` is surer than a name from elsewhere in the schema.
            inner = _renamed(inner, ChainMap(_originals(_texts(node.get("required"))), names))
            restored[keyword] = {name: _restore(one, names) for name, one in inner.items()}
        else:
            restored[keyword] = _restore(inner, names, is_data=keyword in _DATA)
    return restored
