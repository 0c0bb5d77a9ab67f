from dataclasses import dataclass, field
from datetime import datetime

from elicit_app.cards.parts import (
    Afterwards,
    Alert,
    Attachment,
    Attachments,
    Input,
    Moves,
    Note,
    Outcome,
    Part,
    Prose,
    Thread,
    Votes,
)
from elicit_app.protocol import Priority, Status
from elicit_app.schema.fields import Field

DANGER = "This may not be reversible. Read it before you agree."
NOT_WHOLE = "This question cannot be shown whole. The server’s log says why."


@dataclass(frozen=True, kw_only=True)
class Card:
    """All that a question shows, the same for everyone. A surface that cannot draw all of `parts` offers
    `link`, and no way to accept.

    Once it is closed, its placeholder and thread are those that it had then.
    """

    id: str
    link: str
    status: Status
    # To send back with a response.
    revision: int
    agent: str
    # The tool, folder, session and subagent that it came from.
    origins: tuple[str, ...]
    asked_at: datetime
    expires_at: datetime | None
    danger: bool
    priority: Priority
    two_step: bool
    # "Run" or "Confirm".
    accept_label: str
    # What to promise a person about their comment.
    comment_fate: str
    # One line for a notice or a list. It leads with the command or link, and never stands for the card.
    gist: str
    # For reading an answer.
    form: Field = field(compare=False, repr=False)

    placeholder: Prose | None
    question: tuple[Part, ...]
    inputs: tuple[Input, ...]
    thread: Thread | None
    assignees: Note | None
    moves: Moves | None
    # That nobody is left to answer it, or to collect the answer.
    alerts: tuple[Alert, ...]
    votes: Votes | None
    outcome: Outcome | None
    afterwards: Afterwards | None

    @property
    def is_pending(self) -> bool:
        return self.status is Status.PENDING

    @property
    def status_label(self) -> str:
        return self.outcome.label if self.outcome else self.status.title()

    @property
    def priority_label(self) -> str:
        return {"urgent": "Urgent", "low": "Low priority"}.get(self.priority, "")

    @property
    def files(self) -> tuple[Attachment, ...]:
        """All that are attached to the question or in its thread."""
        remarks = self.thread.remarks if self.thread else ()
        held = (*self.question, *(remark.attachments for remark in remarks))
        return tuple(file for part in held if isinstance(part, Attachments) for file in part.files)

    @property
    def parts(self) -> tuple[Part, ...]:
        """Everything under the heading, in reading order."""
        people = (self.assignees, self.moves, *self.alerts, self.votes)
        around = (self.thread, *people, self.outcome, self.afterwards)
        return tuple(part for part in (self.placeholder, *self.question, *self.inputs, *around) if part)
