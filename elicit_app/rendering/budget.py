"""What Markdown may cost, for one text and for all the texts of a page.

Size alone does not tell: short table rows are padded, and quotations and brackets are scanned repeatedly.
So the parser pays as it goes, in units of about a microsecond. They are counted and not timed, so that a
text looks the same on every machine.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.parser_block import ParserBlock
from markdown_it.parser_inline import ParserInline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

PAGE = 250_000
TEXT = 150_000
_ANY_TEXT = 1000
_EACH_CHARACTER = 40
# Long texts leave this much of a page's budget to the short ones after them, such as a question.
_RESERVE = 50_000
_SHORT = 1000

_PARSE, _LINK, _TOKEN, _LINE, _STEP = 50, 100, 10, 5, 2


class TooCostly(Exception):
    """This text costs more than its size allows."""


class PageSpent(Exception):
    """The texts before this one have left too little."""


@dataclass
class Page:
    left: int = PAGE
    # How many texts were left plain for want of budget. What holds one is not worth keeping.
    put_off: int = 0


@dataclass
class _Purse:
    left: int


_page: ContextVar[Page | None] = ContextVar("page", default=None)
_purse: ContextVar[_Purse] = ContextVar("purse")


@contextmanager
def page() -> Iterator[Page]:
    """All that is drawn inside shares one budget. A page within a page shares the outer one."""
    shared = _page.get() or Page()
    token = _page.set(shared)
    try:
        yield shared
    finally:
        _page.reset(token)


@contextmanager
def parsing(text: str) -> Iterator[None]:
    """Raises `TooCostly` or `PageSpent`, at once or from within the parser."""
    with page() as shared:
        own = min(_ANY_TEXT + _EACH_CHARACTER * len(text), TEXT)
        allowed = min(own, shared.left - (_RESERVE if len(text) > _SHORT else 0))
        _purse.set(purse := _Purse(allowed))
        try:
            _spend(len(text))
            yield
        except TooCostly:
            if allowed == own:
                raise
            shared.put_off += 1
            raise PageSpent from None
        finally:
            shared.left -= allowed - purse.left


def _spend(units: int) -> None:
    purse = _purse.get()
    if units > purse.left:
        raise TooCostly
    purse.left -= units


def pay_for_link(url: str) -> None:
    # Encoding a host that is not ASCII takes time by the square of its length, which is at most 255.
    _spend(_LINK + len(url) + (0 if url.isascii() else min(len(url), 255) ** 2 // 8))


def plugin(markdown: MarkdownIt) -> None:
    """Use it before any other, since it replaces the parsers."""
    blocks, inlines = _Blocks(), _Inlines()
    blocks.ruler, inlines.ruler, inlines.ruler2 = (
        markdown.block.ruler,
        markdown.inline.ruler,
        markdown.inline.ruler2,
    )
    markdown.block, markdown.inline = blocks, inlines
    markdown.core.ruler.before("block", "budget", _begin)
    # Each open block asks these rules whether a line ends it.
    markdown.block.ruler.before("table", "budget", _read_line, {"alt": ["paragraph", "blockquote", "list"]})
    markdown.inline.ruler.before("text", "budget", _step)


class _Tokens(list[Token]):
    def append(self, token: Token) -> None:
        _spend(_TOKEN)
        super().append(token)


class _Blocks(ParserBlock):
    def tokenize(self, state: StateBlock, startLine: int, endLine: int) -> None:
        if state.parentType in ("root", "blockquote"):
            _spend(_STEP * (endLine - startLine))
        super().tokenize(state, startLine, endLine)


class _Inlines(ParserInline):
    def skipToken(self, state: StateInline) -> None:
        _spend(_STEP)
        super().skipToken(state)


def _begin(state: StateCore) -> None:
    _spend(_PARSE)
    state.tokens = _Tokens()


def _read_line(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    _spend(_LINE + (state.eMarks[line] - state.bMarks[line]) // 4)
    return False


def _step(state: StateInline, silent: bool) -> bool:
    # A mark or a line break makes a token, and so does the text before it.
    _spend(2 * _TOKEN if state.src[state.pos] in "*~`\n" else _STEP)
    return False
