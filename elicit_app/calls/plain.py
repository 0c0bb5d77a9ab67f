"""Whether a script is a plain chain, the only sort that a rule may allow.

tree-sitter misses some commands without reporting an error. So the text is also split here, by bash's
rules for the little that is permitted, and both must find the same words in the same commands.
"""

import re

from elicit_app.calls.shell import Script
from elicit_app.calls.words import MESSAGE, Span, table

JOINTS = table("command list pipeline subshell redirected_statement file_redirect comment && || ; | |& ( )")
# To bash these are grammar, though tree-sitter may take a stray one for a program.
RESERVED = table(
    "! [[ ]] { } case coproc do done elif else esac fi for function if in select then until while"
)

_END = r"(?=[ \t\n;&|)]|\Z)"
_IN_QUOTES = r"""(?>[^"\\$`]++|\\[^\n]|\$[?](?!\()|\$(?=["|)]))*+"""
_TOKEN = re.compile(
    rf"""(?>[ \t]|\\\n)*+(?:
        (?P<plumbing>(?:[12]?>&[12]|(?:[12&]?>>?|<)[ ]?/dev/null){_END})
      | (?P<joint>&&|\|[|&]?|;(?![;&])|\n|\((?!\()|\)|\Z)
      | (?P<comment>\#[^\n]*)
      | (?P<message>{MESSAGE}{_END})
      | (?P<word>(?>[^\s;&|()<>'"\\$`]++|'[^']*+'|"{_IN_QUOTES}"|\\[^\n]|\$[?])++{_END})
    )""",
    re.VERBOSE,
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=", re.ASCII)
_QUOTES = re.compile(r"""'[^']*'|"(?>[^"\\]|\\.)*+"|\\.""", re.DOTALL)
_BRACKETED = re.compile(r"""(?<!\\)\([^()'"`\\#\n]*\)""")
_PATTERN = re.compile(r"[*?\[]")


def is_plain(text: str, script: Script) -> bool:
    if script.unread or not script.joints <= JOINTS or _CONTROL.search(text):
        return False
    found = _split(text)
    if found is None:
        return False
    commands, messages = found
    outer, inner = script.commands[: script.outer], script.commands[script.outer :]
    return (
        commands == [(command.assignments, command.spans) for command in outer]
        and all(command.words and command.words[0] not in RESERVED for command in outer)
        and [command.words for command in inner] == [["cat"]] * messages
    )


def is_open(source: str) -> bool:
    """Whether the shell may yet turn this word of a plain chain into others."""
    if source.startswith('"$(cat'):
        return False
    return "$?" in source or _PATTERN.search(_QUOTES.sub("", source)) is not None


def _split(text: str) -> tuple[list[tuple[list[str], list[Span]]], int] | None:
    """Each command's assignments and words, and the number of messages."""
    commands: list[tuple[list[str], list[Span]]] = []
    messages = position = 0
    previous = "joint"
    while position < len(text):
        token = _TOKEN.match(text, position)
        if token is None:
            return None
        kind, position = token.lastgroup or "", token.end()
        if kind == "word" or kind == "message":
            source = token[kind]
            is_sure = _ends_surely(token["body"], text[position:]) if kind == "message" else _is_one(source)
            if previous == "plumbing" or not is_sure:
                return None
            if previous == "joint":
                commands.append(([], []))
            assignments, spans = commands[-1]
            if not spans and _ASSIGNMENT.match(source):
                assignments.append(source)
            else:
                spans.append(token.span(kind))
            messages += kind == "message"
        previous = kind
    return commands, messages


def _ends_surely(body: str, after: str) -> bool:
    """The bash 3.2 of macOS looks for a message's closing bracket as if the text were code.

    Bash 4 joins a line that ends in a backslash to the next, and the two could spell the closing mark.
    """
    may_end_early = ")" in _BRACKETED.sub("", body) and any(sign in body for sign in '"$`')
    return not may_end_early and ")" not in after and "\\\n" not in body


def _is_one(source: str) -> bool:
    """Not `{a,b}` or `{1..9}`."""
    if "{" not in source:
        return True
    inside = _QUOTES.sub("", source).partition("{")[2].rpartition("}")[0]
    return "," not in inside and ".." not in inside
