"""An agent's text for places that are not our pages: nothing hidden, and short where it must be."""

import html
import re

from elicit_app.rendering import text as pages

_UNSEEN = re.compile(r'<span class="unseen">(U\+[0-9A-F]+)</span>')


def marked(markup: str) -> str:
    """A page's HTML, with its marks for unseen characters turned into text."""
    return _UNSEEN.sub(r"⟦\1⟧", markup)


def length(text: str) -> int:
    """In UTF-16 units, which is how messengers count."""
    return len(text.encode("utf-16-le")) // 2


def line(text: str, limit: int) -> str:
    """Plain text on one line, of at most `limit` units."""
    shown = html.unescape(marked(pages.prose(" ".join(text.split())[: limit + 1])))
    if length(shown) <= limit:
        return shown
    return shown.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
