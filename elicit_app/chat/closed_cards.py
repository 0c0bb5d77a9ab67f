"""A closed card on one person's page: what stays in sight, what folds away, and what they can still do."""

from dataclasses import dataclass

from elicit_app.cards.card import Card
from elicit_app.cards.parts import Arguments, Attachments, Code, Part, Prose, ToolCall
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation
from elicit_app.protocol import JSONObject, Status
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.schema import answers
from elicit_app.schema.secrets import shown_schema


@dataclass
class ClosedView:
    question: Elicitation
    record: ElicitationRecord
    card: Card
    person: Caller
    # Whether it has expired, and was this person's to answer.
    was_missed: bool

    @property
    def in_sight(self) -> list[Part]:
        """What a closed card still shows of its question."""
        question = self.card.question
        # A tool's name alone would not tell one call from the next.
        is_bare = any(isinstance(part, ToolCall) and not (part.command or part.path) for part in question)
        return [
            part for part in question if _stays_in_sight(part) or (is_bare and isinstance(part, Arguments))
        ]

    @property
    def folded(self) -> list[Part]:
        in_sight = self.in_sight
        rest = [part for part in self.card.question if part not in in_sight]
        return [*rest, *self.card.inputs, *filter(None, [self.card.assignees, self.card.moves])]

    @property
    def content(self) -> JSONObject | None:
        if self.record.call:
            return None if self.question.answered_elsewhere_at else self.record.arguments
        content = self.record.content
        return content and answers.masked(self.card.form, content)

    @property
    def schema(self) -> JSONObject | None:
        schema = self.record.call.get("schema") if self.record.call else self.record.schema
        return schema and shown_schema(schema)

    @property
    def draft_label(self) -> str:
        # Only the browser that answered can tell for sure that an answer was this very draft.
        if self.question.responded_by_id == self.person.user_id and self.card.status is Status.ACCEPTED:
            return "Your draft, as you typed it in this browser"
        return "Your draft, which was not sent"

    @property
    def may_come_back(self) -> bool:
        if not self.was_missed:
            return False
        key = self.person.scoped(back_key(self.question))
        return not (self.record.thread and self.question.thread.filter(idempotency_key=key).exists())


def _stays_in_sight(part: Part) -> bool:
    if isinstance(part, Prose | Code):
        return part.role in ("question", "command")
    return isinstance(part, ToolCall | Attachments)


def back_key(question: Elicitation) -> str:
    """The idempotency key of a person's "I'm back", so that it is said once."""
    return f"back:{question.id}"
