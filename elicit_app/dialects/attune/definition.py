"""Check a form's definition."""

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any

from elicit_app.dialects.attune import answers
from elicit_app.dialects.attune.model import BOARDS, PICKS, TEXTS, TYPES, Field, Form
from elicit_app.dialects.parameters import Parameters, quoted
from elicit_app.protocol import Limits

_COMMON = ("id", "type", "text", "label", "help_text", "required", "default", "inferred_from", "rationale")
_ADVICE = ("options", "recommended", "option_notes")
_KEYS = {
    **dict.fromkeys(TEXTS, ("max_length", "path_kind", "path_options")),
    "single_select": (*_ADVICE, "list_style"),
    "multi_select": ("options", "list_style"),
    "boolean": (),
    "date": (),
    "number": ("minimum", "maximum"),
    "decision": _ADVICE,
    "pushback": (*_ADVICE, "user_position"),
    "deliberation": (*_ADVICE, "endorsements"),
    "progress": (*_ADVICE, "progress_items", "progress_style"),
    "confirm": ("options", "consequences", "option_notes"),
    "ranking": ("options", "top_n", "suggested", "option_notes"),
    "triage": ("triage_items", "dispositions", "suggested"),
    "assumption_review": ("assumptions", "suggested"),
}
_ALL_KEYS = dict.fromkeys(key for keys in _KEYS.values() for key in keys)
# attune passes over these on a type that has no use for them, so forms in the wild carry them.
_TOLERATED = (*_ADVICE, "minimum", "maximum", "max_length", "user_position", "progress_items")
_STATUSES = ("done", "in_flight", "blocked")


def form_from_dict(definition: Any) -> Form:
    """Raises `Invalid` with every problem at once."""
    given = Parameters(definition)
    form = read_form(given)
    given.finish()
    return form


def read_form(given: Parameters) -> Form:
    given.refuse_unknown(("title", "description", "fields", "questions", "form_id"))
    title = given.text("title", needed="what the form is about")
    form_id = given.text("form_id")
    if form_id and not re.fullmatch(r"[A-Za-z0-9._-]{1,64}", form_id):
        given.report("form_id", "Use up to 64 letters, digits, dots, underscores and hyphens.")
    name = given.spelling("fields", "questions")
    if name == "fields" and "questions" in given:
        given.report("questions", "This is another name for 'fields'. Send only one of them.")
    listed = given.objects(name)
    if len(listed) > Limits.fields:
        given.report(name, f"This is over the limit of {Limits.fields} fields.")
    fields = [_field(one) for one in listed[: Limits.fields]]
    if not fields and given.is_sound(name):
        given.report(name, 'Give at least one, such as {"id": "go", "type": "boolean", "text": "Go ahead?"}.')
    given.distinct(name, [field.id for field in fields], "id")
    _check_size(given, name, fields)
    for spread in (field for field in fields if field.type in answers.SPREAD):
        for field in fields:
            if field.id.startswith(f"{spread.id}."):
                given.report(
                    name, f"The id '{field.id:.100}' would be read as part of '{spread.id:.100}'. Rename it."
                )
    digest = hashlib.sha256(json.dumps(given.given, sort_keys=True).encode()).hexdigest()
    return Form(title, given.text("description"), form_id or digest[:12], fields)


def _check_size(given: Parameters, name: str, fields: list[Field]) -> None:
    """A board draws every ruling for every item, so a short definition can stand for a vast form."""
    boards = [field for field in fields if field.type in BOARDS]
    rulings = sum(len(board.items) * len(board.options) for board in boards)
    if rulings > Limits.schema_nodes:
        given.report(name, f"Items times rulings is {rulings}, over the limit of {Limits.schema_nodes}.")
    elif sum(len(board.items) * sum(map(len, board.options)) for board in boards) > Limits.body_bytes:
        given.report(name, f"The rulings of all items are over the limit of {Limits.body_bytes} characters.")


def _field(given: Parameters) -> Field:
    known = len(given.problems)
    field = Field(
        id=given.text("id", needed="the name of this field's answer"),
        type=given.word("type", TYPES),
        text=given.text(given.spelling("text", "label"), needed="the question to show"),
        help_text=given.text("help_text"),
        required=given.flag("required", True),
        inferred_from=given.text("inferred_from"),
    )
    _sort_keys(given, field)
    if field.type in PICKS or field.type in ("multi_select", "ranking"):
        _options(given, field)
    if field.type in _READERS:
        _READERS[field.type](given, field)
    _advice(given, field)
    _default(given, field, is_checkable=len(given.problems) == known)
    # A model finds a field by its id sooner than by its position.
    given.problems[known:] = [
        problem._replace(message=f"{problem.message} (field '{field.id:.100}')") if field.id else problem
        for problem in given.problems[known:]
    ]
    return field


def _sort_keys(given: Parameters, field: Field) -> None:
    """Leave only the keys of this field's type to be read, and refuse the others as attune does."""
    own = (*_COMMON, *_KEYS.get(field.type, ()))
    for key in [key for key in given.given if key not in own]:
        value = given.given.pop(key)
        is_nudge = key == "recommended" and field.type in ("confirm", "ranking")
        is_harmless = not field.type or answers.is_blank(value) or (key in _TOLERATED and not is_nudge)
        if key not in _ALL_KEYS or not is_harmless:
            given.report(key, f"A {field.type or 'field'} has no such key. Its keys are: {', '.join(own)}.")


