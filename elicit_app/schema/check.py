"""Decide at creation whether a schema can be drawn whole and answered."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from elicit_app.protocol import Limits
from elicit_app.protocol.errors import Invalid, Problem
from elicit_app.protocol.jsontext import dumps, same
from elicit_app.schema import hints
from elicit_app.schema.compile import SMALL, compile_form
from elicit_app.schema.fields import BLANK, Field
from elicit_app.schema.inline import POINTER, TYPE_NAME, inline
from elicit_app.schema.judge import judge_of
from elicit_app.schema.modern import modern
from elicit_app.schema.reading import starting_fields
from elicit_app.schema.secrets import holds_secret

_CONSENT = re.compile(r"(i_?)?(confirm|acknowledge|consent|understand|approve)d?|confirmation", re.I)
_SECRET = re.compile(
    r"pass(word|phrase|wd)|secret|(api|private|access).?key|(api|auth|access).?token|^token$|card.?number|cvv",
    re.I,
)


def check_schema(schema: Any, limits: Limits) -> Field:
    """The compiled form. Raises `Invalid` with what the asker must change."""
    text = json.dumps(schema)
    return _check_small(text, limits) if len(text) < SMALL else _check(schema, limits)


@lru_cache(maxsize=256)
def _check_small(text: str, limits: Limits) -> Field:
    """Agents ask the same small forms again and again."""
    return _check(json.loads(text), limits)


def _check(schema: Any, limits: Limits) -> Field:
    if not isinstance(schema, dict):
        raise Invalid.field("schema", 'Must be a JSON Schema object, such as {"type": "object", ...}.')
    try:
        # Limits come first: they bound the work that the validator is then given.
        expanded = inline(modern(schema), limits)
    except (TypeError, AttributeError, ValueError):
        expanded = None
    try:
        judge_of(schema).whole  # noqa: B018
    except ValueError as error:
        where = "/".join(map(str, getattr(error, "instance_path", ())))
        reason = str(getattr(error, "message", error))[:300]
        raise Invalid.field(
            "schema", f"Not a valid JSON Schema{where and ' at ' + where}: {reason}."
        ) from None
    if expanded is not None and (faults := hints.problems(expanded)):
        raise Invalid(faults)
    try:
        form = compile_form(schema, limits)
    except (TypeError, AttributeError, ValueError, KeyError):
        # A $ref can point at any part of the document, also one that was never checked as a schema.
        raise Invalid.field(
            "schema", "Part of it is not a JSON Schema. Check what each $ref points at."
        ) from None
    if not _gives_an_object(form):
        raise Invalid.field("schema", 'The top level must be {"type": "object", "properties": {...}}.')
    if faults := [Problem("schema", fault) for field in _in_view(form) for fault in _faults(field, form)]:
        raise Invalid(faults)
    return form


def warnings(form: Field) -> list[str]:
    """Things that work, but that an asker would rather know about."""
    found = []
    if len(form.inputs) > 5:
        found.append(f"The form asks {len(form.inputs)} questions. Ask at most five at a time.")
    found += [fault for field in form.walk() for fault in _faults(field, form)]
    found += map(_misfit, (field for field in _with_all_prefilled(form) if field.misfit is not BLANK))
    for field in form.walk():
        if field.kind == "boolean" and _CONSENT.fullmatch(field.key):
            found.append(
                f"'{field.dotted}' is a confirm checkbox. The Confirm button is the consent, and the two can "
                "disagree: remove the field and act on the status ACCEPTED."
            )
        is_named_so = _SECRET.search(f"{field.key}\n{field.label}")
        if field.kind in ("text", "number") and (field.is_secret or is_named_so):
            found.append(
                f"'{field.dotted}' seems to ask for a secret. Answers are stored and staff can read them: "
                "use URL mode to send the person to a page of your own."
            )
    return list(dict.fromkeys(found))


def _in_view(field: Field) -> Iterator[Field]:
    """The fields whose faults refuse a form. In rows, tuples and conditions, a fault is a warning."""
    yield field
    for inner in (*(field.children if field.kind == "group" else ()), *(one.field for one in field.options)):
        yield from _in_view(inner) if inner else ()


def _with_all_prefilled(form: Field) -> Iterator[Field]:
    for field in form.walk():
        yield field
        for row in field.children if field.item else ():
            yield from _with_all_prefilled(row)
        if field.conditions and field.initial is not BLANK:
            yield from starting_fields(field)


def _misfit(field: Field) -> str:
    value = "" if field.is_secret or holds_secret(field.schema) else f" {dumps(field.misfit)[:60]}"
    name = f"'{field.dotted}'" if field.path else "the form"
    return f"The default{value} does not fit {name}, so it is neither shown nor sent."


def _gives_an_object(form: Field) -> bool:
    if form.kind == "choice":
        return all(option.field and _gives_an_object(option.field) for option in form.options)
    return form.schema.get("type") == "object" and form.kind != "const" and not form.nullable


def _faults(field: Field, form: Field) -> list[str]:
    return [f"{field.dotted or 'The form'}: {fault}" for fault in _own_faults(field.read_only or field, form)]


def _own_faults(field: Field, form: Field) -> Iterator[str]:
    if field.kind in ("choice", "multi", "ranking"):
        yield from _option_faults(field, is_top_level=_is_top_level(field, form))
    if "when" in field.hints and not (field.shown_by or _may_lack_its_choice(form)):
        yield "x-elicit.when needs an optional field, and must name an option of a choice beside it."
    if field.hints.get("widget") == "ranking" and field.kind != "ranking":
        yield "A ranking must be an array whose items are fixed options."
    for key, inner in field.schema.get("properties", {}).items():
        if inner is False and key in field.schema.get("required", ()):
            yield f"'{key}' is required, but its schema allows no value."


def _may_lack_its_choice(form: Field) -> bool:
    """A condition can take away the choice that a note hangs on, and `readOnly` can fix it."""
    return form.is_live or any(field.read_only for field in form.walk())


def _is_top_level(field: Field, form: Field) -> bool:
    return any(
        field.name == one.name
        for one in (*form.children, *(form.conditions.possible if form.conditions else ()))
    )


def _outline(group: Field) -> str:
    """What an object's fields accept, without what they are called on the card."""
    unheard = ("title", "description", "default", "x-elicit", TYPE_NAME, POINTER)
    parts = {one.key: {k: v for k, v in one.schema.items() if k not in unheard} for one in group.children}
    return json.dumps([parts, group.schema.get("allOf")], sort_keys=True)


