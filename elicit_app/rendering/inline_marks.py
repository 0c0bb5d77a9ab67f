"""Markdown's inline syntax, narrowed so that it takes no character from a path, glob or identifier.

A mark is markup only at the edge of a word. Where it could still belong to the word, the text gets its
style and the mark stays in view. Underscores, backslashes, `&` and `<` are never markup.
"""

import re

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token

# The tags that each run of marks stands for.
STYLES = {"*": ("em",), "**": ("strong",), "***": ("em", "strong"), "~~": ("s",)}

# Thai, Chinese, Japanese and Korean put no space around a word, and nor do dashes, arrows and emoji.
_GAP = r"\s\u2013\u2014\u2026\u0e00-\u0eff\u2e80-\ud7af\uff00-\uffef"
_GAP += r"\u2190-\u2bff\ufe0f\U0001f000-\U0001faff"
_MOST_PUNCTUATION = 8
_WORD_START = re.compile(rf"(?:\A|[{_GAP}])[(\[\"'“‘„«¿¡!*~]*\Z")
_WORD_END = re.compile(rf"(?:['’]s)?[)\]\"'”’“».,:;!?*~]{{0,{_MOST_PUNCTUATION}}}(?:\Z|[{_GAP}])")
_RUN = re.compile(r"\*+|~+")
_BEFORE_NAME = re.compile(r"[A-Za-z0-9][-_./\\]?\Z")
_AFTER_NAME = re.compile(r"[/\\]\w")
_SEPARATORS = ("/", "\\")
# A star before one of these starts a glob: `*.py`, `**/test`.
_GLOB_TAILS = (*_SEPARATORS, ".", "{", "?")


def plugin(markdown: MarkdownIt) -> None:
    markdown.disable(["escape", "entity", "autolink", "strikethrough"])
    # Each stop tries every rule, and the usual stops include marks that mean nothing here.
    markdown.inline.terminator_re = re.compile(r"[\n*~`\[\]]|://")
    markdown.inline.ruler.at("emphasis", _read_marks)
    markdown.inline.ruler.at("backticks", _read_code)
    markdown.inline.ruler.at("link", _read_link)
    markdown.inline.ruler2.at("emphasis", _style_pairs)


def _starts_word(state: StateInline, position: int) -> bool:
    return bool(_WORD_START.search(state.src, max(0, position - _MOST_PUNCTUATION), position))


def _read_marks(state: StateInline, silent: bool) -> bool:
    """A whole run is one delimiter, so that `***.py**` does not split into bold and a lost star."""
    run = _RUN.match(state.src, state.pos, state.posMax)
    if silent or not run:
        return False
    marks, (start, end) = run[0], run.span()
    state.push("text", "", 0).content = marks
    state.pos = end
    if marks not in STYLES:
        return True

    before, after = state.src[start - 1 : start], state.src[end : end + 1]
    starts_glob = after in _GLOB_TAILS
    can_open = bool(after.strip()) and _starts_word(state, start) and not (marks == "*" and starts_glob)
    ends_word = bool(_WORD_END.match(state.src, end, state.posMax))
    can_close = bool(before.strip()) and ends_word and before not in _SEPARATORS
    # `*cache*` is a good glob, and nothing tells it from `*really*`.
    state.tokens[-1].meta["stays"] = marks == "*" or starts_glob
    kind, token = list(STYLES).index(marks), len(state.tokens) - 1
    state.delimiters.append(Delimiter(kind, length=0, token=token, end=-1, open=can_open, close=can_close))
    return True


def _style_pairs(state: StateInline) -> None:
    in_links = (meta["delimiters"] for meta in state.tokens_meta if meta)
    for delimiters in (state.delimiters, *in_links):
        openers = {one.end: one for one in delimiters if one.end >= 0}
        last_unpaired: dict[int, int] = {}
        for place, delimiter in enumerate(delimiters):
            if opener := openers.get(place):
                # `**build**/**cache**` is one glob, or else two bold words. It is not one bold word.
                state.tokens[opener.token].meta["stays"] |= (
                    last_unpaired.get(opener.marker, -1) > opener.token
                )
                _style(state.tokens[opener.token], state.tokens[delimiter.token])
            elif delimiter.end < 0:
                last_unpaired[delimiter.marker] = delimiter.token


def _style(opener: Token, closer: Token) -> None:
    """`markup` says which style it is, and `content` is what remains in view."""
    opener.type, closer.type = "style_open", "style_close"
    opener.markup = closer.markup = opener.content
    if not opener.meta["stays"]:
        opener.content = closer.content = ""


def _read_code(state: StateInline, silent: bool) -> bool:
    """Backticks in the middle of a name stay in view, as in backup-`date`.tar."""
    start, count = state.pos, len(state.tokens)
    if not rules_inline.backtick(state, silent):
        return False
    is_code = len(state.tokens) > count
    follows_name = _BEFORE_NAME.search(state.src, max(0, start - 2), start)
    if is_code and (follows_name or _AFTER_NAME.match(state.src, state.pos)):
        state.tokens[-1].content = state.src[start : state.pos]
    return True


def _read_link(state: StateInline, silent: bool) -> bool:
    """Only `[label](address)`, with the address as written: not `handlers[name]()`, and no hidden title."""
    start = state.pos
    if state.src[start] != "[" or not _starts_word(state, start):
        return False
    label_end = state.md.helpers.parseLinkLabel(state, start, True)
    if label_end <= start + 1 or not state.src.startswith("](", label_end):
        return False
    address = state.md.helpers.parseLinkDestination(state.src, label_end + 2, state.posMax)
    written = state.src[label_end + 2 : address.pos].removeprefix("<").removesuffix(">")
    is_whole = address.ok and address.str == written and state.src.startswith(")", address.pos)
    return is_whole and state.md.validateLink(written) and rules_inline.link(state, silent)
