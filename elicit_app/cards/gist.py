"""A question in one line, for lists. The light client has this too, so it imports little."""

import re

from elicit_app.calls import summary
from elicit_app.calls.call import Call
from elicit_app.cards import invisible
from elicit_app.protocol import JSONObject
from elicit_app.schema import top_level

_LENGTH = 400
_TITLE = re.compile(r"\A#{1,6} +(\S.*)\s*")
# From the first sign of a block of code or an escape, it takes a parser to tell marks from text.
_UNSURE = re.compile(r"``|~~~|\t| {4}|\\|\Z")
_BOLD = re.compile(
    r"(?P<code>`[^`]*`?)"
    r"|(?<![^\s(])\*\*(?=[\w`])(?P<strong>(?:[^*`\n]|`[^*`\n]*`)+)(?<![\s/])\*\*(?![^\s.,:;?!)])"
)


def gist(
    message: str, text_format: str, url: str | None, schema: JSONObject | None, call: JSONObject | None
) -> str:
    """What would happen comes before what the model says of it. Invisible characters are already marked."""
    if call:
        deed, message = _in_brief(Call.of(call), message)
    else:
        deed = top_level.command(schema) or url or ""
    # A command's own line breaks and padding could push its end out of sight, or pass for ours.
    deed = invisible.in_code(invisible.opening(deed.strip()), invisible.bracketed).replace("\n", " ⏎ ")
    words = invisible.opening(message)
    # A call's description is shown as it was written.
    if text_format != "plain" and not call:
        words = _without_weight(words)
    words = invisible.in_prose(words, invisible.bracketed)
    line = " ".join((f"{deed} — {words}" if deed and words else deed or words).split())
    return line if len(line) <= _LENGTH else line[: _LENGTH - 1] + "…"


def _without_weight(markdown: str) -> str:
    """The marks of code, links and struck-out words change the sense, so they stay."""
    sure = next(_UNSURE.finditer(markdown)).start()
    text = _BOLD.sub(lambda found: found["code"] or found["strong"], markdown[:sure]) + markdown[sure:]
    if not (title := _TITLE.match(text)):
        return text
    words, rest = title[1].rstrip(), text[title.end() :]
    return f"{words}: {rest}" if rest and words[-1:].isalnum() else f"{words} {rest}"


def _in_brief(call: Call, message: str) -> tuple[str, str]:
    """What would happen, and what the model says of it. The server's own summary would only repeat it."""
    line = summary.of(call)
    return call.command or line, call.description if message == line else message
