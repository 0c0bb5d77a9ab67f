"""A card on one person's page: what they may do with it, and how its parts are laid out."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.forms.utils import flatatt
from django.template.loader import render_to_string
from django.utils import timezone

from elicit_app.cards import describing
from elicit_app.cards.card import Card
from elicit_app.cards.parts import Note
from elicit_app.chat import card_rules, editor, kept, lines, signals
from elicit_app.chat.closed_cards import ClosedView
from elicit_app.core import edits, inbox, payloads, plain_cards, policy, presence, queries
from elicit_app.core.caller import Caller
from elicit_app.core.isolation import isolated
from elicit_app.models import Elicitation, Profile
from elicit_app.models.prepared import prepared
from elicit_app.protocol import Status
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.schema import short_replies
from elicit_app.schema.fields import Field

_MAX_BUTTONS = 9


@dataclass
class Viewer:
    person: Caller

    @cached_property
    def keyboard_mode(self) -> bool:
        return bool(_uses_keyboard_mode(self.person.user_id))

    @cached_property
    def snoozes(self) -> dict[str, datetime]:
        """One query serves a whole page of cards."""
        return inbox.snoozes(self.person)


@prepared
def _uses_keyboard_mode(user_id: int | None) -> QuerySet[Any, Any]:
    return Profile.objects.filter(user=user_id, keyboard_mode=True).values_list("pk")


@dataclass
class CardView:
    question: Elicitation
    viewer: Viewer
    in_inbox: bool = False

    def render(self) -> str:
        with isolated(self.question.id):
            return self._draw() if self.question.is_pending else kept.html(self._closed_state(), self._draw)
        return render_to_string(
            "elicit/cards/broken.html", {"view": self, "card": plain_cards.of(self.question)}
        )

    def render_signals(self) -> str:
        """The lines that say whether the asker is there, or has collected the outcome."""
        with isolated(self.question.id):
            return render_to_string("elicit/cards/signals.html", {"view": self, "prefix": self.question.id})
        return ""

    def _draw(self) -> str:
        return render_to_string("elicit/cards/card.html", {"view": self, "card": self.card})

    def _closed_state(self) -> Hashable:
        """Who looks and where, and all that can still change on a closed card."""
        row = self.question
        people = row.participants.values_list("user__username") if row.is_shared else ()
        where = timezone.get_current_timezone(), self.in_inbox and row.chat.title
        names = row.agent.name, tuple(people)
        since_closing = (
            row.revision,
            self.receipt,
            repr(row.handoff),
            self.owed_prefill,
            row.answered_elsewhere_at,
            # Its groups can still change, and with them who may say that they are back.
            self.was_missed,
        )
        return self.viewer.person, where, row.id, row.closed_at, names, since_closing

    @cached_property
    def record(self) -> ElicitationRecord:
        return payloads.elicitation(self.question)

    @cached_property
    def card(self) -> Card:
        return describing.card(self.record)

    @property
    def classes(self) -> str:
        classes = {
            "card": True,
            "call": self.is_call,
            "folded": self.line,
            "danger": self.card.danger,
            "one-pick": self.is_one_pick,
        }
        return " ".join(name for name, applies in classes.items() if applies)

    @property
    def _is_plain_yes(self) -> bool:
        return policy.may_accept_in_bulk(self.question, has_files=bool(self.card.files))

    @property
    def data_attributes(self) -> str:
        """What the page's scripts need to know."""
        data = {
            "elicitation-id": self.card.id,
            "chat": self.question.chat_id,
            "status": self.card.status,
            "revision": self.card.revision,
            "gist": self.card.gist,
            "replies": self.short_replies,
            "subject": self.subject.name if self.subject else None,
            "two-step": self.card.two_step,
            "plain-yes": self.in_inbox and self.card.is_pending and self._is_plain_yes,
            "partial": bool(self.line and self.line.hidden),
            "voted": self.has_voted,
            "others": self.card.is_pending and not self.can_answer,
            "priority": self.question.priority,
            "mine": self.is_mine,
            "snoozed": self.snoozed_until and self.snoozed_until.isoformat(),
            "replaced-by": self.record.replaced_by,
            "text-answer": self.text_answer.name if self.text_answer else None,
            "failed-prefill": self.owed_prefill,
        }
        return flatatt({f"data-{name}": value for name, value in data.items()})

    @property
    def is_call(self) -> bool:
        return self.question.call is not None

    @cached_property
    def line(self) -> lines.Line | None:
        """The row that the inbox folds it to."""
        return lines.of(self.card) if self.in_inbox and self.is_call else None

    @property
    def is_editable(self) -> bool:
        return edits.is_editable(self.question)

    @property
    def boxes(self) -> list[editor.Box]:
        return editor.boxes(self.question)

    @cached_property
    def offer(self) -> card_rules.Offer | None:
        return card_rules.offer(self.question)

    @property
    def terms(self) -> list[tuple[str, str]]:
        return card_rules.terms(self.question)

    @property
    def made_rules(self) -> list[card_rules.Made]:
        return card_rules.made(self.question)

    @property
    def is_mine(self) -> bool:
        return self.question.responded_by_id == self.viewer.person.user_id

    @property
    def snoozed_until(self) -> datetime | None:
        return self.viewer.snoozes.get(self.question.id) if self.question.is_pending else None

    @cached_property
    def text_answer(self) -> Field | None:
        """The one box of free text that can be the whole answer, if the question is that simple."""
        form = self.card.form
        if not (self.question.is_pending and self.can_answer and form.kind == "group") or form.is_live:
            return None
        fields = form.inputs
        needed = [field for field in fields if field.required] or fields
        is_one_text = len(needed) == 1 and needed[0].kind == "text" and not needed[0].format
        return needed[0] if is_one_text and not needed[0].is_secret else None

    @property
    def owed_prefill(self) -> str | None:
        """The message of a session that did not start, until this person next writes in the chat."""
        handoff = self.question.handoff or {}
        if not self.is_mine or handoff.get("status") != "failed":
            return None
        has_written = queries.has_written_since_handoff(self.viewer.person, self.question)
        return None if has_written else handoff["prefill"]

    @cached_property
    def can_answer(self) -> bool:
        return policy.may_answer(self.question, self.viewer.person)

    @property
    def has_voted(self) -> bool:
        return any(vote.counts and vote.user == self.viewer.person.name for vote in self.record.votes)

    @cached_property
    def subject(self) -> Field | None:
        """The field that digits and short replies fill, if the question is that simple."""
        return None if self.question.url else short_replies.subject(self.card.form)

    @property
    def short_replies(self) -> str:
        """What the composer offers for this question; empty if it takes no short reply."""
        if not self.subject or not self.can_answer:
            return ""
        schema, card = self.question.schema, self.card
        keys = short_replies.keys(schema, card.form, two_step=card.two_step, message=self.question.message)
        return " ".join(keys)

    @property
    def is_one_pick(self) -> bool:
        """Whether picking one option can be the whole answer."""
        return bool(self.subject and self.subject.kind == "choice" and not self.card.two_step)

    @cached_property
    def is_compact(self) -> bool:
        """Whether to draw its options as buttons that answer at once."""
        if not (self.is_one_pick and len(self.card.form.children) == 1):
            return False
        choices = self.card.inputs[0].choices
        fits_buttons = len(choices) <= _MAX_BUTTONS and all(
            not choice.opens and all(isinstance(part, Note) for part in choice.parts) for choice in choices
        )
        return fits_buttons and bool(self.card.form.hints.get("compact") or self.viewer.keyboard_mode)

    @property
    def has_handoff(self) -> bool:
        return any(choice.action == "new_session" for one in self.card.inputs for choice in one.choices)

    @property
    def cancel_help(self) -> str:
        return (
            "Dismiss it for everyone, without deciding" if self.card.votes else "Dismiss it without deciding"
        )

    @property
    def hides_ask_back(self) -> bool:
        return self.can_answer and not self.card.thread

    @cached_property
    def agent(self) -> presence.State:
        return presence.of(self.question)

    @property
    def seconds_left(self) -> float | None:
        """Counted here, since the clock of the person's device may be wrong."""
        deadline = self.card.expires_at
        return round((deadline - timezone.now()).total_seconds(), 2) if deadline else None

    @cached_property
    def hearing(self) -> signals.Receipt:
        return signals.hearing(self.record, self.agent)

    @property
    def receipt(self) -> signals.Receipt | None:
        if not self.question.responded_by_id or self.question.answered_elsewhere_at:
            return None
        return signals.collection(self.agent)

    @property
    def was_missed(self) -> bool:
        return self.question.status == Status.EXPIRED and self.can_answer

    @cached_property
    def closed(self) -> ClosedView:
        return ClosedView(self.question, self.record, self.card, self.viewer.person, self.was_missed)
