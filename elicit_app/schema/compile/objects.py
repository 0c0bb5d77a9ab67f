"""Fields for objects."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import conditions, files, work
from elicit_app.schema.compile import rows
from elicit_app.schema.compile.slots import Slot
from elicit_app.schema.fields import BLANK, Conditions, Field, digest_of, distinct, holds_files, identity
from elicit_app.schema.options import has_shape, humanize

# Draws a property, given its position, its key, its schema and whether it is required.
_Draw = Callable[[int, str, Any, bool], Field]


def of_object(slot: Slot) -> Field:
    schema = slot.schema
    values = {} if slot.initial is BLANK else slot.initial
    extra = _extra_values(schema)
    named = {*schema.get("properties", ()), *schema.get("required", ()), *conditions.named(schema)}
    if not named and "properties" not in schema:
        if extra is not None:
            return _map(slot, extra, values)
        if slot.path or schema.get("additionalProperties", False) is not False:
            return slot.field("json")
    others = {key: value for key, value in values.items() if key not in named}
    more = []
    # Entries of the default that no field would show are still the asker's to get back.
    if extra is not None or (others and slot.path and schema.get("additionalProperties") is not False):
        entries = slot.inner("more", {}, label="Other entries", required=False, initial=others or BLANK)
        more = [replace(_map(entries, extra or {}, others), merges=True)]
    draw = _drawing_once(slot) if "allOf" in schema else partial(_property, slot)
    field = slot.field("group", children=[*_fields(slot, conditions.unconditional(schema), draw), *more])
    if "allOf" in schema:
        field.conditions = _conditions(slot, more, draw)
    field.switched = is_switched(field)
    return field


def is_switched(group: Field) -> bool:
    """An optional group that could send something untouched waits until the person includes it."""
    return not group.needs_input and (bool(group.conditions) or any(map(_sends_itself, group.children)))


def _sends_itself(field: Field) -> bool:
    if field.kind in ("group", "tuple"):
        return field.required or field.initial is not BLANK
    if field.kind in ("boolean", "ranking") or field.initial is not BLANK or "const" in field.schema:
        return True
    return field.required and (
        field.nullable or field.kind in ("const", "multi", "list", "rows", "map", "files")
    )


def _conditions(slot: Slot, more: list[Field], draw: _Draw) -> Conditions:
    has_files = holds_files(slot.schema)

    def fields_for(content: JSONObject) -> list[Field]:
        content = files.cut_short(content) if has_files else content
        return [*_fields(slot, conditions.applied(slot.schema, content, slot.source.judge()), draw), *more]

    def find_possible() -> list[Field]:
        always = slot.schema.get("properties", {})
        possible = [
            _property(replace(slot, initial=BLANK), 0, key, declared, key in part.get("required", ()))
            for part in conditions.outcomes(slot.schema)
            for key, declared in part.get("properties", {}).items()
            if has_shape(declared) and not has_shape(always.get(key))
        ]
        return list({field.version: field for field in possible}.values())

    return Conditions(
        fields_for,
        find_possible,
        keys=conditions.named(slot.schema),
        tested=conditions.deciding(slot.schema),
        rounds=_rounds(slot.schema),
    )


@work.once_each
def _rounds(schema: JSONObject) -> int:
    return len(list(conditions.outcomes(schema))) + 2


def _drawing_once(slot: Slot) -> _Draw:
    """Conditions ask for a group's fields again and again, and change few of them."""
    draw = partial(_property, slot)
    if slot.source.has_notes:
        return draw

    def recall(position: int, key: str, schema: Any, required: bool) -> Field:
        work.spend(4)
        return work.once(
            (draw, key, digest_of(schema), required), lambda: draw(position, key, schema, required)
        )

    return recall


def _fields(slot: Slot, schema: JSONObject, draw: _Draw) -> list[Field]:
    required = dict.fromkeys(schema.get("required", ()))
    properties = dict(schema.get("properties", {}))
    for key in required:
        if key not in properties:
            properties[key] = _extra_values(schema) or {}
    allowed = {key: inner for key, inner in properties.items() if inner is not False}
    children = [
        draw(position, key, inner, key in required) for position, (key, inner) in enumerate(allowed.items())
    ]
    triggers = conditions.set_off_by_presence(slot.schema)
    for child in children:
        is_optional_box = child.kind == "boolean" and not child.required and child.initial is BLANK
        child.is_absent_unticked = is_optional_box and child.key in triggers
    _attach_follow_ups(children)
    return children


def _property(slot: Slot, position: int, key: str, schema: Any, required: bool) -> Field:
    initial = BLANK if slot.initial is BLANK else slot.initial.get(key, BLANK)
    step = str(slot.source.number(position, key))
    path = (*slot.path, key)
    return slot.inner(step, schema, path=path, label=humanize(key), required=required, initial=initial).draw()


@work.once_each
def _extra_values(schema: JSONObject) -> JSONObject | None:
    """The schema of the values under keys that the person names, if any are invited."""
    words = ("additionalProperties", "unevaluatedProperties")
    found = [*map(schema.get, words), *schema.get("patternProperties", {}).values()]
    typed = [inner for inner in found if isinstance(inner, dict) and inner]
    typed = distinct(typed) if len(typed) > 1 else typed
    if len(typed) > 1:
        return {"anyOf": typed} if all(map(has_shape, typed)) else {}
    return typed[0] if typed else None


def _map(slot: Slot, value_schema: JSONObject, values: JSONObject) -> Field:
    if not has_shape(value_schema):
        return slot.field("json")
    entry = {
        "type": "object",
        "properties": {"key": {"type": "string", "title": "Name"}, "value": value_schema},
        "required": ["key", "value"],
    }
    return rows.of_rows(slot, "map", entry, [{"key": key, "value": value} for key, value in values.items()])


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
            if option := chooser.by_value.get(identity(when["value"])):
                option.follow_ups.append(child)
                child.shown_by = (chooser.name, option.index)
