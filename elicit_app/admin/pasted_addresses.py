"""Email addresses as people paste them: from a mail's header, a list or a spreadsheet."""

import re
import unicodedata
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

_WORD = re.compile(r'[^\s<>,;"()\[\]“”]+')
_HEADING = re.compile(r"(.*[\s,;])?e-?mails?( address(es)?)?([\s,;].*)?|to|cc", re.IGNORECASE)
_LONGEST_ADDRESS = 254


class Pasted(NamedTuple):
    # Each address once, in lower case, with the person's name if one came with it.
    names: dict[str, str]
    # What has an @ but is no address.
    malformed: list[str]
    # What is neither an address nor plainly a name, and so may be a mistyped address.
    passed_over: list[str]


def read(text: str) -> Pasted:
    pasted = Pasted({}, [], [])
    # Mail programs wrap addresses in invisible marks of direction.
    visible = "".join(one for one in text if unicodedata.category(one) != "Cf")
    for line in visible.splitlines():
        _read_line(line, pasted)
    return pasted


def _read_line(line: str, pasted: Pasted) -> None:
    end = 0
    for word in _WORD.finditer(line):
        if "@" not in word[0]:
            continue
        before, end = line[end : word.start()], word.end()
        name = _name_in(before)
        if not name:
            _pass_over(before, pasted)
        address = word[0].strip("'.:").lower().removeprefix("mailto:")
        if not _is_address(address):
            pasted.malformed.append(word[0])
        elif not pasted.names.get(address):
            pasted.names[address] = name
    _pass_over(line[end:], pasted)


def _name_in(before: str) -> str:
    """`Ada Lovelace <`, `"Lovelace, Ada" <`, or the cells to the left in a spreadsheet."""
    name = re.sub(r"(?i)^(to|cc):", "", _trimmed(before))
    last, comma, first = name.partition(",")
    holds_a_list = ";" in name or "," in first or (comma and re.search(r"\w\.\w\w", last))
    if not before.endswith(("<", "\t")) or holds_a_list:
        return ""
    return _trimmed(f"{first} {last}")


def _pass_over(text: str, pasted: Pasted) -> None:
    words = _trimmed(text)
    is_heading = not pasted.names and len(words) < 100 and _HEADING.fullmatch(words)
    if any(map(str.isalpha, words)) and not is_heading and words != "and":
        pasted.passed_over.append(words)


def _trimmed(text: str) -> str:
    return " ".join(text.split()).strip(" <>,;:\"'()[]“”")


def _is_address(address: str) -> bool:
    try:
        validate_email(address)
    except ValidationError:
        return False
    return len(address) <= _LONGEST_ADDRESS
