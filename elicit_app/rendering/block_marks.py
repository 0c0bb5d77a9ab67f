"""Markdown's block syntax, audited: a block that would lose any word is shown as it was written.

Each word of a block must reach its text, or be a marker that stands alone and is drawn: a bullet, a number,
a table's bar. So `>=3.11` is no quotation, `* * * * * backup` no list, and a surplus cell is not dropped.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

_LANGUAGE = re.compile(r"[\w+#-]{0,20}")
_RULE = re.compile(r"-{3,}|={3,}|\*{3}|_{3}")
_FENCE = re.compile(r"`{3,}|~{3,}")
_BAR = re.compile(r"(?<!\\)\|")
_SPACED_BAR = re.compile(r"(?<!\S)\||(?<!\\)\|(?!\S)")
_NO_TEXT_OF_ITS_OWN = ("list_item_close", "bullet_list_open", "hr")


def plugin(markdown: MarkdownIt) -> None:
    # A link definition would vanish from the page.
    markdown.disable("reference")
    markdown.core.ruler.after("block", "audit", _audit)


def _audit(state: StateCore) -> None:
    if state.inlineMode:
        return
    lines = state.src.split("\n")
    _restore_escaped_bars(state.tokens)
    audited = []
    blocks = list(_top_level_blocks(state.tokens))
    for place, block in enumerate(blocks):
        start, end = block[0].map or (0, 0)
        neighbours = blocks[max(place - 1, 0) : place + 2]
        if _lost_words(block, lines) or _has_signs(block, neighbours):
            audited.append(Token("plain", "p", 0, content="\n".join(lines[start:end]).rstrip("\n")))
        else:
            audited.extend(block)
    state.tokens = audited


def _has_signs(block: Sequence[Token], neighbours: list[Sequence[Token]]) -> bool:
    """In a plan or a diff, `+` adds and `-` removes. As bullets they would look the same."""
    if any(token.markup == "+" for token in block):
        return True
    is_dashed_list = block[0].type == "bullet_list_open" and block[0].markup == "-"
    return is_dashed_list and any(other[0].markup == "+" for other in neighbours)


def _restore_escaped_bars(tokens: Sequence[Token]) -> None:
    for opener, cell in pairwise(tokens):
        if opener.type in ("th_open", "td_open"):
            cell.content = cell.content.replace("|", "\\|")


def _top_level_blocks(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if token.level == 0 and token.nesting <= 0:
            yield tokens[start:end]
            start = end


def _lost_words(block: Sequence[Token], lines: Sequence[str]) -> Counter[str]:
    lost = Counter(_written_words(block, lines))
    lost -= Counter(word for token in block for word in token.content.split())
    lost -= Counter(_drawn_markers(block, lines))
    lost -= Counter(_drawn_numbers(block))
    if any(token.type == "blockquote_open" for token in block):
        del lost[">"]
    return lost


def _written_words(block: Sequence[Token], lines: Sequence[str]) -> Iterator[str]:
    rows = {token.map[0] for token in block if token.type == "tr_open" and token.map}
    under_headers = {token.map[1] for token in block if token.type == "thead_open" and token.map}
    for number in range(*block[0].map or (0, 0)):
        if number in rows:
            yield from _without_bars(lines[number]).split()
        elif number not in under_headers:
            yield from lines[number].split()


def _without_bars(row: str) -> str:
    """In a row that spaces its bars, one in the middle of a word is part of it: `*.(js|ts)`."""
    is_spaced = " |" in row.lstrip("> ") or "| " in row.rstrip()
    return (_SPACED_BAR if is_spaced else _BAR).sub(" ", row)


def _drawn_markers(block: Sequence[Token], lines: Sequence[str]) -> Iterator[str]:
    for token, following in zip(block, [*block[1:], block[-1]], strict=True):
        is_bullet = token.type == "list_item_open" and not token.info
        has_hashes = token.type == "heading_open" and token.markup.startswith("#")
        if (is_bullet and following.type not in _NO_TEXT_OF_ITS_OWN) or (has_hashes and following.content):
            yield token.markup
        elif token.type in ("heading_open", "hr"):
            yield from filter(_RULE.fullmatch, _last_word(token, lines))
        elif token.type == "fence" and _LANGUAGE.fullmatch(token.info.strip()):
            yield from (token.markup + token.info).split()
            yield from filter(_FENCE.fullmatch, _last_word(token, lines))


def _last_word(token: Token, lines: Sequence[str]) -> list[str]:
    return lines[token.map[1] - 1].split()[-1:] if token.map else []


def _drawn_numbers(block: Sequence[Token]) -> Iterator[str]:
    """A list counts up from its first number, whatever the others are. To write each as `1.` is usual."""
    next_numbers: list[int] = []
    for token in block:
        if token.type == "ordered_list_open":
            next_numbers.append(int(token.attrs.get("start", 1)))
        elif token.type == "ordered_list_close":
            next_numbers.pop()
        elif token.type == "list_item_open" and token.info:
            if token.info in (str(next_numbers[-1]), "1"):
                yield token.info + token.markup
            next_numbers[-1] += 1
