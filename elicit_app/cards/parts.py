"""The parts that a card is made of. Each surface has one `match` over `Part`, closed by `assert_never`.

All text is as its author wrote it: a surface escapes it, and shows its invisible characters.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from elicit_app.protocol import Status
from elicit_app.schema.fields import Field
from elicit_app.schema.files import in_words
from elicit_app.schema.summary import Line


@dataclass(frozen=True)
class Alert:
    text: str
    # A tool call's risks, each a plain sentence.
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reference:
    """Words of ours that lead to another question."""

    text: str
    question_id: str
    link: str


@dataclass(frozen=True)
class RuleLink:
    """Leads to the rule that decided."""

    site: str
    path: str


@dataclass(frozen=True)
class Prose:
    """An agent's text, in Markdown unless `text_format` is `plain`."""

    text: str
    text_format: str
    role: Literal["placeholder", "context", "question", "plan"]


@dataclass(frozen=True)
class Note:
    """A line of plain text, after its label if it has one."""

    text: str
    label: str = ""


@dataclass(frozen=True)
class Code:
    """Text in which every character counts."""

    text: str
    role: Literal["command", "diff", "preview", "prefill", "shape"]
    caption: str = ""


class Span(NamedTuple):
    text: str
    # These are the words in which the two sides of a diff differ.
    is_changed: bool = False
    is_risky: bool = False


# Text in which every character counts, cut where its marks begin and end.
Marked = tuple[Span, ...]


@dataclass(frozen=True)
class ToolCall:
    """What leads a call's card. Its other arguments follow as parts of their own."""

    name: str
    cwd: str
    command: Marked = ()
    # The file that the diffs after it change.
    path: Marked = ()


@dataclass(frozen=True)
class Argument:
    # Such as `to`, or `message.body` for a value within another.
    name: str
    # Its type in words, which tells "5000" from 5000.
    kind: str
    # Text as it is, and anything else as JSON.
    value: Marked
    may_fold: bool = True


@dataclass(frozen=True)
class Arguments:
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Stretch:
    """Whole lines of a diff that share a sign, without the last line break."""

    sign: Literal["-", "+", " "]
    text: Marked


@dataclass(frozen=True)
class Comparison:
    caption: str
    stretches: tuple[Stretch, ...]
    may_fold: bool = True


@dataclass(frozen=True)
class Item:
    # A severity or a status, in words.
    grade: str
    label: str
    detail: str


@dataclass(frozen=True)
class Items:
    title: str
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Link:
    """The page that the person is asked to visit."""

    url: str
    # In ASCII, so that a look-alike letter shows.
    host: str


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str = ""
    # Unknown for a default that the question does not also have attached.
    size: int | None = None
    # Where the site serves it to a signed-in person.
    path: str = ""
    # A file that travels inside an answer has none.
    id: str = ""
    is_image: bool = False
    width: int | None = None
    height: int | None = None
    # How a text file begins.
    preview: str = ""

    @property
    def in_words(self) -> str:
        return self.name if self.size is None else in_words(self.name, self.media_type, self.size)


@dataclass(frozen=True)
class Attachments:
    """A surface that can only name them offers no way to accept."""

    files: tuple[Attachment, ...]


@dataclass(frozen=True)
class Badge:
    text: str
    is_advice: bool = False


@dataclass(frozen=True)
class Choice:
    # What to post for it. This is not its place in the list.
    index: int
    label: str
    badges: tuple[Badge, ...]
    parts: tuple["Part", ...]
    is_default: bool
    # Whether the stored answer picked it.
    is_chosen: bool
    # What picking it does, besides answering: `end_turn`, `new_session` or nothing.
    action: str
    # The field that gives this option's value, and the notes that picking it reveals.
    detail: "Input | None"
    follow_ups: tuple["Input", ...]

    @property
    def opens(self) -> tuple["Input", ...]:
        return (self.detail, *self.follow_ups) if self.detail else self.follow_ups


@dataclass(frozen=True)
class Input:
    """One field of the form."""

    # For surfaces that take an answer: its kind, and the name to post it under.
    control: Field = field(compare=False, repr=False)
    label: str
    # The asker's own word for the field, and the value of one that cannot be changed.
    badges: tuple[Badge, ...]
    # Ours: "optional", and its limits.
    marks: tuple[str, ...]
    parts: tuple["Part", ...]
    # What it holds at first, in words. Empty if it is blank, or if its options say so.
    default: str
    choices: tuple[Choice, ...]
    # A group's fields, a tuple's positions, or what each row of a list has.
    inputs: tuple["Input", ...]
    # Only for surfaces that take an answer: a blank row, then those that it starts with.
    rows: tuple["Input", ...] = field(default=(), compare=False, repr=False)
    # Other answers would bring it. Until then it is there to read, and not to fill in.
    is_dormant: bool = False
    # Those that a file field starts with. `default` has them in words.
    files: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Remark:
    author: str
    text: str
    text_format: str
    # A placeholder has no time of its own.
    at: datetime | None = None
    is_edited: bool = False
    attachments: Attachments | None = None


@dataclass(frozen=True)
class Thread:
    remarks: tuple[Remark, ...]


@dataclass(frozen=True)
class Vote:
    person: str
    # Such as "ada: yes", with their comment, and whether it no longer counts.
    sentence: str
    counts: bool
    is_approval: bool
    # The placeholder and thread that they voted on, where the card has other words. Otherwise `None`.
    saw: tuple[Remark, ...] | None

    @property
    def saw_caption(self) -> str:
        if self.saw:
            return f"When {self.person} voted, the card said:"
        return f"When {self.person} voted, the card had only the question."


@dataclass(frozen=True)
class Votes:
    # Such as "1 of 2 approvals".
    tally: str
    votes: tuple[Vote, ...]


@dataclass(frozen=True)
class Move:
    # Such as "Escalated to @leads" or "ada handed it to bob".
    text: str
    at: datetime
    comment: str = ""
    # A step that has yet to fire.
    is_next: bool = False


@dataclass(frozen=True)
class Moves:
    """Where the question has been passed, in order, and where it goes next."""

    moves: tuple[Move, ...]


@dataclass(frozen=True)
class Outcome:
    status: Status
    # Answered, Confirmed, Refused, Dismissed, Withdrawn, Replaced or Expired, or that a call ran elsewhere.
    verdict: str
    # Such as "Confirmed by ada in the browser".
    sentence: str
    at: datetime
    answers: tuple[Line, ...]
    comment: str
    # What the answer set going, or what took the question's place.
    parts: tuple["Part", ...]
    # The call was approved in the agent's own prompt and ran, whatever the status says.
    ran_elsewhere: bool = False
    # The files that `answers` name, for a surface that can offer them.
    attachments: Attachments | None = None

    @property
    def label(self) -> str:
        """The status in a word or two."""
        return self.verdict if self.ran_elsewhere else self.status.title()


@dataclass(frozen=True)
class Change:
    # Such as "deployer edited “Only staging” to say".
    sentence: str
    at: datetime | None
    # `None` for a deletion. What it said before is still in its place on the card.
    now: Remark | None


@dataclass(frozen=True)
class Afterwards:
    """What was written, edited or deleted on a card after it closed."""

    title: str
    changes: tuple[Change, ...]


CallPart = ToolCall | Arguments | Comparison | RuleLink
_Said = Alert | Reference | Prose | Note | Code | Items | Link | Attachments
Part = _Said | CallPart | Input | Thread | Moves | Votes | Outcome | Afterwards
