"""A form's fields as a dialog's inputs, and what those hold as a browser would post it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from elicit_app.cards import invisible
from elicit_app.cards.card import Card
from elicit_app.cards.parts import Choice, Input
from elicit_app.integrations import wording
from elicit_app.integrations.messengers import body
from elicit_app.integrations.messengers.offer import is_typed
from elicit_app.integrations.slack import blocks
from elicit_app.protocol import JSONObject
from elicit_app.schema.controls import text_of
from elicit_app.schema.fields import Field

# A dialog has at most 100 blocks, and an input can take two.
_MOST_INPUTS = 45
_MOST_OPTIONS = 100
_MOST_UNFOLDED = 10
_LONGEST_TEXT = 3000
# Slack allows 75 for an option, and its marker needs room.
_LONGEST_LABEL = 68
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_ACTION = "value"


def all_fit(card: Card) -> bool:
    form = card.form
    is_flat = form.kind == "group" and not form.is_live and all(map(_fits, card.inputs))
    return is_flat and 0 < len(boxes(card)) <= _MOST_INPUTS


def boxes(card: Card) -> list[Input]:
    """All that can be filled in."""
    return [box for one in card.inputs if one.control.kind != "const" for box in (one, *opened_by(one))]


def opened_by(field: Input) -> list[Input]:
    return [inner for choice in _offered(field) for inner in choice.opens]


def draw(field: Input, markers: body.Markers) -> Iterator[JSONObject]:
    if not _speaks_for_itself(field):
        yield blocks.rich("\n".join(body.lines(field, markers)))
    if field.control.kind == "const":
        return
    hint = ", ".join(mark for mark in field.marks if mark != "optional")
    element = _element(field, markers[field.control.name])
    yield box(field.control.name, field.label, element, hint=hint, optional=not _is_required(field.control))
    for choice in _offered(field):
        for inner in choice.opens:
            hint = f"Only with “{blocks.label(choice.label, _LONGEST_LABEL)}”"
            yield box(inner.control.name, inner.label, _typed(inner.control), hint=hint)


def box(name: str, label: str, element: JSONObject, *, hint: str = "", optional: bool = True) -> JSONObject:
    return {
        "type": "input",
        "block_id": name,
        "label": blocks.plain(blocks.label(label, _LONGEST_LABEL)),
        "element": {**element, "action_id": _ACTION},
        "optional": optional,
        **({"hint": blocks.plain(hint)} if hint else {}),
    }


def checkbox(label: str, *, is_ticked: bool = False) -> JSONObject:
    options = [{"text": blocks.plain(label), "value": "on"}]
    return {"type": "checkboxes", "options": options, **({"initial_options": options} if is_ticked else {})}


def held(state: JSONObject) -> dict[str, list[str]]:
    """What each input holds, by its name. Options are in the order in which they were picked."""
    return {name: _held(actions[_ACTION]) for name, actions in state["values"].items()}


def _held(element: JSONObject) -> list[str]:
    if picked := element.get("selected_option"):
        return [picked["value"]]
    if typed := element.get("value") or element.get("selected_date"):
        return [typed]
    return [option["value"] for option in element.get("selected_options") or ()]


def _fits(field: Input) -> bool:
    if field.control.kind in ("const", "boolean"):
        return True
    if field.control.kind not in ("choice", "multi"):
        return _can_be_typed(field)
    offered = _offered(field)
    hides_a_default = sum(one.is_default for one in offered) < sum(one.is_default for one in field.choices)
    return 0 < len(offered) <= _MOST_OPTIONS and not hides_a_default


def _offered(field: Input) -> list[Choice]:
    """Not one that lets the person choose how a session starts, or that opens more than a box to type in."""
    return [
        one for one in field.choices if one.action != "new_session" and all(map(_can_be_typed, one.opens))
    ]


def _can_be_typed(field: Input) -> bool:
    """Its default must come back from Slack exactly as it went."""
    if not is_typed(field.control):
        return False
    text = text_of(field.control)
    if wording.length(text) > _LONGEST_TEXT or text != text.strip():
        return False
    if blocks.emoji_code_in(text) or blocks.ESCAPE.search(text):
        return False
    has_emoji = any(unicodedata.category(character) == "So" for character in text)
    return not has_emoji and invisible.in_code(text, invisible.bracketed) == text


def _is_required(field: Field) -> bool:
    """Slack refuses a blank in these itself. A required list may be empty."""
    return field.needs_input and field.kind != "multi" and field.initial != ""


def _speaks_for_itself(field: Input) -> bool:
    """Whether its input shows all that the card says of it."""
    choices = field.choices
    says_more = field.parts or field.badges or any(one.parts or one.badges or one.opens for one in choices)
    labels = [field.label, *(one.label for one in choices)]
    is_whole = all(blocks.label(label, _LONGEST_LABEL) == label for label in labels)
    return is_whole and not says_more and field.control.kind != "const"


def _element(field: Input, markers: Sequence[str]) -> JSONObject:
    control = field.control
    if control.kind == "boolean":
        return checkbox("Yes", is_ticked=control.initial is True)
    if not field.choices:
        return _typed(control)
    marker_of = {choice.index: marker for choice, marker in zip(field.choices, markers, strict=True)}
    offered = _offered(field)
    options = [_option(choice, marker_of[choice.index]) for choice in offered]
    picked = [option for option, choice in zip(options, offered, strict=True) if choice.is_default]
    is_short = len(options) <= _MOST_UNFOLDED
    if control.kind == "multi":
        kind, initial = "checkboxes" if is_short else "multi_static_select", {"initial_options": picked}
        return {"type": kind, "options": options, **(initial if picked else {})}
    # A radio button cannot be cleared.
    kind = "radio_buttons" if is_short and not control.is_clearable else "static_select"
    return {"type": kind, "options": options, **({"initial_option": picked[0]} if picked else {})}


def _option(choice: Choice, marker: str) -> JSONObject:
    short = blocks.label(choice.label, _LONGEST_LABEL)
    # Labels that are cut short could look alike.
    text = short if short == choice.label else f"{marker} {short}"
    return {"text": blocks.plain(text), "value": str(choice.index)}


def _typed(field: Field) -> JSONObject:
    """A number is text too: Slack's own box for numbers would respell it."""
    text = text_of(field)
    if field.format == "date" and (not text or _DATE.fullmatch(text)):
        return {"type": "datepicker", **({"initial_date": text} if text else {})}
    is_long = "\n" in text or field.hints.get("widget") == "textarea"
    return {"type": "plain_text_input", "multiline": is_long, **({"initial_value": text} if text else {})}
