"""Find the characters that a reader cannot see, so that each surface can show them by their code."""

import re
import unicodedata
from collections.abc import Callable

# Takes a code such as "U+202E", and gives what to show in the character's place.
Mark = Callable[[str], str]

# Controls, and the characters that hide or reorder text. Joiners and direction marks belong to scripts.
_DECEPTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060\u2066-\u2069\ufeff]")
_NOT_PLAIN_ASCII = re.compile(r"[^\t\n -~]")
# Letters, marks and symbols that draw nothing.
_BLANK_GLYPHS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def in_prose(text: str, mark: Mark) -> str:
    return _DECEPTIVE.sub(lambda found: mark(_code(found[0])), text.replace("\r\n", "\n"))


def in_code(text: str, mark: Mark) -> str:
    """For a command, where every character counts."""

    def shown(found: re.Match[str]) -> str:
        is_unseen = unicodedata.category(found[0])[0] in "CZ" or _BLANK_GLYPHS.match(found[0])
        return mark(_code(found[0])) if is_unseen else found[0]

    return _NOT_PLAIN_ASCII.sub(shown, text)


def _code(character: str) -> str:
    return f"U+{ord(character):04X}"
