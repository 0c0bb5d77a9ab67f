"""Turn a schema into fields. Only what is free-form or recursive becomes a JSON editor."""

import json
from dataclasses import replace
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import drawing_costs, files, keeping, top_level, work
from elicit_app.schema.compile import arrays, choices, defaults, objects
from elicit_app.schema.compile.slots import Slot, Source
from elicit_app.schema.fields import BLANK, Field, Kind
from elicit_app.schema.inline import RECURSIVE, inline, merge
from elicit_app.schema.judge import accepts, judge_of, to_read
from elicit_app.schema.modern import modern
from elicit_app.schema.options import ABOUT_THE_FIELD, alternatives, is_null
from elicit_app.schema.secrets import holds_secret, is_secret

# Deeper fields are edited as JSON too: nobody could read the fieldsets, and drawing them recurses.
_MAX_DEPTH = 10

_CHOICE_WORDS = ("enum", "oneOf", "anyOf", "type")
_BOOLEANS: list[JSONObject] = [{"const": True}, {"const": False}]
_SCALARS: dict[str, Kind] = {"string": "text", "integer": "number", "number": "number", "boolean": "boolean"}
_holds_secret = work.once_each(holds_secret)


def compile_form(schema: JSONObject) -> Field:
    """The result is shared: never change one. A form that is over its budget is one JSON editor."""
    return compile_text(json.dumps(schema))


def compile_text(text: str) -> Field:
    return _compile(text, work.limits.form_steps)


@keeping.up_to(6_000_000)
def _compile(text: str, steps: int) -> tuple[Field, float]:
    schema = json.loads(text)
    try:
        with work.Budget(steps) as budget:
            work.spend(to_read(text))
            root = _as_an_object({"type": "object", **inline(modern(schema))})
            source = Source(
                _field,
                lambda: judge_of(schema),
                is_live='"allOf"' in json.dumps(root),
                has_notes='"when"' in text,
            )
            form = Slot(source, root, name="f", path=(), label="Answer").draw()
            work.spend(drawing_costs.steps(form))
            return form, steps - budget.left
    except work.TooCostly:
        pass
    top = top_level.keywords(schema)
    outline: JSONObject = {key: top[key] for key in ("description", "x-elicit") if key in top}
    is_secret = holds_secret(schema)
    plain = Field(
        "json", "fplain", (), "Answer", outline, required=True, is_secret=is_secret, uncompiled=schema
    )
    return plain, to_read(text)


def _as_an_object(root: JSONObject) -> JSONObject:
    """An answer is an object. Where the top level may also be something else, its forms are what is drawn."""
    branches = alternatives(root) or []
    forms = [branch for branch in branches if branch.get("type") == "object"]
    if len(forms) == len(branches) or not any("properties" in form for form in forms):
        return root
    return {**{key: root[key] for key in ABOUT_THE_FIELD if key in root}, "type": "object", "anyOf": forms}


def _field(slot: Slot) -> Field:
    schema = slot.schema
    given = schema.get("default", BLANK) if slot.initial is BLANK else slot.initial
    slot = replace(
        slot,
        label=str(schema.get("title") or slot.label),
        initial=given if given is BLANK or defaults.fits(schema, given, slot.required) else BLANK,
        is_secret=slot.is_secret or is_secret(schema),
        is_read_only=slot.is_read_only or schema.get("readOnly") is True,
    )
    field = _control(slot)
    if field.initial is BLANK:
        field.misfit = given
    if field.kind == "json" and _holds_secret(schema):
        field.is_secret = True
    is_read_only = slot.is_read_only or field.schema.get("readOnly") is True
    return _fixed(field) if is_read_only and _can_be_fixed(field) else field


def _control(slot: Slot) -> Field:
    if slot.depth > _MAX_DEPTH:
        return slot.field("json")
    branches = alternatives(slot.schema)
    if branches is None:
        return _shaped(slot)
    # An untitled null means "may be left blank"; a titled one is an option like any other.
    real = [branch for branch in branches if "title" in branch or not is_null(branch)]
    slot = replace(slot, nullable=len(real) < len(branches))
    if slot.nullable and slot.initial is None:
        return replace(_one_of(replace(slot, initial=BLANK), real), initial=None)
    return _one_of(slot, real)


