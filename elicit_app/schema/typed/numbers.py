"""Numbers as people type them. What could mean two numbers is refused."""

import math
import re
import unicodedata
from decimal import Decimal

from elicit_app.schema.typed import Unreadable

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
_AMBIGUOUS = re.compile(r"([+-]?[1-9][0-9]{0,2})([.,])([0-9]{3})")
# The first group of each is what separates the thousands.
_GROUPED = (
    re.compile(r"[+-]?[1-9][0-9]{0,2}(?:([,٬])[0-9]{3})+(?:[.٫][0-9]+)?"),
    re.compile(r"[+-]?[1-9][0-9]?(?:([,٬])[0-9]{2})+\1[0-9]{3}(?:[.٫][0-9]+)?"),
    re.compile(r"[+-]?[1-9][0-9]{0,2}(?:(\.)[0-9]{3})+(?:[,٫][0-9]+)?"),
    re.compile(r"[+-]?[0-9]{1,3}(?:( )[0-9]{3})+(?:[.,٫][0-9]+)?"),
)
# Not U+202E, which shows the digits in reverse order.
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u2066\u2067\u2068\u2069"


def plain_digits(text: str) -> str:
    """`text` with the decimal digits of any script in ASCII."""
    return text if text.isascii() else re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def exact(typed: str, *, mark: str, whole: bool = False) -> Decimal:
    """The number with every digit that was typed. `mark` is the locale's decimal mark, or "" if unknown."""
    return Decimal(_plain(typed, mark, whole))


def read(typed: str, *, mark: str, whole: bool) -> int | float:
    """The number as JSON holds it."""
    text = _plain(typed, mark, whole)
    if whole or text.lstrip("+-").isdigit():
        return int(Decimal(text))
    if not math.isfinite(float(text)) or Decimal(repr(float(text))) != Decimal(text):
        raise Unreadable("This number has more digits than can be kept exactly. Round it to 15 digits.")
    return float(text)


def _plain(typed: str, mark: str, whole: bool) -> str:
    # Normalising would read 10² as 102.
    if any(unicodedata.category(character) == "No" for character in typed):
        raise Unreadable("Enter a number in plain digits.")
    text = unicodedata.normalize("NFKC", typed).strip().strip(_DIRECTION_MARKS + " ")
    text = plain_digits(text).replace("−", "-")
    if ambiguous := _AMBIGUOUS.fullmatch(text):
        before, typed_mark, after = ambiguous.groups()
        if whole:
            raise Unreadable(f"“{text}” could mean {before}{after} or a fraction. Type only the digits.")
        if typed_mark != mark:
            raise Unreadable(f"“{text}” could mean {_readings(before, after, mark)}")
    else:
        text = _ungrouped(re.sub("['’]", " ", text))
    text = re.sub("[,٫]", ".", text)
    if len(text) > 400 or not _NUMBER.fullmatch(text):
        raise Unreadable("Enter a whole number." if whole else "Enter a number.")
    if whole and Decimal(text) != Decimal(text).to_integral_value():
        raise Unreadable("Enter a whole number.")
    return text


def _ungrouped(text: str) -> str:
    for grouping in _GROUPED:
        if grouped := grouping.fullmatch(text):
            return text.replace(grouped[1], "")
    return text


def _readings(before: str, after: str, mark: str) -> str:
    if mark:
        return f"{before}{after} or {before}{mark}{after}. Type the one that you mean."
    # With no mark to trust, a fraction is taken only if it does not have three decimals.
    fraction = f"{before}.{after}"
    clear = fraction.rstrip("0").rstrip(".") if after.endswith("0") else f"{fraction}0"
    return f"{before}{after} or {fraction}. Type {before}{after} or {clear}."
