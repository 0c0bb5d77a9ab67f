"""Untrusted text as safe HTML: Markdown without raw HTML or images, and verbatim text with nothing hidden."""

import re
from collections.abc import Sequence
from html import unescape
from typing import Any

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from elicit_app.cards import invisible

# Parsing is slow in Python, and a text this long is a log rather than prose.
_MARKDOWN_LIMIT = 50_000
_MAX_DETAILS_DEPTH = 8

_UNSEEN = '<span class="unseen">{}</span>'.format
_WORDS = re.compile(r"[^\W_]+")
# Tags that `rich` reads and does not repeat.
_TAG_WORDS = {"b", "strong", "details", "summary"}
_DETAILS = re.compile(
    r"^[ ]{0,3}(?P<fence>`{3,}|~{3,}).*?(?:^[ ]{0,3}(?P=fence)|\Z)|(?P<ticks>`{1,3})[^`\n]+(?P=ticks)"
    r"|(?P<open><details(?: open)?>)\s*(?:<summary>(?P<summary>.{0,500}?)</summary>)?|(?P<close></details>)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


def verbatim(text: str) -> SafeString:
    """Every character accounted for: those that cannot be seen are shown by their code."""
    return mark_safe(invisible.in_code(escape(text), _UNSEEN))


def prose(text: str) -> SafeString:
    return mark_safe(invisible.in_prose(escape(text), _UNSEEN))


def rich(text: str, text_format: str = "markdown") -> SafeString:
    if text_format != "plain" and len(text) <= _MARKDOWN_LIMIT:
        html = _as_markdown(text)
        # Markdown drops some text, such as a table's surplus cells. Nobody may approve what was not shown.
        if all(word.isdigit() for word in _words(text) - _words(html) - _TAG_WORDS):
            return mark_safe(html)
    return mark_safe(f'<p class="plain">{prose(text)}</p>')


def _words(text: str) -> set[str]:
    return set(_WORDS.findall(unescape(text).lower()))


def _as_markdown(text: str) -> str:
    html, start, depth = [], 0, 0
    for found in _DETAILS.finditer(text):
        if found["open"] and depth < _MAX_DETAILS_DEPTH:
            summary = _markdown.renderInline(re.sub(r"</?(b|strong)>", "**", found["summary"] or "Details"))
            tag, depth = f"{found['open'].lower()}<summary>{summary}</summary>", depth + 1
        elif found["close"] and depth:
            tag, depth = "</details>", depth - 1
        else:
            continue
        html += [_markdown.render(text[start : found.start()]), tag]
        start = found.end()
    return "".join([*html, _markdown.render(text[start:]), "</details>" * depth])


def _link_open(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    href = escape(str(tokens[index].attrs["href"]))
    return f'<a href="{href}" title="{href}" target="_blank" rel="noopener noreferrer nofollow">'


def _code_block(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    language = tokens[index].info.strip()
    title = f' title="{escape(language)}"' if re.fullmatch(r"[\w+#-]{1,20}", language) else ""
    return f"<pre{title}><code>{verbatim(tokens[index].content)}</code></pre>"


def _cell_open(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    # The policy forbids the inline style that aligns a column.
    alignment = str(tokens[index].attrs.get("style", "")).removeprefix("text-align:")
    return f'<{tokens[index].tag} class="{alignment}">'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.strip().lower().startswith(("http://", "https://", "mailto:"))


def _build() -> MarkdownIt:
    # Without the image rule, an image is a link. A link definition would vanish from the page.
    markdown = _Markdown("gfm-like", {"html": False, "breaks": True}).disable(["image", "reference"])
    if markdown.linkify:
        markdown.linkify.set({"fuzzy_link": False})
    rules = {
        "text": lambda _, tokens, index, *rest: prose(tokens[index].content),
        "code_inline": lambda _, tokens, index, *rest: f"<code>{verbatim(tokens[index].content)}</code>",
        "table_open": lambda *_: '<table tabindex="0">',
        "fence": _code_block,
        "code_block": _code_block,
        "link_open": _link_open,
        "th_open": _cell_open,
        "td_open": _cell_open,
    }
    for name, rule in rules.items():
        markdown.add_render_rule(name, rule)
    return markdown


_markdown = _build()
