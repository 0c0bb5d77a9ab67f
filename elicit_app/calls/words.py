"""Shell words: from how one is written to what a program gets, and back."""

import re
import shlex
from typing import NamedTuple

# How agents pass a message of several lines: "$(cat <<'EOF' ... EOF)". The word is just that text.
MESSAGE = (
    r""""\$\(cat[ ]<<[ ]?'(?P<mark>[A-Z_]{1,20})'\n"""
    r"""(?P<body>(?>(?!(?P=mark))[^\n]*+\n)*+)(?P=mark)\n[ ]*\)\""""
)

_MESSAGE = re.compile(MESSAGE)
_BARE = re.compile(r"(?!=)[\w@%+=:,./~^-]+")
_TIMEOUT = re.compile(r"\Atimeout [0-9][0-9.]*[smhd]? (?!-)")
_QUOTED = re.compile(
    r"""'([^']*)'|\$'((?>[^'\\]++|\\.)*+)'|\$?"((?>[^"\\]++|\\.)*+)"|\\\n|\\(.)|['"].*""", re.DOTALL
)
_ESCAPE_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')
_CODE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|([0-7]{1,3})|(.))", re.DOTALL)

Span = tuple[int, int]


class Word(NamedTuple):
    text: str
    span: Span


def unquoted(source: str) -> str:
    """Expansions stay as they are written."""
    if "'" not in source and '"' not in source and "\\" not in source:
        return source
    if message := _MESSAGE.fullmatch(source):
        return message["body"].rstrip("\n")
    return _QUOTED.sub(_inside, source)


def quoted(text: str) -> str:
    """The one spelling that rules use."""
    return text if _BARE.fullmatch(text) else "'" + text.replace("'", "'\\''") + "'"


def split(spelled: str) -> list[str]:
    """The words that `quoted` spelled."""
    return shlex.split(spelled) if "'" in spelled else spelled.split(" ")


def is_timed(spelled: str) -> bool:
    return _TIMEOUT.match(spelled) is not None


def untimed(spelled: str) -> str:
    """One spelling for every duration of a `timeout` that starts the command."""
    return _TIMEOUT.sub("timeout 0 ", spelled) if spelled.startswith("timeout") else spelled


def program_of(word: str) -> str:
    """`/usr/bin/RM` and `rm.exe` are `rm`: some systems ignore case."""
    return word.rpartition("/")[2].lower().removesuffix(".exe")


def table(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _inside(match: re.Match[str]) -> str:
    single, coded, double, escaped = match.groups()
    if coded is not None:
        return _CODE.sub(_decoded, coded)
    if double is not None:
        return _ESCAPE_IN_QUOTES.sub(r"\1", double) if "\\" in double else double
    if single is not None:
        return single
    return escaped or match[0].removeprefix("\\\n")


def _decoded(match: re.Match[str]) -> str:
    short, long, octal, letter = match.groups()
    if letter:
        return {"n": "\n", "t": "\t"}.get(letter, letter)
    return chr(int(octal, 8) if octal else int(short or long, 16))