def _option_faults(field: Field, *, is_top_level: bool) -> Iterator[str]:
    if not field.options:
        yield "There are no options to choose from."
    fixed = [option for option in field.options if option.value is not BLANK]
    for label, count in Counter(option.shared_label for option in field.options).items():
        if label:
            yield f"{count} options are labelled “{label}”. Give each its own label."
    for value, count in Counter(dumps(option.value) for option in fixed).items():
        if count > 1:
            yield f"{count} options have the value {value}. Give each its own value."
    outlines: dict[str, str] = {}
    for option in field.options:
        if misplaced := sorted(option.hints.keys() - hints.ON_OPTIONS):
            yield f"x-elicit.{misplaced[0]} is not shown on an option (“{option.label}”). Put it on a field."
        if option.field and option.field.kind == "group":
            twin = outlines.setdefault(_outline(option.field), option.label)
            if twin != option.label:
                yield f"No answer could tell “{twin}” from “{option.label}”. Give each its own const tag."
    for key in ("recommended", "position"):
        if key not in field.hints:
            continue
        named = field.hints[key]
        for value in named if field.kind != "choice" and isinstance(named, list) else [named]:
            if not any(same(value, option.value) for option in fixed):
                yield f"x-elicit.{key} is {dumps(value)}, which is not one of the options."
    for option in fixed:
        if option.hints.get("action") == "new_session" and not option.hints.get("prefill", "").strip():
            yield f"The option “{option.label}” starts a new session, so it needs a prefill."
        if "action" in option.hints and not is_top_level:
            yield f"The option “{option.label}” has an action, which only a top-level field may offer."
