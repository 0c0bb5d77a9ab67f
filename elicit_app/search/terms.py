"""Text as it is compared. It is folded here, since the databases differ in what they take for a letter."""

import re
import unicodedata

from django.utils.text import unescape_string_literal

LONGEST_QUERY = 200

# Accents, and characters that take no room, with which a command could hide from a search.
_IGNORED = re.compile("[\u0300-\u036f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]+")
# Normalizing a run of combining marks takes the square of its length, so a long one is taken in parts.
_MANY_MARKS = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32})")
_SPACES = re.compile(r"\s{2,}|[^\S ]")
# Phones curl the quotes that are typed, and Turkish has a small I without a dot.
_SAME = str.maketrans("“”„‘’\N{LATIN SMALL LETTER DOTLESS I}", '"""\'\'i')
_CURLED_PHRASE = re.compile(r"(?<!\S)[“„]([^\"“”„]*)[”“](?!\S)")
# Only a quote that starts a word opens a phrase: an apostrophe does not.
_TERM = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')(?!\S)|\S+""")
_CJK = re.compile("[\u2e80-\ud7af\U00020000-\U0003ffff]+")
_FILLER = "\x01"


def fold(text: str) -> str:
    """Without case, accents, widths and runs of white space."""
    if text.isascii():
        return _SPACES.sub(" ", text.lower())
    return _SPACES.sub(" ", "".join(map(_plain_letters, _MANY_MARKS.split(text))))


def _plain_letters(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _IGNORED.sub("", letters).translate(_SAME))


def padded(folded: str) -> str:
    """As it is stored. A Chinese, Japanese or Korean word of one character is then a whole trigram."""
    if folded.isascii():
        return folded
    return _CJK.sub(lambda run: _FILLER + _FILLER.join(run[0]) + _FILLER, folded)


def read(query: str) -> list[str]:
    """Its words and quoted phrases, folded. A match has them all."""
    found = []
    for word in _TERM.findall(_CURLED_PHRASE.sub(r'"\1"', query)):
        is_quoted = word[0] in "\"'" and word[0] == word[-1]
        found.append(fold(unescape_string_literal(word) if is_quoted else word))
    return [term for term in dict.fromkeys(found) if term]
