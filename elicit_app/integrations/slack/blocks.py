"""Text as Block Kit. It is never `mrkdwn`, in which words could mention, link or format."""

import re
from collections import Counter
from html.parser import HTMLParser

from elicit_app.integrations import wording
from elicit_app.protocol import JSONObject

_STYLES = {"b": "bold", "i": "italic", "s": "strike", "code": "code"}
# Slack's spellings of an emoji and of three characters.
_EMOJI = r":(?:[0-9_+-]*[a-z][a-z0-9_+-]*|[+-]1|100|1234):"
ESCAPE = re.compile("&(?:amp|lt|gt);")
_INTERPRETED = re.compile(rf"{_EMOJI}|{ESCAPE.pattern}|<[^\s<>][^<>]*>")
# Not in the middle of something that colons divide, such as an ARN or an IPv6 address.
_LONE_EMOJI = re.compile(rf"(?<![\w:]){_EMOJI}|{_EMOJI}(?![\w:/*])", re.ASCII)


def rich(markup: str, link: str = "") -> JSONObject:
    """A block that shows `messengers.markup` character for character, and then our own link."""
    parser = _RichText()
    parser.feed(markup)
    parser.close()
    if link:
        parser.add({"type": "link", "url": link, "text": "Open in Elicit"})
    return {"type": "rich_text", "elements": parser.sections()}


def plain(text: str) -> JSONObject:
    """For our own words, and for a `label`."""
    return {"type": "plain_text", "text": text, "emoji": False}


def label(text: str, limit: int) -> str:
    """One line, for where there is no rich text. It stops short of anything that Slack might interpret."""
    line = wording.line(text, limit)
    found = _INTERPRETED.search(line)
    return line[: found.start()] + "…" if found else line or "…"


def fallback(text: str) -> str:
    """A message's `text`, which its notification shows."""
    return label(text, 300).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def emoji_code_in(text: str) -> str:
    """Slack writes a message's emoji so, and does not say whether it ever does that to an input."""
    found = _LONE_EMOJI.search(text)
    return found[0] if found else ""


class _RichText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._open: Counter[str] = Counter()
        self._sections: list[JSONObject] = []
        self._has_break = True

    def sections(self) -> list[JSONObject]:
        """A section is a line of its own, so the line breaks that stood for that go."""
        for section in self._sections:
            runs = section["elements"]
            if section["type"] != "rich_text_preformatted":
                runs[0]["text"] = runs[0]["text"].removeprefix("\n")
                runs[-1]["text"] = runs[-1]["text"].removesuffix("\n")
            section["elements"] = [run for run in runs if run["text"]]
        return [section for section in self._sections if section["elements"]]

    def add(self, element: JSONObject) -> None:
        if self._has_break:
            self._sections.append({**self._kind(), "elements": []})
        self._has_break = False
        self._sections[-1]["elements"].append(element)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open[tag] += 1
        self._has_break |= tag not in _STYLES

    def handle_endtag(self, tag: str) -> None:
        self._open[tag] -= 1
        self._has_break |= tag not in _STYLES

    def handle_data(self, data: str) -> None:
        style = {name: True for tag, name in _STYLES.items() if self._open[tag]}
        self.add({"type": "text", "text": data, **({"style": style} if style else {})})

    def _kind(self) -> JSONObject:
        if self._open["pre"]:
            return {"type": "rich_text_preformatted", "border": 1 if self._open["blockquote"] else 0}
        return {"type": "rich_text_quote" if self._open["blockquote"] else "rich_text_section"}
