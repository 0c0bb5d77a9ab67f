"""Numbers, addresses and times, read the way people type them."""

import math
import re
import unicodedata
from datetime import UTC, date, datetime, time, tzinfo
from decimal import Decimal
from email.utils import getaddresses

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
_AMBIGUOUS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
_GROUPED_WITH_POINTS = re.compile(r"[+-]?[0-9]{1,3}(\.[0-9]{3})+,[0-9]+")
_GROUPED_WITH_SPACES = re.compile(r"[+-]?[0-9]{1,3}([ '’][0-9]{3})+([.,][0-9]+)?")


class Unreadable(ValueError):
    """Its text tells the person what to type instead."""


def number(typed: str, *, whole: bool) -> int | float:
    # Normalising would read 10² as 102.
    if any(unicodedata.category(character) == "No" for character in typed):
        raise Unreadable("Enter a number in plain digits.")
    text = unicodedata.normalize("NFKC", typed).strip().replace("−", "-")
    if _AMBIGUOUS.fullmatch(text):
        readings = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise Unreadable(f"“{text}” could mean {readings}. Type it without the comma.")
    if _GROUPED.fullmatch(text):
        text = text.replace(",", "")
    elif _GROUPED_WITH_POINTS.fullmatch(text):
        text = text.replace(".", "")
    elif _GROUPED_WITH_SPACES.fullmatch(text):
        text = re.sub("[ '’]", "", text)
    text = text.replace(",", ".")
    if len(text) > 400 or not _NUMBER.fullmatch(text):
        raise Unreadable("Enter a whole number." if whole else "Enter a number.")
    if whole and re.fullmatch(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}", text):
        raise Unreadable(f"“{text}” could mean {text.replace('.', '')} or a fraction. Type only the digits.")
    exact = Decimal(text)
    if exact == exact.to_integral_value() and (whole or text.lstrip("+-").isdigit()):
        return int(exact)
    if whole:
        raise Unreadable("Enter a whole number.")
    if not math.isfinite(float(text)) or Decimal(repr(float(text))) != exact:
        raise Unreadable("This number has more digits than can be kept exactly. Round it to 15 digits.")
    return float(text)


def addresses(typed: str) -> list[str]:
    """Split a pasted line of email addresses, dropping display names."""
    if "<" not in typed:
        return [part for part in re.split(r"[\s,;]+", typed) if part]
    found = [address for _, address in getaddresses([re.sub(r"[;\r\n]+", ",", typed).strip(" ,")]) if address]
    return found or [typed.strip()]


def instant(typed: str, zone: tzinfo, default: str) -> str:
    """RFC 3339 for a date and time picked in `zone`; `default` itself if it is the same moment."""
    # A page posts its date box and its time box joined by a T.
    if re.fullmatch(r"[0-9-]+T|T[0-9:.]+", typed):
        raise Unreadable("Finish the date and the time, or clear both.")
    try:
        moment = datetime.fromisoformat(typed)
    except ValueError:
        raise Unreadable("Enter a date and a time.") from None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
        if (moment.utcoffset() or 0) != (moment.replace(fold=1).utcoffset() or 0):
            if _is_same_moment(moment.replace(fold=1), default):
                return default
            if datetime.fromtimestamp(moment.timestamp(), zone).time() != moment.time():
                raise Unreadable("The clocks skip this time in your time zone. Pick another.")
    return default if _is_same_moment(moment, default) else moment.isoformat()


def in_utc(instant: str) -> str:
    try:
        return datetime.fromisoformat(instant).astimezone(UTC).isoformat().replace("+00:00", "Z")
    except OverflowError:
        raise Unreadable("Enter a year from 2 to 9998.") from None


def time_of_day(typed: str, zone: tzinfo) -> str:
    try:
        clock = time.fromisoformat(typed)
    except ValueError:
        raise Unreadable("Enter a time, such as 09:30.") from None
    moment = datetime.combine(date.today(), clock, clock.tzinfo or zone)
    return moment.isoformat().partition("T")[2]


def _is_same_moment(moment: datetime, other: str) -> bool:
    try:
        known = datetime.fromisoformat(other)
    except ValueError:
        return False
    return known.tzinfo is not None and math.floor(known.timestamp()) == math.floor(moment.timestamp())
