"""Which way each block of Markdown runs.

`dir="auto"` cannot do this. It passes over children that have a direction of their own, so a list or a table
would never turn, and it would take a paragraph's direction from the code that the paragraph begins with.
"""

import unicodedata
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

_DIRECTIONS = {"L": "ltr", "R": "rtl", "AL": "rtl"}
_REACH = 2000
# A row that turned alone would put its cells under the wrong headings.
_ROWS = ("thead", "tbody", "tr")


def of(text: str) -> str:
    """That of the first letter, or "" if there is none near the start."""
    return next(filter(None, map(_DIRECTIONS.get, map(unicodedata.bidirectional, text[:_REACH]))), "")


def plugin(markdown: MarkdownIt) -> None:
    markdown.core.ruler.push("directions", _mark_turns)


def _mark_turns(state: StateCore) -> None:
    """Give `dir` to each block that runs the other way from what holds it."""
    found = _by_block(state.tokens)
    around = ["ltr"]
    for place, token in enumerate(state.tokens):
        own = around[-1] if token.tag in _ROWS else found.get(place, around[-1])
        if own != around[-1]:
            token.attrSet("dir", own)
        if token.nesting > 0:
            around.append(own)
        elif token.nesting < 0:
            around.pop()


def _by_block(tokens: Sequence[Token]) -> dict[int, str]:
    """The direction of each block that has letters outside code, by the place of its opening token."""
    found: dict[int, str] = {}
    opened = []
    for place, token in enumerate(tokens):
        if token.nesting > 0:
            opened.append(place)
        elif token.nesting < 0:
            opened.pop()
        elif direction := of("".join(one.content for one in token.children or () if one.type == "text")):
            for block in opened:
                found.setdefault(block, direction)
    return found
