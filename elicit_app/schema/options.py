"""Read the alternatives of a schema, in each of the ways that libraries spell them."""

import re
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.protocol.jsontext import dumps
from elicit_app.schema import files, work
from elicit_app.schema.fields import BLANK
from elicit_app.schema.inline import RECURSIVE, TYPE_NAME, UNIONS, merge

ABOUT_THE_FIELD = ("title", "description", "default", "x-elicit", TYPE_NAME)
_SHAPES = ("type", "const", "enum", "properties", "items", "prefixItems", "anyOf", "oneOf", RECURSIVE)
_OTHER = "Other"
_TYPE_LABELS = {
    "string": "Text",
    "integer": "Whole number",
    "number": "Number",
    "boolean": "Yes or no",
    "array": "List",
    "object": "Details",
}


@work.once_each
def alternatives(schema: JSONObject) -> list[JSONObject] | None:
    """Each thing the value may be, flattened; `None` if the schema offers no choice."""
    if "const" in schema:
        return None
    if "enum" in schema:
        return _from_enum(schema)
    union = next((key for key in UNIONS if _offers_shapes(schema.get(key))), None)
    shared = {key: value for key, value in schema.items() if key != union and key not in ABOUT_THE_FIELD}
    copies = schema[union] if union else schema.get("type")
    if isinstance(copies, list):
        # Each branch gets all that they share, so nested unions multiply.
        work.spend(len(copies) * (3 + len(repr(shared)) * 0.1))
    if union:
        branches = [merge(shared, branch) for branch in schema[union] if is_possible(branch)]
    elif isinstance(schema.get("type"), list):
        branches = [{**shared, "type": name} for name in schema["type"]]
    else:
        return None
    flat: list[JSONObject] = []
    for branch in branches:
        inner = alternatives(branch)
        if inner is not None and len(inner) == 1:
            about = {key: branch[key] for key in ABOUT_THE_FIELD if key in branch}
            inner = [{**inner[0], **about}]
        flat += [branch] if inner is None else inner
    return flat


def is_null(branch: JSONObject) -> bool:
    return branch.get("type") == "null" or branch.get("const", BLANK) is None


def value_label(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, str):
        return value if value.strip() else "(empty)" if not value else dumps(value)
    return "None" if value is None else dumps(value)


def branch_label(branch: JSONObject) -> str:
    if title := branch.get("title"):
        return str(title)
    if "const" in branch:
        return value_label(branch["const"])
    if title := branch.get(TYPE_NAME):
        return humanize(title)
    for schema in branch.get("properties", {}).values():
        # A discriminated union names each branch by its tag.
        tags = [schema["const"]] if _has(schema, "const") else schema["enum"] if _has(schema, "enum") else []
        if len(tags) == 1:
            return humanize(value_label(tags[0]))
    if has_shape(items := branch.get("items", {})) and (entry := branch_label(items)) != _OTHER:
        return f"List: {entry}"
    if branch.get("format") in files.FORMATS:
        return "A file"
    return _TYPE_LABELS.get(str(branch.get("type")), _OTHER)


def humanize(key: str) -> str:
    """`includeAppendix` and `include_appendix` both read "Include appendix"."""
    words = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda found: " " + found[0].lower(), key)
    words = words.replace("_", " ").strip()
    return words[:1].upper() + words[1:] or dumps(key)


def _has(schema: Any, keyword: str) -> bool:
    return isinstance(schema, dict) and keyword in schema


def is_possible(schema: Any) -> bool:
    """zod writes "may be absent" as a branch that nothing satisfies."""
    return isinstance(schema, dict) and schema.get("not") != {}


def has_shape(schema: Any) -> bool:
    """Whether it says what kind of value it takes, and not only how that is limited or labelled."""
    return any(_has(schema, key) for key in _SHAPES)


def _offers_shapes(branches: Any) -> bool:
    """False for a union that only constrains, such as "one of these two is required"."""
    return isinstance(branches, list) and any(map(has_shape, branches))


def _from_enum(schema: JSONObject) -> list[JSONObject]:
    values = schema["enum"]
    work.spend(len(values) * 2)
    labels = [value_label(value) for value in values]
    if len(set(labels)) < len(labels):
        labels = [dumps(value) for value in values]
    names = schema.get("enumNames")
    if isinstance(names, list) and len(names) == len(values):
        return [{"const": value, "title": str(name)} for value, name in zip(values, names, strict=True)]
    return [
        {"const": None} if value is None else {"const": value, "title": label}
        for value, label in zip(values, labels, strict=True)
    ]
