"""A schema's top-level fields as rows for django-jsonform, which cannot hold an arbitrary schema.

Rows are never turned into a schema. Only what was changed in them is applied to the JSON, so all that
they cannot show survives, in its order.
"""

import copy
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid

_OTHER = "As in the JSON"
_ONE, _SEVERAL = "One of the options", "Several of the options"
_SHAPES: dict[str, JSONObject] = {
    _ONE: {"type": "string", "enum": []},
    _SEVERAL: {"type": "array", "items": {"type": "string", "enum": []}, "uniqueItems": True},
    "Date": {"type": "string", "format": "date"},
    "Text": {"type": "string"},
    "Whole number": {"type": "integer"},
    "Number": {"type": "number"},
    "Checkbox": {"type": "boolean"},
}
_BEYOND_ROWS = {"$ref", "allOf", "anyOf", "oneOf", "const", "enumNames"}

COLUMNS: JSONObject = {
    "name": {"type": "string", "title": "Key in the answer"},
    "title": {"type": "string", "title": "Label"},
    "kind": {"type": "string", "title": "Kind", "choices": [*_SHAPES, _OTHER], "default": "Text"},
    "description": {"type": "string", "title": "Help"},
    "options": {"type": "string", "title": "Options, one a line", "widget": "textarea"},
    "required": {"type": "boolean", "title": "Required", "default": False},
    # The key that this row was shown with, after "=" since a key can be empty. Blank for a new row.
    "was": {"type": "string", "widget": "hidden"},
}


def rows_of(schema: Any) -> list[JSONObject]:
    if not _is_editable(schema):
        return []
    rows = []
    for name, field in schema.get("properties", {}).items():
        field = field if isinstance(field, dict) else {}
        kind = _kind(field)
        options = _option_holder(field)["enum"] if kind in (_ONE, _SEVERAL) else []
        row = {"name": name, "kind": kind, "options": "\n".join(options), "was": f"={name}"}
        row |= {word: str(field.get(word, "")) for word in ("title", "description")}
        rows.append(row | {"required": name in schema.get("required", [])})
    return rows


def apply(schema: Any, shown: list[JSONObject], edited: list[JSONObject]) -> Any:
    """`schema` with the changes that turned the rows `shown` into `edited`."""
    if edited == shown:
        return schema
    if not _is_editable(schema):
        raise Invalid.field("rows", "These rows need a JSON Schema for an object. Edit the JSON instead.")
    schema = copy.deepcopy(schema)
    stored, required = schema.get("properties", {}), schema.get("required", [])
    before = {row["was"]: row for row in shown}
    shown_names = {row["name"] for row in shown}
    added_in_json = {name: field for name, field in stored.items() if name not in shown_names}
    properties: JSONObject = {}
    needed = [name for name in required if name not in shown_names]
    for row in edited:
        old = before.get(row["was"], {})
        if row == old and row["name"] not in stored:
            continue
        name = row["name"] if row["name"] == old.get("name") else row["name"].strip()
        if not name and name != old.get("name"):
            raise Invalid.field("rows", "Each field needs a key.")
        if name in properties or name in added_in_json:
            raise Invalid.field("rows", f"Two fields have the key “{name}”.")
        properties[name] = _edit(stored.get(old.get("name"), {}), old, row)
        if old["name"] in required if row["required"] == old.get("required") else row["required"]:
            needed.append(name)
    schema["properties"] = properties | added_in_json
    if set(needed) != set(required):
        schema["required"] = list(dict.fromkeys(needed))
    return schema


def merge(seen: list[JSONObject], edited: list[JSONObject], stored: list[JSONObject]) -> list[JSONObject]:
    """The rows now `stored`, with the changes that turned the older rows `seen` into `edited`."""
    before, now = ({row["was"]: row for row in rows} for rows in (seen, stored))
    newcomers = {row["name"]: row for row in stored if row["was"] not in before}
    merged = []
    for row in edited:
        old = before.get(row["was"], {})
        changes = {column: value for column, value in row.items() if value != old.get(column)}
        # A row that was added or renamed here may have been saved since, under its new key.
        if current := now.get(row["was"]) or newcomers.pop(row["name"], None):
            merged.append(current | changes | {"was": current["was"]})
        elif changes:
            merged.append(row | {"was": ""})
    merged += newcomers.values()
    kept = [row["was"] for row in edited if row["was"]]
    if kept == [was for was in before if was in kept]:
        # Nothing was moved here, so the stored order stands.
        places = {was: place for place, was in enumerate(now)}
        merged.sort(key=lambda row: places.get(row["was"], len(places)))
    return merged


def _edit(field: Any, old: JSONObject, row: JSONObject) -> Any:
    changed = {key for key in ("title", "description", "kind", "options") if row[key] != old.get(key)}
    if not changed:
        return field
    field = field if isinstance(field, dict) else {}
    if "kind" in changed and row["kind"] != _OTHER:
        if row["kind"] not in _SHAPES:
            raise Invalid.field("rows", f"Choose a kind for “{row['name']}”.")
        words = {word: field[word] for word in ("title", "description") if word in field}
        field = copy.deepcopy(_SHAPES[row["kind"]]) | words
    for word in ("title", "description"):
        if word in changed and row[word].strip():
            field[word] = row[word].strip()
        elif word in changed:
            field.pop(word, None)
    options = [line.strip() for line in row["options"].split("\n") if line.strip()]
    if row["kind"] in (_ONE, _SEVERAL) and changed & {"kind", "options"}:
        if not options:
            raise Invalid.field("rows", f"“{row['name']}” needs some options.")
        _option_holder(field)["enum"] = options
    elif options and "options" in changed:
        raise Invalid.field("rows", f"“{row['name']}” has options, so its kind must be one that uses them.")
    return field


def _is_editable(schema: Any) -> bool:
    return (
        isinstance(schema, dict)
        and (schema.get("type") == "object" or "properties" in schema)
        and isinstance(schema.get("properties", {}), dict)
        and isinstance(required := schema.get("required", []), list)
        and all(isinstance(name, str) for name in required)
    )


def _option_holder(field: JSONObject) -> JSONObject:
    return field["items"] if isinstance(field.get("items"), dict) else field


def _kind(field: JSONObject) -> str:
    holder = _option_holder(field)
    if _BEYOND_ROWS & {*field, *holder}:
        return _OTHER
    if "enum" in holder:
        options = holder["enum"]
        are_lines = isinstance(options, list) and all(
            isinstance(one, str) and one.strip().splitlines() == [one] for one in options
        )
        return _OTHER if not are_lines else _ONE if holder is field else _SEVERAL
    fitting = (kind for kind, shape in _SHAPES.items() if all(field.get(k) == v for k, v in shape.items()))
    return next(fitting, _OTHER)
