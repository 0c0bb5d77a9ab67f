"""Untrusted text as safe HTML, just as it was written and with nothing hidden."""

import re
from collections.abc import Callable, Iterable
from html import escape

from django.utils.safestring import SafeString

from elicit_app.cards import invisible
from elicit_app.rendering import directions

_UNSEEN = '<span class="unseen">{}</span>'.format
_QUOTED = re.compile("(?<=“)([^“”]+)(?=”)")
_MOST_QUOTATIONS = 20


def verbatim(text: str) -> SafeString:
    """Every character accounted for: those that cannot be seen are shown by their code."""
    return _marked(text, invisible.in_code)


def prose(text: str) -> SafeString:
    """A quotation within a sentence keeps its own direction."""
    pieces = _QUOTED.split(text, _MOST_QUOTATIONS) if "“" in text else [text]
    # `dir="auto"` passes over a <bdi>, so it needs a letter before the first one.
    if len(pieces) == 1 or not directions.of(pieces[0]):
        return _marked(text)
    drawn = (isolated(piece) if place % 2 else _marked(piece) for place, piece in enumerate(pieces))
    return SafeString("".join(drawn))


def isolated(text: str) -> SafeString:
    """Prose that stands among other words."""
    return SafeString(f"<bdi>{_marked(text)}</bdi>") if directions.of(text) == "rtl" else _marked(text)


def highlighted(stretches: Iterable[tuple[str, bool]]) -> SafeString:
    """Prose in which a search has found some stretches."""
    drawn = (f"<mark>{_marked(text)}</mark>" if is_match else _marked(text) for text, is_match in stretches)
    return SafeString("".join(drawn))


def with_code(sentence: str) -> SafeString:
    """A sentence of ours that quotes one command, path or host between backticks."""
    before, _, rest = sentence.partition("`")
    code, _, after = rest.rpartition("`")
    if not code:
        return verbatim(sentence)
    return SafeString(f"{verbatim(before)}<code>{verbatim(code)}</code>{verbatim(after)}")


def paragraph(text: str) -> str:
    return f'<p class="plain"{dir_of(text)}>{prose(text)}</p>'


def dir_of(text: str) -> str:
    return ' dir="rtl"' if directions.of(text) == "rtl" else ""


def has_room(text: str, elements: int) -> bool:
    """Whether so many elements are in proportion to the text. Each costs bytes, and a browser's time."""
    return elements <= min(50 + len(text) // 8, 20_000)


def _marked(text: str, reveal: Callable[[str, invisible.Mark], str] = invisible.in_prose) -> SafeString:
    """Where there are too many marks to highlight, they stand in brackets."""
    escaped = escape(text)
    shown = reveal(escaped, invisible.bracketed)
    if shown != escaped and has_room(text, shown.count("⟦")):
        shown = reveal(escaped, _UNSEEN)
    return SafeString(shown)
