"""Decide at creation whether a schema can be drawn whole and answered."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from elicit_app.protocol import JSONObject, Limits
from elicit_app.protocol.errors import MOST_PROBLEMS, Invalid, Problem
from elicit_app.protocol.jsontext import dumps
from elicit_app.schema import hints, keeping, work
from elicit_app.schema.compile import compile_text
from elicit_app.schema.fields import BLANK, Field, Option, identity
from elicit_app.schema.inline import POINTER, TYPE_NAME, inline, too_many_options
from elicit_app.schema.judge import judge_of, to_read
from elicit_app.schema.modern import modern, rewritten
from elicit_app.schema.reading import starting_fields
from elicit_app.schema.references import REFERENCES

_CONSENT = re.compile(r"(i_?)?(confirm|acknowledge|consent|understand|approve)d?|confirmation", re.I)
_SECRET = re.compile(
    r"pass(word|phrase|wd)|secret|(api|private|access).?key|(api|auth|access).?token|^token$|card.?number|cvv",
    re.I,
)
# A $ref can point at any part of the document, also one that was never checked as a schema.
_NOT_A_SCHEMA = "Part of it is not a JSON Schema. Check what each $ref points at."


class Checked(NamedTuple):
    form: Field
    warnings: tuple[str, ...]


def checked(schema: Any, limits: Limits) -> Checked:
    """Raises `Invalid` with what the asker must change."""
    text = json.dumps(schema)
    found = _check(text, limits)
    return Checked(compile_text(text), found)


@keeping.up_to(500_000)
def _check(text: str, limits: Limits) -> tuple[tuple[str, ...], float]:
    """Its warnings."""
    schema = json.loads(text)
    if not isinstance(schema, dict):
        raise Invalid.field("schema", 'Must be a JSON Schema object, such as {"type": "object", ...}.')
    with _checking(text, limits):
        _check_keywords(schema, limits)
        found = tuple(warnings(_check_form(compile_text(text), limits)))
    return found, (len(text) + len(repr(found))) * 0.02


def check_judgeable(schema: JSONObject, limits: Limits, *, field: str) -> None:
    """For a schema that values are checked against, and that is never drawn."""
    try:
        _check_judgeable(json.dumps(schema), limits)
    except Invalid as error:
        raise Invalid(Problem(field, problem.message) for problem in error.problems) from None


@keeping.up_to(500_000)
def _check_judgeable(text: str, limits: Limits) -> tuple[None, float]:
    with _checking(text, limits):
        _check_keywords(json.loads(text), limits)
    return None, len(text) * 0.02


@contextmanager
def _checking(text: str, limits: Limits) -> Iterator[None]:
    try:
        with work.Budget(limits.form_steps):
            work.spend(to_read(text))
            yield
    except (TypeError, AttributeError, ValueError, KeyError):
        raise Invalid.field("schema", _NOT_A_SCHEMA) from None
    except work.TooCostly:
        over = f"The whole form is over the limit of {limits.form_steps} form steps."
        advice = "Use fewer fields, options, nested unions, conditions or patterns, or ask in parts."
        raise Invalid.field("schema", f"{over} {advice}") from None


def _check_keywords(schema: JSONObject, limits: Limits) -> None:
    try:
        # Limits come first: they bound the work that the validator is then given.
        expanded = inline(modern(schema), limits)
    except (TypeError, AttributeError, ValueError):
        # The validator will say what is wrong, but it must follow no reference that was not counted.
        expanded, schema = None, rewritten(schema, _without_references)
    try:
        # Every answer pays for the validator, and must have steps left for itself.
        verdict = work.within(limits.answer_steps / 2, lambda: judge_of(schema).is_valid({}))
    except ValueError as error:
        where = "/".join(map(str, getattr(error, "instance_path", ())))
        reason = str(getattr(error, "message", error))[:300]
        raise Invalid.field(
            "schema", f"Not a valid JSON Schema{where and ' at ' + where}: {reason}."
        ) from None
    if verdict is None:
        raise work.TooCostly
    if expanded is None:
        raise Invalid.field("schema", _NOT_A_SCHEMA)
    if faults := hints.problems(expanded):
        raise Invalid(faults)


def _without_references(schema: JSONObject) -> JSONObject:
    return {key: value for key, value in schema.items() if key not in REFERENCES}


def _check_form(form: Field, limits: Limits) -> Field:
    if form.uncompiled is not None:
        raise work.TooCostly
    if any(len(field.options) > limits.options for field in form.walk()):
        raise too_many_options(limits)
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
    return list(dict.fromkeys(found))[:MOST_PROBLEMS]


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
    work.spend(len(repr(field.schema)) * 0.04)
    value = "" if field.has_secret else f" {dumps(field.misfit)[:60]}"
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


def _twins(options: list[Option]) -> list[Option]:
    counts = Counter(identity(option.value) for option in options)
    return [option for option in options if counts[identity(option.value)] > 1]


def _option_faults(field: Field, *, is_top_level: bool) -> Iterator[str]:
    if not field.options:
        yield "There are no options to choose from."
    fixed = [option for option in field.options if option.value is not BLANK]
    for label, count in Counter(option.shared_label for option in field.options).items():
        if label:
            yield f"{count} options are labelled “{label}”. Give each its own label."
    for value, count in Counter(dumps(option.value) for option in _twins(fixed)).items():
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
            if identity(value) not in field.by_value:
                yield f"x-elicit.{key} is {dumps(value)}, which is not one of the options."
    for option in fixed:
        if option.hints.get("action") == "new_session" and not option.hints.get("prefill", "").strip():
            yield f"The option “{option.label}” starts a new session, so it needs a prefill."
        if "action" in option.hints and not is_top_level:
            yield f"The option “{option.label}” has an action, which only a top-level field may offer."
