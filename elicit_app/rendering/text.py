"""Untrusted Markdown as safe HTML, without raw HTML or images. What costs too much is shown as written."""

import re
from collections.abc import Sequence
from html import escape
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.token import Token

from elicit_app.rendering import block_marks, budget, directions, inline_marks
from elicit_app.rendering.literal import dir_of, paragraph, prose, verbatim

# Parsing is slow in Python, and a text this long is a log rather than prose.
_MARKDOWN_LIMIT = 50_000
_MAX_DETAILS_DEPTH = 8
# The HTML of recent texts, which depends on nothing but the text, up to so many characters.
_kept: LRUCache[str, tuple[str, str]] = LRUCache(8_000_000, lambda kept: 300 + sum(map(len, kept)))

# All that can start a mark, a link or a fold within a line.
_MARKUP = re.compile(r"[*~`\[<@]|://")
_BOLD_TAG = re.compile(r"&lt;(b|strong)&gt;([^<]*?)&lt;/\1&gt;")
# `<details>` folds only before a summary or alone on its line. Elsewhere it is a placeholder or a name.
_DETAILS = re.compile(
    r"^[ ]{0,3}(?P<fence>`{3,}|~{3,}).*?(?:^[ ]{0,3}(?P=fence)|\Z)|(?P<ticks>`{1,3})[^`\n]+(?P=ticks)"
    r"|(?P<open><details(?: open)?>)\s*<summary>(?P<summary>.{0,500}?)</summary>"
    r"|^[ ]*(?P<alone><details(?: open)?>)[ \r]*$|(?P<close></details>)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


def rich(text: str, text_format: str = "markdown") -> SafeString:
    if text_format == "plain" or len(text) > _MARKDOWN_LIMIT:
        return SafeString(paragraph(text))
    if _is_bare_line(text):
        return SafeString(f"<p{dir_of(text)}>{prose(text)}</p>\n")
    try:
        return SafeString(_within_budget(text)[0])
    except budget.PageSpent:
        # A later page has room for it, since the texts before it have been kept.
        return SafeString(paragraph(text))


def _is_bare_line(text: str) -> bool:
    """Most questions are, and need no parser."""
    return text[:1].isalpha() and text.isprintable() and text[-1] != " " and not _MARKUP.search(text)


@cached(_kept, key=lambda text: text, lock=Lock())
def _within_budget(text: str) -> tuple[str, str]:
    """The text is beside its HTML so that it is weighed too."""
    try:
        with budget.parsing(text):
            return _as_markdown(text), text
    except budget.TooCostly:
        return paragraph(text), text


def _as_markdown(text: str) -> str:
    html, start, depth = [], 0, 0
    for found in _DETAILS.finditer(text):
        opener = found["open"] or found["alone"]
        if opener and depth < _MAX_DETAILS_DEPTH:
            tag, depth = opener.lower() + _summary(found["summary"] or "Details"), depth + 1
        elif found["close"] and depth:
            tag, depth = "</details>", depth - 1
        else:
            continue
        html += [_markdown.render(text[start : found.start()]), tag]
        start = found.end()
    return "".join([*html, _markdown.render(text[start:]), "</details>" * depth])


def _summary(text: str) -> str:
    html = _BOLD_TAG.sub(r"<strong>\2</strong>", _markdown.renderInline(text))
    words = re.sub("</?(b|strong)>", "", text)
    return f"<summary{dir_of(words)}>{html}</summary>"


def _style_open(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    tags = inline_marks.STYLES[tokens[index].markup]
    return tokens[index].content + "".join(f"<{tag}>" for tag in tags)


def _style_close(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    tags = inline_marks.STYLES[tokens[index].markup]
    return "".join(f"</{tag}>" for tag in reversed(tags)) + tokens[index].content


def _link_open(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    href = escape(str(tokens[index].attrs["href"]))
    return f'<a href="{href}" title="{href}" target="_blank" rel="noopener noreferrer nofollow">'


def _code_block(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    language = tokens[index].info.strip()
    title = f' title="{escape(language)}"' if language else ""
    return f"<pre{title}><code>{verbatim(tokens[index].content)}</code></pre>"


def _table_open(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    return f'<table tabindex="0"{renderer.renderAttrs(tokens[index])}>'


def _cell_open(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    # The policy forbids the inline style that aligns a column.
    alignment = str(tokens[index].attrs.pop("style", "")).removeprefix("text-align:")
    return f'<{tokens[index].tag} class="{alignment}"{renderer.renderAttrs(tokens[index])}>'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.strip().lower().startswith(("http://", "https://", "mailto:"))

    def normalizeLink(self, url: str) -> str:
        budget.pay_for_link(url)
        return super().normalizeLink(url)

    def normalizeLinkText(self, link: str) -> str:
        """As written: `a%20b` is not `a b`."""
        return link


def _build() -> MarkdownIt:
    # Without the image rule, an image is a link.
    markdown = _Markdown("gfm-like", {"html": False, "breaks": True}).disable("image")
    markdown.use(budget.plugin).use(block_marks.plugin).use(inline_marks.plugin).use(directions.plugin)
    if markdown.linkify:
        markdown.linkify.set({"fuzzy_link": False})
    rules = {
        "text": lambda _, tokens, index, *rest: prose(tokens[index].content),
        "code_inline": lambda _, tokens, index, *rest: f"<code>{verbatim(tokens[index].content)}</code>",
        "plain": lambda _, tokens, index, *rest: paragraph(tokens[index].content),
        "style_open": _style_open,
        "style_close": _style_close,
        "table_open": _table_open,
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
