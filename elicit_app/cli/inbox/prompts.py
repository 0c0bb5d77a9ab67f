"""What the inbox asks a person, and the plainest way to ask it. Every reply is a line of text."""

import sys
from collections.abc import Sequence
from getpass import getpass
from typing import NamedTuple

from elicit_app import prose
from elicit_app.cli import output
from elicit_app.protocol.errors import ElicitError, Invalid
from elicit_app.schema.secrets import MASK


class Entry(NamedTuple):
    label: str
    details: Sequence[str] = ()


class Picks(str):
    """A reply made of entries and not typed, so that it cannot be misread."""

    places: list[int]

    @classmethod
    def of(cls, entries: Sequence[Entry], places: list[int], *, numbered: bool) -> "Picks":
        picks = cls(",".join(str(place + 1) if numbered else entries[place].label for place in places))
        picks.places = places
        return picks


class Back(Exception):
    """The person wants the list that led to this prompt."""


class Prompt(NamedTuple):
    """A reply to a prompt with `entries` is their numbers, counted from 1, or else their labels."""

    title: str
    entries: Sequence[Entry] = ()
    # The reply that stands if the person changes nothing.
    default: str = ""
    many: bool = False
    ordered: bool = False
    optional: bool = False
    # False where labels are numbers, which positions would be taken for.
    numbered: bool = True
    can_go_back: bool = False
    # True where the reply cannot send the answer, so a quick typist may run on from the prompt before.
    takes_typeahead: bool = False
    is_secret: bool = False

    def shown(self, text: str) -> str:
        return MASK if self.is_secret and text else text

    def marker(self, place: int) -> str:
        return f"{place + 1}." if self.numbered else "-"


def listing(prompt: Prompt) -> str:
    return "\n".join(
        "\n".join([f"  {prompt.marker(place)} {entry.label}", *(f"       {line}" for line in entry.details)])
        for place, entry in enumerate(prompt.entries)
    )


class Lines:
    """Numbered prompts, for when there is no terminal."""

    # Its lines were written beforehand, so none of them can be a reply to a refusal.
    is_script = True

    def begin(self) -> None:
        """Called before each question is shown."""

    def ask(self, prompt: Prompt) -> str:
        """Raises `EOFError` when the input ends."""
        output.out("\n".join(filter(None, [prompt.title, listing(prompt)])))
        print(
            output.safe(f"[{prompt.shown(prompt.default)}] > " if prompt.default else "> "),
            end="",
            flush=True,
        )
        if prompt.is_secret and sys.stdin.isatty():
            return getpass("") or prompt.default
        line = sys.stdin.buffer.readline()
        if not sys.stdin.isatty():
            print()
        if not line:
            raise EOFError
        try:
            return prose.decode(line, "reply") or prompt.default
        except Invalid:
            # To ask again, or to go on, would take the next line as the answer to something else.
            raise ElicitError("A reply is not UTF-8 text, so that question is still waiting.") from None
