"""Find the characters that a reader cannot see, so that each surface can show them by their code."""

import re
from collections.abc import Callable
from itertools import filterfalse

# Takes a code such as "U+202E", with a count if it stands for a run, and gives what to show in its place.
Mark = Callable[[str], str]
bracketed: Mark = "⟦{}⟧".format

_OPENING_LENGTH = 10_000
_RUN = re.compile(r"([^\t\n -~])\1{7,}+")

# Controls, and the characters that hide or reorder text. Joiners and direction marks belong to scripts.
_DECEPTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060\u2066-\u2069\ufeff]")
_NOT_PLAIN_ASCII = re.compile(r"[^\t\n -~]")
# Letters, marks and symbols that draw nothing.
_BLANK_GLYPHS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def in_prose(text: str, mark: Mark) -> str:
    text = text.replace("\r\n", "\n")
    return _marked(text, _deceptive(text), mark)


def in_code(text: str, mark: Mark) -> str:
    """For a command, where every character counts."""
    if not _NOT_PLAIN_ASCII.search(text):
        return text
    present = "".join(set(text) - {"\t", "\n"})
    # What is not printable is a control, a format character, a separator, or unassigned.
    return _marked(text, [*filterfalse(str.isprintable, present), *_BLANK_GLYPHS.findall(present)], mark)


def in_json(text: str) -> str:
    """As escapes, which parse back to the same text."""
    return text.translate({ord(one): f"\\u{ord(one):04x}" for one in _deceptive(text)})


def opening(text: str) -> str:
    """More than enough to make one line from, so that a line costs no more for a huge text."""
    return text if len(text) <= _OPENING_LENGTH else text[:_OPENING_LENGTH] + "…"


def _deceptive(text: str) -> list[str]:
    return _DECEPTIVE.findall("".join(set(text))) if _DECEPTIVE.search(text) else []


def _marked(text: str, unseen: list[str], mark: Mark) -> str:
    """`mark` is called for each kind of character and each run, and not for each character."""
    if not unseen:
        return text
    marks = {ord(one): mark(f"U+{ord(one):04X}") for one in unseen}

    def counted(run: re.Match[str]) -> str:
        return (
            mark(f"U+{ord(run[1]):04X} \N{MULTIPLICATION SIGN}{len(run[0])}")
            if ord(run[1]) in marks
            else run[0]
        )

    return _RUN.sub(counted, text).translate(marks)