def _one_of(slot: Slot, branches: list[JSONObject]) -> Field:
    if slot.nullable and not branches:
        return replace(slot, schema={**slot.schema, "const": None}).field("const")
    if _is_decimal(slot, branches):
        return _only(slot, branches[0]).field("number", is_decimal=True)
    if len(branches) != 1 or "const" in branches[0]:
        return choices.choice(slot, branches)
    if branches[0].get("type") == "boolean" and slot.nullable:
        return choices.choice(slot, _BOOLEANS)
    return _shaped(_only(slot, branches[0]))


def _only(slot: Slot, branch: JSONObject) -> Slot:
    about = {key: value for key, value in slot.schema.items() if key not in (*_CHOICE_WORDS, "allOf")}
    return replace(slot, schema=merge(branch, about), is_secret=slot.is_secret or is_secret(branch))


def _is_decimal(slot: Slot, branches: list[JSONObject]) -> bool:
    """A number, or the same number as text, which is how pydantic writes `Decimal`."""
    if "anyOf" not in slot.schema or [branch.get("type") for branch in branches] != ["number", "string"]:
        return False
    text = branches[1]
    is_any_text = not text.keys() & {"title", "const", "format", "pattern", "minLength", "maxLength"}
    has_word = isinstance(slot.initial, str) and not defaults.is_numeral(slot.initial)
    return (is_any_text or "\\d" in text.get("pattern", "")) and not has_word


def _shaped(slot: Slot) -> Field:
    schema = slot.schema
    kind = _type_of(schema)
    if schema.get(RECURSIVE):
        return slot.field("json")
    if "const" in schema or kind == "null":
        return slot.field("const")
    if kind == "object":
        return objects.of_object(_keeping(slot, dict))
    if kind == "array":
        return arrays.of_array(_keeping(slot, list))
    if kind == "string" and schema.get("format") in files.FORMATS:
        return slot.field("file")
    if kind == "string" and "pattern" in schema and "format" not in schema:
        slot = replace(slot, schema={**schema, **_time_format(schema["pattern"])})
    return slot.field(_SCALARS.get(kind, "json"))


def _time_format(pattern: str) -> JSONObject:
    """zod writes a time with no offset as a bare pattern."""
    if ":" not in pattern:
        return {}
    spelled = {"pattern": pattern}
    for format, day in (("date-time", "2027-01-04T"), ("time", "")):
        takes = [
            any(accepts(spelled, f"{day}{hour}:30{seconds}") for seconds in ("", ":00"))
            for hour in ("00", "19", "23", "24")
        ]
        if takes == [True, True, True, False]:
            return {"format": format}
    return {}


def _type_of(schema: JSONObject) -> str:
    if "type" in schema:
        return str(schema["type"])
    if schema.keys() & {"properties", "patternProperties"}:
        return "object"
    return "array" if schema.keys() & {"items", "prefixItems"} else ""


def _keeping(slot: Slot, kind: type[Any]) -> Slot:
    """A schema that names no type accepts a default of any."""
    return slot if isinstance(slot.initial, kind) else replace(slot, initial=BLANK)


def _can_be_fixed(field: Field) -> bool:
    """Otherwise it stays a control, so that there is a valid answer. Its own fields may still be fixed."""
    if field.kind == "const" or not field.path:
        return False
    if field.initial is BLANK:
        return not field.required and field.kind not in ("group", "tuple")
    return (field.initial is None and field.nullable) or accepts(field.schema, field.initial)


def _fixed(field: Field) -> Field:
    value = {} if field.initial is BLANK else {"const": field.initial}
    return Field(
        "const",
        field.name,
        field.path,
        field.label,
        {**field.schema, **value},
        initial=field.initial,
        is_secret=field.is_secret,
        read_only=field,
        misfit=field.misfit,
    )
