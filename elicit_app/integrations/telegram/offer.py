"""What a question can be in Telegram. It takes answers there only if all of it can be shown."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from string import ascii_letters
from typing import Literal

from elicit_app.core import policy
from elicit_app.integrations import wording
from elicit_app.integrations.telegram import api, markup
from elicit_app.models import Elicitation
from elicit_app.protocol import JSONObject
from elicit_app.schema import short_replies
from elicit_app.schema.compile import compile_form
from elicit_app.schema.controls import text_of, untouched
from elicit_app.schema.decode import read_answer
from elicit_app.schema.fields import BLANK, Field, Option
from elicit_app.schema.options import value_label

Kind = Literal["confirm", "boolean", "choice", "multi", "typed", "link"]

# The rest is kept for the heading, the outcome and the link.
_MAX_BODY = api.MAX_TEXT - 900
# Telegram drops formatting past 100 entities.
_MAX_TAGS = 90
_MAX_OPTIONS = 40
MAX_LABEL = 30
# A time needs the zone that only a browser knows, and a secret should not sit in a chat history.
_PAGE_FORMATS = ("date-time", "time", "password")


class Offer:
    def __init__(self, question: Elicitation) -> None:
        self.question = question
        self.form = compile_form(question.schema or {})
        self.is_command = "command" in self.form.hints
        self.two_step = policy.takes_two_steps(question)
        self.field = self._subject()

    @cached_property
    def kind(self) -> Kind:
        if self.field is None or not self._body:
            return "link"
        if self.field is self.form:
            return "confirm"
        if self.field.kind in ("boolean", "choice", "multi"):
            return self.field.kind
        return "typed"

    @property
    def body(self) -> str:
        # A part of a command could pass for all of it, so a summary has none.
        return self._body or markup.line(self.question.message, 500)

    @cached_property
    def labels(self) -> dict[int, str]:
        """What can be picked with a button, by its place in the list."""
        if self.kind == "boolean":
            return {0: "Yes", 1: "No"}
        options = self.field.options if self.field and self.kind != "link" else []
        return {place: option.label for place, option in enumerate(options) if _is_plain(option)}

    @property
    def first_picks(self) -> list[int]:
        is_multi = self.field and self.kind == "multi"
        return [
            place for place in self.labels if is_multi and self.field and self.field.options[place].picked
        ]

    @property
    def own_words(self) -> Option | None:
        """The option for typing something else, if a reply can fill it."""
        options = self.field.options if self.field and self.kind == "choice" and not self.two_step else []
        typed = [
            option for option in options if option.field and _is_typed(option.field) and not option.hints
        ]
        return typed[0] if len(typed) == 1 else None

    def marker(self, place: int) -> str:
        """What an option is listed under. Where labels are numbers, a position would be taken for one."""
        if not (self.field and self.field.is_numeric):
            return f"{place + 1}."
        label = self.field.options[place].label
        return "•" if wording.line(label, MAX_LABEL) == label else f"({ascii_letters[place]})"

    def picked(self, places: Sequence[int]) -> JSONObject:
        assert self.field
        if self.kind == "boolean":
            return self._read({self.field.name: ["on"] if 0 in places else []})
        indexes = [str(self.field.options[place].index) for place in places]
        return self._read({self.field.name: indexes} if self.labels else {})

    def typed(self, text: str) -> JSONObject:
        assert self.field
        if (option := self.own_words) and option.field:
            return self._read({self.field.name: [str(option.index)], option.field.name: [text]})
        return self._read({self.field.name: [text]})

    def _read(self, posted: dict[str, list[str]]) -> JSONObject:
        return read_answer(self.question.schema, self.form, untouched(self.form) | posted)

    def _subject(self) -> Field | None:
        if self.question.url or self.form.kind != "group":
            return None
        field = short_replies.subject(self.form)
        if field is None and len(self.form.inputs) == 1 and not self.two_step:
            field = self.form.inputs[0] if _is_typed(self.form.inputs[0]) else None
        if field is None or len(field.options) > _MAX_OPTIONS:
            return None
        if field.options and not any(map(_is_plain, field.options)):
            return None
        # Notes are left out here, so one with a default would be sent unseen.
        others = [child for child in self.form.children if child is not field and child.kind != "const"]
        has_unseen = any(child.initial not in (BLANK, "", None) or child.kind != "text" for child in others)
        return None if has_unseen or any(o.picked and not _is_plain(o) for o in field.options) else field

    @cached_property
    def _body(self) -> str:
        """Empty if it does not fit in one message."""
        if self.field is None or len(self.question.message) > 4 * _MAX_BODY:
            return ""
        style = self.question.text_format
        parts = [
            markup.rich(self.form.hints.get("context", ""), style),
            markup.rich(self.question.message, style),
        ]
        parts += self._about(self.form)
        for child in self.form.children:
            if child is self.field or child.kind == "const":
                parts.append("\n".join(filter(None, self._describe(child))))
        body = "\n\n".join(filter(None, parts))
        return body if fits(body) else ""

    def _describe(self, field: Field) -> Iterator[str]:
        value = field.schema.get("const")
        if value is not None:
            yield markup.prose(f"{field.label}: {value_label(value)}")
        elif field.label not in ("Answer", self.question.message):
            yield f"<b>{markup.prose(field.label)}</b>"
        yield markup.rich(field.hints.get("context", ""), self.question.text_format)
        yield from self._about(field)
        if _is_typed(field) and text_of(field):
            yield f"Default:\n{markup.block(text_of(field))}"
        for place, option in enumerate(field.options):
            yield from _option(self.marker(place), option)
        if rationale := field.hints.get("rationale"):
            yield f"<i>Why:</i> {markup.prose(rationale)}"

    def _about(self, field: Field) -> Iterator[str]:
        hints = field.hints
        if field.description != self.question.message:
            yield markup.prose(field.description)
        yield from (markup.block(hints[key]) for key in ("command", "diff") if key in hints)
        for key, grade in (("progress", "status"), ("consequences", "severity")):
            rows = [(one.get(grade), one["label"], one.get("detail")) for one in hints.get(key, ())]
            yield "\n".join(markup.prose("• " + " · ".join(filter(None, row))) for row in rows)


def fits(body: str) -> bool:
    return markup.length(body) <= _MAX_BODY and body.count("</") <= _MAX_TAGS


def _option(marker: str, option: Option) -> Iterator[str]:
    marks = {
        "recommended": option.recommended,
        "default": option.picked,
        "your position": option.is_position,
        "ends the agent's turn": option.hints.get("action") == "end_turn",
        "no button here": not _is_plain(option),
    }
    said = ", ".join(mark for mark, applies in marks.items() if applies)
    yield f"{marker} {markup.prose(option.label)}" + (f" <i>({said})</i>" if said else "")
    backers = ", ".join(option.hints.get("endorsed_by", ()))
    for detail in filter(
        None, (option.description, option.hints.get("tradeoff"), backers and f"For: {backers}")
    ):
        yield f"    {markup.prose(detail)}"
    if "preview" in option.hints:
        yield markup.block(option.hints["preview"])


def _is_plain(option: Option) -> bool:
    return not option.field and option.hints.get("action") != "new_session"


def _is_typed(field: Field) -> bool:
    return field.kind in ("text", "number") and field.format not in _PAGE_FORMATS
