"""A question as one person sees it."""

from dataclasses import dataclass
from functools import cached_property

from django.template.loader import render_to_string
from django.utils import timezone

from elicit_app.core import payloads, presence, queries
from elicit_app.core.caller import Caller
from elicit_app.dialects import comments
from elicit_app.models import Elicitation, Message, Participant, Profile
from elicit_app.protocol import Action, JSONObject
from elicit_app.schema import short_replies, summary
from elicit_app.schema.compile import compile_form
from elicit_app.schema.fields import Field

_MAX_BUTTONS = 9


@dataclass
class Viewer:
    person: Caller

    @cached_property
    def keyboard_mode(self) -> bool:
        return Profile.objects.filter(user=self.person.user_id, keyboard_mode=True).exists()


@dataclass
class Card:
    question: Elicitation
    viewer: Viewer
    in_inbox: bool = False

    def render(self) -> str:
        return render_to_string("elicit/cards/card.html", {"card": self})

    @cached_property
    def form(self) -> Field:
        return compile_form(self.question.schema or {})

    @property
    def two_step(self) -> bool:
        return short_replies.is_two_step(self.form, danger=self.question.danger)

    @property
    def comment_fate(self) -> str:
        return comments.fate(self.question.dialect, self.question.metadata, self.question.schema)

    @property
    def has_handoff(self) -> bool:
        return any("prefill" in option.hints for field in self.form.children for option in field.options)

    @property
    def evidence(self) -> JSONObject:
        """The hints that fold away on a closed card. Its command stays in sight."""
        return {key: value for key, value in self.form.hints.items() if key != "command"}

    @cached_property
    def subject(self) -> Field | None:
        """The field that digits and short replies fill, if the question is that simple."""
        return None if self.question.url else short_replies.subject(self.form)

    @property
    def short_replies(self) -> str:
        """What the composer offers for this question; empty if it takes no short reply."""
        if not self.subject or not self.can_answer:
            return ""
        if self.two_step:
            says_no = self.subject.kind == "boolean" or self.subject.options
            return "" if says_no else "n"
        count = len(self.subject.options)
        if not count:
            return "y n"
        numbers = "1,2" if self.subject.kind == "multi" and count > 1 else f"1–{count}" if count > 1 else "1"
        if self.subject.is_numeric:
            numbers = " ".join(option.label for option in self.subject.options[:3] if option.label.isdigit())
        return (
            f"y {numbers} n" if any(option.recommended for option in self.subject.options) else f"{numbers} n"
        )

    @property
    def is_one_pick(self) -> bool:
        """Whether picking one option can be the whole answer."""
        return bool(self.subject and self.subject.kind == "choice" and not self.two_step)

    @property
    def is_compact(self) -> bool:
        """Whether to draw its options as buttons that answer at once."""
        if not (self.subject and self.is_one_pick and len(self.form.children) == 1):
            return False
        options = self.subject.options
        is_plain = not any(o.field or o.hints.keys() & {"prefill", "preview"} for o in options)
        wanted = self.form.hints.get("compact") or self.viewer.keyboard_mode
        return bool(is_plain and len(options) <= _MAX_BUTTONS and wanted)

    @cached_property
    def participants(self) -> list[Participant]:
        is_shared = self.question.has_assignees or self.question.quorum > 1
        return list(self.question.participants.select_related("user").order_by("id")) if is_shared else []

    @property
    def assignees(self) -> list[str]:
        return [participant.user.username for participant in self.participants if participant.assigned]

    @property
    def votes(self) -> list[Participant]:
        return [participant for participant in self.participants if participant.vote]

    @cached_property
    def approvals(self) -> int:
        if self.question.is_pending:
            return queries.standing_votes(self.question).filter(vote=Action.ACCEPT).count()
        return sum(participant.vote == Action.ACCEPT for participant in self.participants)

    @property
    def has_voted(self) -> bool:
        return any(participant.user_id == self.viewer.person.user_id for participant in self.votes)

    @property
    def can_answer(self) -> bool:
        return not self.question.has_assignees or self.viewer.person.name in self.assignees

    @property
    def is_mine(self) -> bool:
        return self.question.responded_by_id == self.viewer.person.user_id

    @property
    def seconds_left(self) -> float | None:
        """Counted here, since the clock of the person's device may be wrong."""
        deadline = self.question.expires_at
        return round((deadline - timezone.now()).total_seconds(), 2) if deadline else None

    @cached_property
    def agent(self) -> presence.State:
        return presence.of(self.question)

    @cached_property
    def thread(self) -> list[Message]:
        return payloads.thread(self.question)

    @property
    def has_said_back(self) -> bool:
        key = self.viewer.person.scoped(back_key(self.question))
        return any(message.idempotency_key == key for message in self.thread)

    @cached_property
    def lines(self) -> list[summary.Line]:
        return [] if self.question.content is None else summary.summarize(self.form, self.question.content)

    @property
    def offered(self) -> list[tuple[Field, list[int]]]:
        """Each top-level field, with the indexes of the options that were picked in it."""
        picked = summary.picked_options(self.form, self.question.content or {})
        fields = self.form.children if self.form.kind == "group" else [self.form]
        return [
            (field, [o.index for o in field.options if any(o is one for one in picked)]) for field in fields
        ]


def back_key(question: Elicitation) -> str:
    """The idempotency key of a person's "I'm back", so that it is said once."""
    return f"back:{question.id}"
