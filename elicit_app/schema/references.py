"""Find the parts that a schema leads to. Nothing is ever fetched."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid
from elicit_app.schema import work

REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
ON_THE_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
DEPENDENTS = ("dependencies", "dependentSchemas")


def resolve(root: JSONObject, reference: Any) -> tuple[str, Any]:
    """Its JSON pointer, and what stands there."""
    if not isinstance(reference, str) or not reference.startswith("#"):
        raise _refuse(reference, "points outside the schema. Only local references (#/...) work.")
    work.spend(3 + len(reference) * 0.1)
    pointer = unquote(reference[1:])
    try:
        if pointer and not pointer.startswith("/"):
            return _anchors(root)[pointer]
        return pointer, at(root, pointer)
    except (LookupError, ValueError, TypeError, AttributeError):
        raise _refuse(reference, "points at nothing in the schema.") from None


def targets(root: JSONObject, schema: JSONObject) -> list[tuple[str, Any]]:
    """What the references of `schema` resolve to, leaving out any that is broken."""
    found = []
    for word in REFERENCES:
        if word in schema:
            with suppress(Invalid):
                found.append(resolve(root, schema[word]))
    return found


def in_place(schema: JSONObject) -> list[Any]:
    """The parts within it that judge the same value as it does."""
    parts = [one for word in ON_THE_VALUE if word in schema for one in as_list(schema[word])]
    return parts + [one for word in DEPENDENTS if word in schema for one in as_dict(schema[word]).values()]


def as_dict(value: Any) -> JSONObject:
    """A part that the schema's own draft does not define can hold anything."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def reached(
    root: JSONObject, leads_to: Callable[[JSONObject], Iterable[Any]], *, start: Any = None
) -> Iterator[JSONObject]:
    """`root` or its part `start`, and once each all that it refers or leads to. The last comes first."""
    seen, waiting = set(), [root if start is None else start]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict) and id(part) not in seen:
            seen.add(id(part))
            yield part
            waiting += [*(target for _, target in targets(root, part)), *leads_to(part)]


def at(root: JSONObject, pointer: str) -> Any:
    target: Any = root
    for name in pointer.split("/")[1:]:
        name = name.replace("~1", "/").replace("~0", "~")
        target = target[int(name) if isinstance(target, list) else name]
    return target


def step(name: str) -> str:
    """A name as a pointer spells it."""
    return name.replace("~", "~0").replace("/", "~1")


@work.once_each
def _anchors(root: JSONObject) -> dict[str, tuple[str, Any]]:
    places = [
        (f"/{word}/{step(name)}", item)
        for word in ("$defs", "definitions")
        for name, item in root.get(word, {}).items()
        if isinstance(item, dict)
    ]
    return {
        str(item[word]): (pointer, item)
        for pointer, item in reversed([("", root), *places])
        for word in ("$anchor", "$dynamicAnchor")
        if word in item
    }


def _refuse(reference: Any, fault: str) -> Invalid:
    return Invalid.field("schema", f"$ref {reference!r:.300} {fault}")
