"""Text in a few HTML tags (b, i, s, code, pre, blockquote), made from what the page would show."""

import html
import re
from html.parser import HTMLParser

from elicit_app.cards import invisible
from elicit_app.integrations import wording
from elicit_app.rendering import text as pages

# The longest message that every messenger shows whole.
MAX_TEXT = 4096

_KEPT = {"strong": "b", "em": "i", "s": "s", "summary": "b", **{f"h{level}": "b" for level in range(1, 7)}}
_UNSEEN = re.compile(r'<span class="unseen">([^<]+)</span>')
# A messenger may turn a tab into a space, and drop these three combining marks.
_LOST = {ord("\t"): "⇥"} | {mark: invisible.bracketed(f"U+{mark:04X}") for mark in (0x30A, 0x333, 0x33F)}


def prose(text: str) -> str:
    return _escape(invisible.in_prose(text, invisible.bracketed))


def block(text: str) -> str:
    return f"<pre>{_escape(invisible.in_code(text, invisible.bracketed))}</pre>"


def code(text: str) -> str:
    """On one line, so that it cannot pass for lines of the bot's own."""
    shown = invisible.in_code(text, invisible.bracketed).replace("\n", " ⏎ ")
    return f"<code>{_escape(shown)}</code>"


def line(text: str, limit: int) -> str:
    return html.escape(wording.line(text, limit))


def rich(text: str, text_format: str) -> str:
    # Such a text cannot fit in a message, so it is not worth parsing.
    if text_format == "plain" or len(text) > 4 * MAX_TEXT:
        return prose(text)
    reducer = _Reducer()
    reducer.feed(_UNSEEN.sub(lambda found: invisible.bracketed(found[1]), pages.rich(text)))
    reducer.close()
    return reducer.out.strip("\n")


def length(markup: str) -> int:
    return wording.length(html.unescape(re.sub("<[^>]*>", "", markup)))


def _escape(text: str) -> str:
    return html.escape(text.translate(_LOST))


class _Reducer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.out = ""
        self._in_block = False
        self._href = ""
        # The next number of each open list; `None` for bullets.
        self._lists: list[int | None] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _KEPT:
            self.out += f"<{_KEPT[tag]}>"
        elif tag in ("pre", "code") and not self._in_block:
            self.out += f"<{tag}>"
            self._in_block = tag == "pre"
        elif tag in ("ul", "ol"):
            self._lists.append(int(dict(attrs).get("start") or 1) if tag == "ol" else None)
        elif tag == "li":
            number = self._lists[-1]
            self.out += "" if self.out.endswith("\n") else "\n"
            self.out += "  " * (len(self._lists) - 1) + ("• " if number is None else f"{number}. ")
            self._lists[-1] = None if number is None else number + 1
        elif tag == "a":
            self._href = html.escape(dict(attrs)["href"] or "")

    def handle_endtag(self, tag: str) -> None:
        if tag in _KEPT:
            self.out += f"</{_KEPT[tag]}>"
        elif tag == "pre":
            self.out = self.out.removesuffix("\n") + "</pre>"
            self._in_block = False
        elif tag == "code" and not self._in_block:
            self.out += "</code>"
        elif tag in ("ul", "ol"):
            self._lists.pop()
        elif tag in ("td", "th"):
            self.out += " | "
        elif tag == "a" and not self.out.endswith(self._href.removeprefix("mailto:")):
            # Spelled out, so that a label cannot disguise where a link goes.
            self.out += f" ({self._href})"
        if tag in ("tr", "summary"):
            self.out = self.out.removesuffix(" | ") + "\n"
        elif re.fullmatch("p|pre|ul|ol|table|h[1-6]", tag):
            self._break(1 if self._lists else 2)

    def handle_data(self, data: str) -> None:
        if self._in_block or data != "\n" or self.lasttag == "br":
            self.out += _escape(data)

    def _break(self, count: int) -> None:
        self.out = self.out.rstrip("\n") + "\n" * count
