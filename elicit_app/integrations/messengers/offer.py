"""Which answers a messenger can take for a card. It takes none unless all of the card can be shown."""

from collections.abc import Sequence
from functools import cached_property
from string import ascii_letters
from typing import Literal

from elicit_app.cards.parts import Afterwards, Input, Outcome
from elicit_app.core import payloads, plain_cards
from elicit_app.core.isolation import isolated
from elicit_app.integrations import wording
from elicit_app.integrations.messengers import body
from elicit_app.models import Elicitation
from elicit_app.protocol import JSONObject
from elicit_app.schema import short_replies
from elicit_app.schema.controls import untouched
from elicit_app.schema.decode import read_answer
from elicit_app.schema.fields import BLANK, Field
from elicit_app.schema.scalars import Habits

Kind = Literal["confirm", "boolean", "choice", "multi", "typed", "form", "link"]

_MAX_OPTIONS = 40
_MAX_LABEL = 30
_UNKNOWN_HABITS = Habits(zone=None, decimal_mark="")


class Offer:
    # Whether a button can open a dialog to type in.
    has_dialogs = False

    def __init__(self, question: Elicitation) -> None:
        self.question = question
        with isolated(question.id):
            self.card = payloads.card(question)
            # The one field that a button or a reply fills, or the form itself if it has none.
            self.field = self._subject()
            self._choices = next((one.choices for one in self.card.inputs if one.control is self.field), ())
            # All of the card up to its outcome, or `None` if it is to be read by its link.
            self.body = self._body()
            return
        self.card, self.field, self._choices, self.body = plain_cards.of(question), None, (), None

    @cached_property
    def kind(self) -> Kind:
        if self.field is None or self.body is None:
            return "link"
        if self.field is self.card.form:
            return "confirm"
        if self.field.kind in ("boolean", "choice", "multi"):
            return self.field.kind
        return "typed"

    @property
    def revision_shown(self) -> int:
        """A link shows nothing of the placeholder or the thread."""
        return 0 if self.kind == "link" else self.card.revision

    @cached_property
    def labels(self) -> dict[int, str]:
        """What can be picked with a button, by its place in the list."""
        if self.kind == "boolean":
            return {0: "Yes", 1: "No"}
        if self.kind in ("form", "link"):
            return {}
        return {place: one.label for place, one in enumerate(self._choices) if body.has_button(one)}

    @property
    def first_picks(self) -> list[int]:
        """Whether or not it fits now, since it may once its thread is shorter."""
        if not (self.field and self.field.kind == "multi"):
            return []
        return [place for place, one in enumerate(self._choices) if one.is_default]

    @property
    def takes_own_words(self) -> bool:
        """Whether a reply can fill an option for typing something else."""
        return False

    @property
    def form_adds_more(self) -> bool:
        """Whether a dialog can take what the buttons cannot."""
        return False

    def shorten(self, label: str) -> str:
        """As a button can bear it."""
        return wording.line(label, _MAX_LABEL)

    @cached_property
    def markers(self) -> body.Markers:
        return {one.control.name: self._markers_of(one) for one in self.card.inputs}

    def marker(self, place: int) -> str:
        """What an option of `field` is listed under."""
        assert self.field
        return self.markers[self.field.name][place] if self._choices else f"{place + 1}."

    def picked(self, places: Sequence[int]) -> JSONObject:
        assert self.field
        if self.kind == "boolean":
            return self.read({self.field.name: ["on"] if 0 in places else []})
        indexes = [str(self._choices[place].index) for place in places]
        return self.read({self.field.name: indexes} if self.labels else {})

    def read(self, posted: dict[str, list[str]]) -> JSONObject:
        form = self.card.form
        return read_answer(self.question.schema, form, untouched(form) | posted, _UNKNOWN_HABITS)

    def _body(self) -> str | None:
        if self.card.files or not self._can_answer():
            return None
        asked = [part for part in self.card.parts if not isinstance(part, Outcome | Afterwards)]
        return body.whole(asked, self.markers)

    def _markers_of(self, field: Input) -> list[str]:
        """Where labels are numbers, a position would be taken for one."""
        if not field.control.is_numeric:
            return [f"{place + 1}." for place in range(len(field.choices))]
        return [
            "•" if self.shorten(choice.label) == choice.label else f"({_letters(place)})"
            for place, choice in enumerate(field.choices)
        ]

    def _subject(self) -> Field | None:
        form = self.card.form
        if self.question.url or form.kind != "group" or form.is_live:
            return None
        field = self._lone_field(form)
        others = [child for child in form.children if child is not field and child.kind != "const"]
        return field if all(map(_is_blank_note, others)) else None

    def _lone_field(self, form: Field) -> Field | None:
        return short_replies.subject(form)

    def _can_answer(self) -> bool:
        return self._can_pick()

    def _can_pick(self) -> bool:
        """Whether buttons can stand for its options, and undo any that is picked at first."""
        if self.field is None:
            return False
        without_button = [one for one in self._choices if not body.has_button(one)]
        if self._choices and len(without_button) == len(self._choices):
            return False
        return len(self._choices) <= _MAX_OPTIONS and not any(one.is_default for one in without_button)


def _letters(place: int) -> str:
    rounds, letter = divmod(place, len(ascii_letters))
    return ascii_letters[letter] * (rounds + 1)


def _is_blank_note(field: Field) -> bool:
    """Such a field cannot be filled in here, and sends nothing if it is left alone."""
    return field.kind == "text" and field.initial in (BLANK, "", None)


def is_typed(field: Field) -> bool:
    """A time needs the zone that only a browser knows, and a secret should not sit in a chat history."""
    return field.kind in ("text", "number") and not (field.is_time or field.is_secret)