def _options(given: Parameters, field: Field) -> None:
    field.options = given.labels("options")
    given.word("list_style", ("ordered", "unordered"), "")
    if field.type == "boolean":
        field.options = ["Yes", "No"]
    elif field.type == "confirm":
        field.options = field.options or ["Approve", "Abort"]
        if len(field.options) != 2:
            given.report("options", "Give exactly two, or leave this out for Approve and Abort.")
    elif field.type != "progress":
        _at_least(given, "options", field.options, 2 if field.type == "ranking" else 1)


def _at_least(given: Parameters, name: str, found: list[Any], least: int) -> None:
    if len(found) < least and given.is_sound(name):
        given.report(name, f"Required: a list of {least} or more.")


def _items(given: Parameters, name: str, *keys: str) -> list[dict[str, str]]:
    items = []
    for item in given.objects(name):
        item.refuse_unknown(("label", *keys))
        label = item.text("label", needed="the text to show")
        items.append({"label": label} | {key: text for key in keys if (text := item.text(key))})
    _at_least(given, name, items, 1)
    return items


def _text(given: Parameters, field: Field) -> None:
    field.max_length = given.count("max_length")
    given.word("path_kind", ("file", "directory", "either"), "")
    field.path_options = given.labels("path_options")


def _number(given: Parameters, field: Field) -> None:
    field.minimum, field.maximum = given.number("minimum"), given.number("maximum")
    if field.minimum is not None and field.maximum is not None and field.minimum > field.maximum:
        given.report("minimum", "This is more than the maximum, so no answer could fit.")


def _deliberation(given: Parameters, field: Field) -> None:
    by_option = given.keyed("endorsements")
    field.endorsements = {option: by_option.labels(option) for option in by_option.given}
    if not field.endorsements and given.is_sound("endorsements"):
        given.report("endorsements", 'Required: who backs each option, such as {"Postgres": ["Ada"]}.')


def _progress(given: Parameters, field: Field) -> None:
    field.items = _items(given, "progress_items", "status", "detail")
    is_report = given.word("progress_style", ("report",), "") == "report"
    for index, item in enumerate(field.items):
        if "status" not in item or not (is_report or item["status"] in _STATUSES):
            wanted = "Required: any short tag" if is_report else f"Use one of: {', '.join(_STATUSES)}"
            given.report(f"progress_items[{index}].status", f"{wanted}.")
    blocked = [item["label"] for item in field.items if item.get("status") == "blocked"]
    if is_report:
        _among(given, "options", field.options, [item["label"] for item in field.items], "item labels")
    elif set(field.options) != set(blocked):
        given.report("options", f"Must be the labels of the blocked items: [{quoted(blocked)}].")
    elif not blocked and "required" in given and field.required:
        given.report("required", "With nothing blocked there is nothing to pick. Set this to false.")
    field.required = field.required and not field.is_display


def _confirm(given: Parameters, field: Field) -> None:
    field.items = _items(given, "consequences", "severity", "detail")


def _ranking(given: Parameters, field: Field) -> None:
    field.top_n = given.count("top_n")
    if field.options and field.ranks > len(field.options):
        given.report("top_n", f"There are only {len(field.options)} options to rank.")
    field.suggested = given.labels("suggested")
    _among(given, "suggested", field.suggested, field.options)
    if field.suggested and len(field.suggested) != field.ranks and given.is_sound("top_n"):
        given.report("suggested", f"Give an order of exactly {field.ranks} options.")


def _board(given: Parameters, field: Field) -> None:
    if field.type == "triage":
        name, field.options = "triage_items", given.labels("dispositions")
        field.items = _items(given, name, "id", "detail", "tag")
        _at_least(given, "dispositions", field.options, 2)
    else:
        name, field.options = "assumptions", ["accept", "edit", "reject"]
        field.items = _items(given, name, "id", "detail", "source")
    given.distinct(name, [item.get("id") or item["label"] for item in field.items], "key (id, else label)")
    field.suggested = given.mapping("suggested")
    _among(given, "suggested", list(field.suggested), list(field.rows), "item keys")
    rulings = field.options if field.type == "triage" else ["accept"]
    _among(given, "suggested", list(field.suggested.values()), rulings, "rulings that may be suggested")


_READERS: dict[str, Callable[[Parameters, Field], None]] = {
    **dict.fromkeys(TEXTS, _text),
    "number": _number,
    "deliberation": _deliberation,
    "progress": _progress,
    "confirm": _confirm,
    "ranking": _ranking,
    "triage": _board,
    "assumption_review": _board,
}


def _advice(given: Parameters, field: Field) -> None:
    field.rationale = given.text("rationale")
    field.recommended = given.text("recommended")
    field.user_position = given.text("user_position")
    notes = given.keyed("option_notes")
    field.option_notes = {option: notes.text(option) for option in notes.given}
    for name in ("recommended", "user_position", "option_notes", "endorsements"):
        if (named := getattr(field, name)) and given.is_sound("options"):
            _among(given, name, [named] if isinstance(named, str) else list(named), field.options)


def _among(
    given: Parameters, name: str, values: list[Any], allowed: list[str], what: str = "options"
) -> None:
    known = set(allowed)
    if strays := [value for value in values if not isinstance(value, str) or value not in known]:
        given.report(name, f"{quoted(strays)} is not among the {what}: {quoted(allowed) or 'none'}.")


def _default(given: Parameters, field: Field, *, is_checkable: bool) -> None:
    if answers.is_blank(given.given.get("default")):
        if field.inferred_from:
            given.report("inferred_from", "This explains a default, so the field needs a 'default'.")
    elif field.type in ("confirm", "ranking", "assumption_review"):
        given.report("default", f"A {field.type} takes no default: the person must decide it.")
    elif is_checkable:
        field.default = given.given["default"]
        if fault := answers.fault(field, field.default):
            given.report("default", f"Must be a valid answer. {fault}")
