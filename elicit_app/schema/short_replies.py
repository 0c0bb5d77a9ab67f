"""Short replies (`y`, `go`, `n`, `2`, `1,3`), read the same way on every surface."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from elicit_app.protocol import Action, JSONObject
from elicit_app.protocol.errors import Invalid
from elicit_app.schema import labels, work
from elicit_app.schema.controls import untouched
from elicit_app.schema.decode import read_answer
from elicit_app.schema.fields import Field, Option, is_number
from elicit_app.schema.typed.numbers import plain_digits

_YES = ("y", "yes", "go", "ok")
_NO = ("n", "no")
_NUMBERS = re.compile(r"#?\d{1,4}([\s,،]+#?\d{1,4})*")
# How many options a hint or a refusal names.
_FEW = 3


class Reply(NamedTuple):
    action: Action
    content: JSONObject | None = None


class NoSuchOption(Invalid):
    """A number that no option has."""


class Ambiguous(Invalid):
    """A reply that could mean two things."""


def looks_short(text: str) -> bool:
    """Whether `text` would be a short reply to some question."""
    word = _word(text)
    return word in _YES + _NO or bool(_NUMBERS.fullmatch(word)) or is_number(plain_digits(word))


def subject(form: Field) -> Field | None:
    """The one field that a short reply fills: `form` itself if it has none, `None` if it has several."""
    if form.kind != "group" or form.is_live:
        return None
    if not form.inputs:
        return form
    first, *rest = form.inputs
    is_pick = first.kind in ("choice", "multi", "boolean")
    return first if is_pick and all(field.kind == "text" and not field.required for field in rest) else None


@work.on_an_answer()
def read(schema: JSONObject, form: Field, text: str, *, two_step: bool, message: str = "") -> Reply | None:
    """`None` if `text` is an ordinary message. Raises `Invalid` for a short reply that cannot be used.

    `message` is the question in words, which can show that a yes is not meant for the recommended option.
    """
    word = _word(text)
    field = subject(form)
    if field is None:
        return None
    if word in _NO and field.kind != "boolean" and not _by_no(field, word, two_step):
        return Reply(Action.DECLINE)
    if word not in _YES + _NO and not _typed_numbers(field, word):
        return None
    if two_step:
        raise _refuse("A short reply cannot pass this question. It takes two deliberate steps.")
    proposed = labels.proposals(message) + labels.proposals(field.label)
    posted = untouched(form)
    if field.kind == "boolean":
        _require_positive(field, word, proposed)
        if word in _NO:
            _require_asked(field, word, labels.proposals(message))
        posted[field.name] = ["on"] if word in _YES else []
    elif field.options:
        picks = _picks(field, word, proposed)
        if unfinished := next(filter(_needs_more, picks), None):
            raise _refuse(f"“{unfinished.label}” needs more from you. Pick it on the form.")
        posted[field.name] = [str(option.index) for option in picks]
    return Reply(Action.ACCEPT, read_answer(schema, form, posted))


@work.on_an_answer(instead=lambda *_, **__: [])
def keys(schema: JSONObject, form: Field, *, two_step: bool, message: str = "") -> list[str]:
    """The replies to offer for a question, such as `y`, numbers and `n`. `read` takes each of them."""

    def first_taken(*texts: str) -> list[str]:
        for text in texts:
            try:
                if read(schema, form, text, two_step=two_step, message=message):
                    return [text]
            except Invalid:
                continue
        return []

    field = subject(form)
    if field is None:
        return []
    typed = [] if two_step else [key for option, key in _number_keys(field) if not _needs_more(option)]
    if field.kind == "multi":
        count = max(2, int(field.schema.get("minItems", 0)))
        numbers = first_taken(",".join(typed[:count]), *typed[:1]) if count <= _FEW else []
    else:
        numbers = (typed if field.is_numeric else _as_ranges(typed))[:_FEW]
    return [*first_taken("y", "go"), *numbers, *first_taken("n")]


def by_number(field: Field, text: str) -> list[Option] | None:
    """The options that `2`, `#2` or `1,3` names: by position, or by label where labels are numbers.

    `None` if `text` is not numbers. Raises `Invalid` for numbers that cannot be used.
    """
    if not (typed := _typed_numbers(field, text)):
        return None
    # Positions are shown in ASCII, so other digits that spell a label mean that label.
    spelled = {option.label.strip() for option in field.options if not option.label.isascii()}
    find = _place_by_label if field.is_numeric or spelled.issuperset(typed) else _place_by_position
    work.spend(len(set(typed)) * len(field.options) * 0.5)
    places = dict.fromkeys(find(field, number) for number in dict.fromkeys(typed))
    if field.kind == "choice" and len(places) > 1:
        raise _refuse("This question takes only one option.")
    return [field.options[place] for place in places]


def _word(text: str) -> str:
    return text.strip().lower().rstrip(".!")


def _picks(field: Field, word: str, proposed: list[str]) -> list[Option]:
    if word in _YES:
        return _by_yes(field, word, proposed)
    return _by_no(field, word, two_step=False) if word in _NO else by_number(field, word) or []


def _by_yes(field: Field, word: str, proposed: list[str]) -> list[Option]:
    """The option that says yes, or that has this word for a name, or else the recommended ones."""
    yes, _ = labels.yes_and_no(field.options)
    named = [option for option in field.options if labels.is_just(option.label, word)]
    recommended = [option for option in field.options if option.recommended]
    if yes and word in ("y", "yes"):
        agreed = [option for option in yes if option.recommended]
        meant = (agreed + _just(yes, "yes")) or yes
        meant = _unique(meant + named)
    elif yes or named:
        # "go" and "ok" agree with advice as readily as they say yes.
        meant = _unique(named + (recommended or yes))
    else:
        return _recommended(field, word, recommended, proposed)
    if len(meant) > 1 or (meant[0].recommended and len(recommended) > 1):
        raise _ambiguous(field, word, _unique(meant + recommended) if len(meant) == 1 else meant)
    if meant[0] not in yes + named:
        raise _ambiguous(field, word, meant + yes)
    return meant


def _recommended(field: Field, word: str, recommended: list[Option], proposed: list[str]) -> list[Option]:
    if not recommended:
        raise _refuse("Nothing is recommended here. Reply with an option's number.")
    if refusal := next(filter(labels.is_refusal, recommended), None):
        cause = f"“{word}” could mean going ahead, but the recommended option is “{refusal.label}”."
        raise Ambiguous.field("", f"{cause} {_how_to_pick(field, field.options)}")
    others = [option for option in field.options if not option.recommended]
    ticked = [option for option in field.options if option.picked]
    if ticked and ticked != recommended:
        cause = f"“{word}” could mean what is ticked or what is recommended."
        raise Ambiguous.field("", f"{cause} {_how_to_pick(field, _unique(recommended + ticked))}")
    work.spend(len(field.options) * len(proposed) * 5)
    closest = max(labels.echo(option.label, proposed) for option in recommended)
    if asked_about := [option for option in others if labels.echo(option.label, proposed) > closest]:
        raise _ambiguous(field, word, [recommended[0], *asked_about])
    for sentence in proposed:
        closest = max(labels.mention(option.label, sentence) for option in recommended)
        if asked_about := [option for option in others if labels.mention(option.label, sentence) > closest]:
            raise _ambiguous(field, word, [recommended[0], *asked_about])
    if word != "go" and any(labels.is_foreign(option.label) for option in field.options):
        cause = f"Elicit cannot tell whether “{recommended[0].label}” means yes."
        raise Ambiguous.field("", f"{cause} Reply go for what is recommended, or with an option's number.")
    return recommended


def _by_no(field: Field, word: str, two_step: bool) -> list[Option]:
    """The option that says no. Without one, the word declines."""
    _, no = labels.yes_and_no(field.options)
    if two_step:
        return no
    meant = _just(no, "no") or no
    if len(meant) > 1:
        raise _ambiguous(field, word, meant)
    near = [one for one in field.options if labels.is_negated(one.label) or labels.is_just(one.label, word)]
    if near and not meant:
        cause = f"“{word}” could mean “{near[0].label}” or declining the question."
        raise Ambiguous.field("", f"{cause} {_how_to_pick(field, near)} To decline, use Decline.")
    return meant


def _require_positive(field: Field, word: str, proposed: list[str]) -> None:
    """Under "Deploy?", a no would leave "Skip the deploy" unticked, and so deploy."""
    is_asked = labels.echo(field.label, proposed) and not labels.is_negated(field.label)
    if labels.holds_back(field.label) and not is_asked:
        cause = f"“{field.label}” is a negative, so “{word}” could mean either answer."
        raise Ambiguous.field("", f"{cause} Answer on the question itself.")


def _require_asked(field: Field, word: str, asked: list[str]) -> None:
    """Under "Drop the table?", a no would leave "Dry run" unticked, and so drop it."""
    if (
        asked
        and not labels.is_verdict(field.label)
        and not any(labels.mention(field.label, one) for one in asked)
    ):
        cause = f"“{word}” could mean declining the question, or going ahead without “{field.label}”."
        raise Ambiguous.field("", f"{cause} Answer on the question itself.")


def _typed_numbers(field: Field, text: str) -> list[str]:
    plain = plain_digits(text)
    if (
        is_number(plain)
        and field.is_numeric
        and any(_plain_label(option) == plain for option in field.options)
    ):
        return [text]
    return re.findall(r"#?\d+", text) if field.options and _NUMBERS.fullmatch(text) else []


def _plain_label(option: Option) -> str:
    return plain_digits(option.label.strip())


def _place_by_label(field: Field, number: str) -> int:
    number = plain_digits(number)
    places = [place for place, option in enumerate(field.options) if _plain_label(option) == number]
    if not places:
        listed = ", ".join([one.label.strip() for one in field.options if is_number(one.label.strip())][:12])
        raise NoSuchOption.field("", f"The options are numbers here. Reply with one of them: {listed}.")
    if len(places) > 1:
        raise _refuse("Several options have that label. Pick one from the list.")
    return places[0]


def _place_by_position(field: Field, number: str) -> int:
    position = int(number.lstrip("#"))
    if not 1 <= position <= len(field.options):
        raise NoSuchOption.field("", f"The options are numbered from 1 to {len(field.options)}.")
    typed, there = f"#{position}" if "#" in number else str(position), field.options[position - 1]
    named = [(option, _plain_label(option)) for option in field.options]
    # The first test is only quicker.
    holders = [one for one, label in named if str(position) in label and typed in labels.numbers(label)]
    if holders and there not in holders:
        raise _ambiguous(field, typed, [there, *holders])
    return position - 1


def _number_keys(field: Field) -> list[tuple[Option, str]]:
    """Each option that a number can pick, with that number."""
    if field.is_numeric:
        counts = Counter(_plain_label(option) for option in field.options)
        named = [(option, _plain_label(option)) for option in field.options]
        return [(one, key) for one, key in named if is_number(key) and counts[key] == 1 and key == _word(key)]
    held = [labels.numbers(_plain_label(option)) for option in field.options]
    taken = set().union(*held)
    found = []
    for position, (option, own) in enumerate(zip(field.options, held, strict=True), 1):
        free = [key for key in (str(position), f"#{position}") if key in own or key not in taken]
        found += [(option, key) for key in free[:1]]
    return found


def _as_ranges(typed: list[str]) -> list[str]:
    """Numbers in a row become one range."""
    runs = groupby(enumerate(typed), lambda pair: int(pair[1]) - pair[0] if pair[1].isdigit() else pair[1])
    spans = [[key for _, key in run] for _, run in runs]
    return [f"{span[0]}–{span[-1]}" if len(span) > 1 else span[0] for span in spans]


def _needs_more(option: Option) -> bool:
    is_note_due = any(note.needs_input and not note.has_default for note in option.follow_ups)
    return bool(option.field) or is_note_due or option.hints.get("action") == "new_session"


def _just(options: list[Option], word: str) -> list[Option]:
    return [option for option in options if labels.is_just(option.label, word)]


def _unique(options: list[Option]) -> list[Option]:
    return list({option.index: option for option in options}.values())


def _how_to_pick(field: Field, options: Sequence[Option]) -> str:
    typed = {option.index: key for option, key in _number_keys(field)}
    few = options[:_FEW]
    if not all(option.index in typed for option in few):
        return "Pick one from the list."
    return f"Reply {' or '.join(f'{typed[option.index]} for “{option.label}”' for option in few)}."


def _ambiguous(field: Field, word: str, options: list[Option]) -> Invalid:
    return Ambiguous.field("", f"“{word}” could mean more than one option. {_how_to_pick(field, options)}")


def _refuse(message: str) -> Invalid:
    return Invalid.field("", message)
