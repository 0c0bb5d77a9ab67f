"""The words around a match, as they were written."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from elicit_app.search.terms import LONGEST_QUERY, fold

_LEAD, _LENGTH = 40, 200
# A place in folded text is found by folding ever shorter parts of it, so a long text is taken in windows.
_WINDOW = 2000
_MOST_READ = 100_000


class Stretch(NamedTuple):
    text: str
    is_match: bool


def marked(text: str, terms: Sequence[str]) -> list[Stretch]:
    """A short text, cut where the terms begin and end."""
    stretches, done = [], 0
    for match in re.finditer("|".join(map(re.escape, sorted(terms, key=len, reverse=True))), fold(text)):
        start = max(done, _unfolded(text, match.start()))
        end = max(start + 1, _unfolded(text, match.end()))
        stretches += [Stretch(text[done:start], False), Stretch(text[start:end], True)]
        done = end
    return [one for one in (*stretches, Stretch(text[done:], False)) if one.text]


def around(term: str, pieces: Iterable[str]) -> str:
    """One line from the first piece that has the term. Nothing if it comes very late, or not at all."""
    room = _MOST_READ
    for piece in pieces:
        for offset in range(0, min(len(piece), room), _WINDOW):
            window = piece[offset : offset + _WINDOW + 2 * LONGEST_QUERY]
            if (place := fold(window).find(term)) >= 0:
                return _line(piece, offset + _unfolded(window, place))
        room -= len(piece)
    return ""


def _line(piece: str, match: int) -> str:
    start = max(0, min(match - _LEAD, len(piece) - _LENGTH))
    if start:
        # From the start of a word, in scripts that have spaces.
        start = piece.find(" ", start, match) + 1 or start
    words = " ".join(piece[start : start + _LENGTH].split())
    return f"{'…' if start else ''}{words}{'…' if start + _LENGTH < len(piece) else ''}"


def _unfolded(text: str, place: int) -> int:
    """Folding can lengthen a letter or drop it, so places in the two texts differ."""
    return bisect_right(range(len(text) + 1), place, key=lambda end: len(fold(text[:end]))) - 1
