"""A call's card as a row of the inbox: as much of it as fits, and a name for all that does not."""

from dataclasses import dataclass, field

from elicit_app.cards import spans
from elicit_app.cards.card import Card
from elicit_app.cards.parts import (
    Alert,
    Argument,
    Arguments,
    Attachments,
    Comparison,
    Marked,
    Part,
    Prose,
    Span,
    ToolCall,
)

# A row wraps and never clips a call, so these decide what it hides, whatever the screen.
_MOST_CHARACTERS = 240
_MOST_COMMAND_LINES = 3
_MOST_ARGUMENTS = 6
_OPENING = 60
_MOST_NAMED = 2


@dataclass
class Line:
    tool: str = ""
    cwd: str = ""
    # The command or the file.
    lead: Marked = ()
    arguments: list[Argument] = field(default_factory=list)
    # What the model says of the call.
    words: list[str] = field(default_factory=list)
    risks: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    room: int = _MOST_CHARACTERS

    @property
    def not_shown(self) -> str:
        names = list(dict.fromkeys(self.hidden))
        return ", ".join(names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], "more"])

    def add(self, part: Part) -> None:
        """A part that a row does not know is hidden, so that it is never approved unseen."""
        match part:
            case ToolCall():
                self._add_call(part)
            case Arguments():
                for argument in part.arguments:
                    self._add_argument(argument)
            case Prose(role="question") if len(part.text) <= _MOST_CHARACTERS:
                self.words.append(part.text)
            case Prose():
                self.hidden.append("a plan" if part.role == "plan" else "a message")
            case Alert():
                self.risks += part.reasons or [part.text]
            case Comparison():
                self.hidden.append(_size_of(part))
            case Attachments():
                self.hidden.append("a file" if len(part.files) == 1 else f"{len(part.files)} files")
            case _:
                self.hidden.append("a note")

    def _add_call(self, call: ToolCall) -> None:
        self.lead = call.command or call.path
        text = spans.plain(self.lead)
        self.tool = self._fitted(call.name, "the tool’s name")
        # A path within the folder says where it is.
        if not (call.path and text.startswith(f"{call.cwd}/")):
            self.cwd = self._fitted(call.cwd, "the folder")
        self.room -= len(text)
        lines = text.count("\n") + 1
        if self.room < 0 or lines > _MOST_COMMAND_LINES:
            self.lead = (Span(_opening(text)),)
            self.hidden.append(f"the rest of {lines:,} lines" if lines > 1 else "the rest")

    def _fitted(self, text: str, name: str) -> str:
        if len(text) <= _MOST_CHARACTERS:
            return text
        self.hidden.append(name)
        return _opening(text)

    def _add_argument(self, argument: Argument) -> None:
        text = spans.plain(argument.value)
        length = len(argument.name) + len(text)
        if length > self.room or "\n" in text or len(self.arguments) == _MOST_ARGUMENTS:
            self.hidden.append(argument.name if len(argument.name) <= _OPENING else _opening(argument.name))
            return
        self.room -= length
        self.arguments.append(argument)


def of(card: Card) -> Line:
    line = Line()
    for part in filter(None, (*card.question, card.placeholder)):
        line.add(part)
    if card.thread:
        line.hidden.append("a message")
    if card.moves and any(move.comment for move in card.moves.moves):
        line.hidden.append("a note")
    if card.alerts:
        line.hidden.append("a warning")
    if card.votes:
        line.hidden.append("votes")
    if card.outcome and any(isinstance(part, Comparison) for part in card.outcome.parts):
        line.hidden.insert(0, "an edit")
    return line


def _opening(text: str) -> str:
    return text.lstrip()[:_OPENING].partition("\n")[0] + "…"


def _size_of(diff: Comparison) -> str:
    def count(sign: str) -> int:
        return sum(spans.plain(one.text).count("\n") + 1 for one in diff.stretches if one.sign == sign)

    return f"diff +{count('+'):,} \N{MINUS SIGN}{count('-'):,}"
