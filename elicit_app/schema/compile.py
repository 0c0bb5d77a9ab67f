"""Turn a schema into fields. Whatever has no natural control becomes a JSON editor."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from elicit_app.protocol import JSONObject, Limits
from elicit_app.protocol.jsontext import same
from elicit_app.schema.fields import BLANK, Field, Kind, Option, Path
from elicit_app.schema.inline import CONDITIONS, RECURSIVE, inline, merge
from elicit_app.schema.options import alternatives, branch_label, humanize, is_null
from elicit_app.schema.validate import accepts

# Rows with more controls than this are edited as JSON: nested defaults multiply.
_MAX_ROW_CONTROLS = 5000
# The length of JSON up to which a form is worth keeping.
SMALL = 4000
# Deeper fields are edited as JSON too: nobody could read the fieldsets, and drawing them recurses.
_MAX_DEPTH = 10

_CHOICE_WORDS = ("enum", "oneOf", "anyOf", "type")
_BOOLEANS: list[JSONObject] = [{"const": True}, {"const": False}]


def compile_form(schema: JSONObject, limits: Limits | None = None) -> Field:
    """Agents ask the same small forms again and again, so these are shared: never change one."""
    text = json.dumps(schema)
    return _compile_small(text, limits) if len(text) < SMALL else _compile(schema, limits)


@lru_cache(maxsize=256)
def _compile_small(text: str, limits: Limits | None) -> Field:
    return _compile(json.loads(text), limits)


def _compile(schema: JSONObject, limits: Limits | None) -> Field:
    root = {"type": "object", **inline(schema, limits)}
    return _field(root, name="f", path=(), label="Answer", required=True, initial=BLANK)


def _field(schema: Any, *, name: str, path: Path, label: str, required: bool, initial: Any) -> Field:
    schema = schema if isinstance(schema, dict) else {}
    if initial is BLANK:
        initial = schema.get("default", BLANK)
    field = Field("json", name, path, str(schema.get("title") or label), schema, required, initial=initial)
    if len(path) + name.count("-o") > _MAX_DEPTH:
        return field
    branches = alternatives(schema)
    if branches is None:
        return _shaped(field)
    # An untitled null means "may be left blank"; a titled one is an option like any other.
    real = [branch for branch in branches if "title" in branch or not is_null(branch)]
    field.nullable = len(real) < len(branches)
    if _is_decimal(real) and not isinstance(field.initial, str):
        real = real[:1]
    if field.nullable and field.initial is None:
        field.initial = BLANK
    if field.nullable and not real:
        return _shaped(replace(field, schema={**schema, "const": None}))
    if len(real) == 1 and "const" not in real[0]:
        if real[0].get("type") == "boolean" and field.nullable:
            return _choice(field, _BOOLEANS)
        about = {key: value for key, value in schema.items() if key not in _CHOICE_WORDS}
        return _shaped(replace(field, schema=merge(real[0], about)))
    return _choice(field, real)


def _is_decimal(branches: list[JSONObject]) -> bool:
    """A number, or the same number as text, which is how some versions of pydantic write `Decimal`."""
    types = [branch.get("type") for branch in branches]
    return types == ["number", "string"] and "\\d" in branches[1].get("pattern", "")


def _shaped(field: Field) -> Field:
    schema = field.schema
    kind = schema.get("type") or ("object" if "properties" in schema else "items" in schema and "array")
    if schema.get(RECURSIVE):
        return field
    if "const" in schema or kind == "null":
        return replace(field, kind="const")
    if kind == "object":
        return _object(_keep_initial(field, dict))
    if kind == "array":
        return _array(_keep_initial(field, list))
    if kind == "string":
        return replace(_keep_initial(field, str), kind="text")
    if kind in ("integer", "number"):
        return replace(_keep_initial(field, int, float), kind="number")
    if kind == "boolean":
        return replace(_keep_initial(field, bool), kind="boolean")
    return field


def _keep_initial(field: Field, *types: type) -> Field:
    """A default of the wrong type cannot be shown, so it is not sent either."""
    return field if type(field.initial) in types else replace(field, initial=BLANK)


def _choice(field: Field, branches: list[JSONObject]) -> Field:
    values = [] if field.initial is BLANK else [field.initial]
    options, _ = _options(field, branches, values)
    initial = field.initial if any(option.picked for option in options) else BLANK
    return replace(field, kind="choice", options=options, initial=initial)


def _options(field: Field, branches: list[JSONObject], values: list[Any]) -> tuple[list[Option], bool]:
    """The options with `values` picked, and whether they could show all of `values`."""
    options = [
        Option(
            branch_label(branch),
            branch.get("const", None if is_null(branch) else BLANK),
            str(branch.get("description", "")),
            dict(branch.get("x-elicit", {})),
            index=index,
        )
        for index, branch in enumerate(branches)
    ]
    left = list(values)
    recommended = field.hints.get("recommended", ())
    is_several = field.schema.get("type") == "array" and field.hints.get("widget") != "ranking"
    recommended = recommended if is_several and isinstance(recommended, list) else [recommended]
    for option in options:
        option.recommended = any(same(option.value, value) for value in recommended)
        option.is_position = same(option.value, field.hints.get("position", ()))
        if (
            found := next((i for i, value in enumerate(left) if same(value, option.value)), None)
        ) is not None:
            option.picked = True
            del left[found]
    labels = Counter(option.label for option in options)
    for option, branch in zip(options, branches, strict=True):
        if option.value is not BLANK:
            continue
        if labels[option.label] > 1 and "title" not in branch:
            option.label = f"{option.label} ({branch.get('format') or option.index + 1})"
        found = next((i for i, value in enumerate(left) if accepts(branch, value)), None)
        option.picked = found is not None
        option.field = _field(
            {key: value for key, value in branch.items() if key not in ("description", "x-elicit")},
            name=f"{field.name}-o{option.index}",
            path=field.path,
            label=option.label,
            required=True,
            initial=BLANK if found is None else left.pop(found),
        )
    options.sort(key=lambda option: not option.recommended or field.hints.get("widget") == "buttons")
    return options, not left


def _array(field: Field) -> Field:
    items = field.schema.get("items")
    if not isinstance(items, dict) or "prefixItems" in field.schema:
        return field
    values = [] if field.initial is BLANK else field.initial
    branches = alternatives(items) or []
    fixed = [branch for branch in branches if "const" in branch]
    open_ended = [branch for branch in branches if "const" not in branch]
    if fixed and all(branch.get("type") == "string" for branch in open_ended):
        options, complete = _options(field, branches, values)
        if field.hints.get("widget") == "ranking" and not open_ended:
            return _ranking(field, options)
        return replace(field, kind="multi", options=options) if complete else field
    item = _row(field, items, BLANK)
    if item.nullable:
        return field
    if item.kind == "group" and _fits_a_table(item):
        return _with_rows(field, "rows", item, values, _fits_a_table)
    return (
        _with_rows(field, "list", item, values, _fits_one_line) if item.kind in ("text", "number") else field
    )


def _with_rows(
    field: Field, kind: Kind, item: Field, values: list[Any], fits: Callable[[Field], bool]
) -> Field:
    rows: list[Field] = []
    controls = 0
    for value in values:
        rows.append(_row(field, item.schema, value))
        controls += _controls(rows[-1])
        if controls > _MAX_ROW_CONTROLS or not fits(rows[-1]):
            return field
    return replace(field, kind=kind, item=item, children=rows)


def _controls(field: Field) -> int:
    return 1 + len(field.options) + sum(map(_controls, filter(None, [field.item, *field.children])))


def _ranking(field: Field, options: list[Option]) -> Field:
    start = field.hints.get("recommended", []) if field.initial is BLANK else field.initial
    start = start if isinstance(start, list) else []
    options.sort(key=lambda o: next((i for i, value in enumerate(start) if same(value, o.value)), len(start)))
    return replace(field, kind="ranking", options=options)


def _row(field: Field, schema: JSONObject, value: Any) -> Field:
    return _field(schema, name=field.name, path=field.path, label=field.label, required=True, initial=value)


def _fits_one_line(row: Field) -> bool:
    return (
        row.initial is not BLANK
        and bool(str(row.initial).strip())
        and not {"\n", "\r"} & set(str(row.initial))
    )


def _fits_a_table(row: Field) -> bool:
    """Whether django-jsonform can draw this row faithfully."""
    if row.kind in ("json", "ranking") or row.shown_by or row.switched:
        return False
    if any(option.field or option.hints for option in row.options) or row.hints.keys() - {"widget"}:
        return False
    if row.kind == "text" and not row.hints and {"\n", "\r"} & set(str(row.initial)):
        return False
    return all(map(_fits_a_table, filter(None, [row.item, *row.children])))


def _object(field: Field) -> Field:
    schema = field.schema
    properties = _properties(schema)
    values = {} if field.initial is BLANK else field.initial
    extra = _extra_values(schema)
    if not properties and "properties" not in schema:
        if extra is not None:
            return _map(field, extra, values)
        if field.path or schema.get("additionalProperties", False) is not False:
            return field
    children = [
        _field(
            inner,
            name=f"{field.name}-{index}",
            path=(*field.path, key),
            label=humanize(key),
            required=key in schema.get("required", ()),
            initial=values.get(key, BLANK),
        )
        for index, (key, inner) in enumerate(properties.items())
    ]
    _attach_follow_ups(children)
    others = {key: value for key, value in values.items() if key not in properties}
    if extra is not None:
        more = Field("json", f"{field.name}-more", field.path, "Other entries", {}, initial=others or BLANK)
        children.append(replace(_map(more, extra, others), merges=True))
    elif others and field.path:
        return field
    switched = not field.needs_input and any(map(_sends_itself, children))
    return replace(field, kind="group", children=children, switched=switched)


def _properties(schema: JSONObject) -> JSONObject:
    """Every property that an answer may need, those that only a condition names included."""
    found = dict(schema.get("properties", {}))
    dependents = [*schema.get("dependentSchemas", {}).values(), *schema.get("dependencies", {}).values()]
    for part in [schema.get("then"), schema.get("else"), *schema.get(CONDITIONS, ()), *dependents]:
        if isinstance(part, dict):
            for key, inner in _properties({**part, "required": []}).items():
                found.setdefault(key, inner)
    for key in schema.get("required", ()):
        found.setdefault(key, _extra_values(schema) or {})
    return {key: inner for key, inner in found.items() if inner is not False}


def _extra_values(schema: JSONObject) -> JSONObject | None:
    """The schema of the values under keys that the person names, if any are invited."""
    found = [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]
    typed = [inner for inner in found if isinstance(inner, dict) and inner]
    return None if not typed else typed[0] if len(typed) == 1 else {}


def _map(field: Field, value_schema: JSONObject, values: JSONObject) -> Field:
    entry = {
        "type": "object",
        "properties": {"key": {"type": "string", "title": "Name"}, "value": value_schema},
        "required": ["key", "value"],
    }
    item = _row(field, entry, BLANK)
    if not _fits_a_table(item) or not all(key.strip() for key in values):
        return field
    entries = [{"key": key, "value": value} for key, value in values.items()]
    return _with_rows(field, "map", item, entries, _fits_a_table)


def _attach_follow_ups(children: list[Field]) -> None:
    for child in children:
        when = child.hints.get("when")
        if not when or child.required:
            continue
        for chooser in children:
            if (
                chooser.key != when["field"]
                or chooser.kind not in ("choice", "multi")
                or "when" in chooser.hints
            ):
                continue
            for option in chooser.options:
                if same(option.value, when["value"]):
                    option.follow_ups.append(child)
                    child.shown_by = (chooser.name, option.index)


def _sends_itself(field: Field) -> bool:
    """Whether a field gives a value even when nobody touches it."""
    if field.kind == "group":
        return field.required or field.initial is not BLANK
    if field.kind in ("boolean", "ranking") or field.initial is not BLANK:
        return True
    return field.required and (field.nullable or field.kind in ("const", "multi", "list", "rows", "map"))
