"""Short replies (`y`, `go`, `n`, `2`, `1,3`), read the same way on every surface."""

import re
from typing import NamedTuple

from elicit_app.protocol import Action, JSONObject
from elicit_app.protocol.errors import Invalid
from elicit_app.schema.controls import untouched
from elicit_app.schema.decode import read_answer
from elicit_app.schema.fields import Field, Option, is_number

_YES = ("y", "yes", "go", "ok")
_NO = ("n", "no")
_NUMBERS = re.compile(r"[0-9]{1,4}([\s,]+[0-9]{1,4})*")


class Reply(NamedTuple):
    action: Action
    content: JSONObject | None = None


class NoSuchOption(Invalid):
    """A number that no option has."""


def subject(form: Field) -> Field | None:
    """The one field that a short reply fills: `form` itself if it has none, `None` if it has several."""
    if form.kind != "group":
        return None
    if not form.inputs:
        return form
    first, *rest = form.inputs
    is_pick = first.kind in ("choice", "multi", "boolean")
    return first if is_pick and all(field.kind == "text" and not field.required for field in rest) else None


def read(schema: JSONObject, form: Field, text: str, *, two_step: bool) -> Reply | None:
    """`None` if `text` is an ordinary message. Raises `Invalid` for a short reply that cannot be used."""
    word = text.strip().lower().rstrip(".!")
    field = subject(form)
    if field is None:
        return None
    picks = _by_word(field, word) if word in _YES + _NO else by_number(field, word)
    if picks is None:
        return None
    if word in _NO and not picks and field.kind != "boolean":
        return Reply(Action.DECLINE)
    if two_step:
        raise _refuse("A short reply cannot pass this question. It takes two deliberate steps.")
    if word in _YES and field.options and not picks:
        raise _refuse("Nothing is recommended here. Reply with an option's number.")
    for option in picks:
        if option.field or option.hints.get("action") == "new_session":
            raise _refuse(f"“{option.label}” needs more from you. Pick it on the form.")
    posted = untouched(form)
    if field.kind == "boolean":
        posted[field.name] = ["on"] if word in _YES else []
    elif picks:
        posted[field.name] = [str(option.index) for option in picks]
    return Reply(Action.ACCEPT, read_answer(schema, form, posted))


def by_number(field: Field, text: str) -> list[Option] | None:
    """The options that `2` or `1,3` names: by position, or by label where labels are numbers.

    `None` if `text` is not numbers. Raises `Invalid` for numbers that cannot be used.
    """
    labels = [option.label.strip() for option in field.options]
    if text in labels and is_number(text):
        typed = [text]
    elif labels and _NUMBERS.fullmatch(text):
        typed = re.findall("[0-9]+", text)
    else:
        return None
    if field.is_numeric:
        if not set(typed) <= set(labels):
            listed = ", ".join(labels[:12])
            raise NoSuchOption.field("", f"The options are numbers here. Reply with one of them: {listed}.")
        if any(labels.count(number) > 1 for number in typed):
            raise _refuse("Several options have that label. Pick one from the list.")
        places = [labels.index(number) for number in typed]
    else:
        places = [int(number) - 1 for number in typed]
        if not all(0 <= place < len(labels) for place in places):
            raise NoSuchOption.field("", f"The options are numbered from 1 to {len(labels)}.")
    if field.kind == "choice" and len(set(places)) > 1:
        raise _refuse("This question takes only one option.")
    return [field.options[place] for place in dict.fromkeys(places)]


def _by_word(field: Field, word: str) -> list[Option]:
    """`y` is the option that says yes, else the recommended one; `n` is the option that says no."""
    wanted = "yes" if word in _YES else "no"
    named = [
        option for option in field.options if re.match(rf"{wanted}\s*($|[,.!:—–(])", option.label.lower())
    ]
    if named or word in _NO:
        return named if len(named) == 1 else []
    return [option for option in field.options if option.recommended]


def _refuse(message: str) -> Invalid:
    return Invalid.field("", message)
