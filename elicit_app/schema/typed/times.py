"""A picked time, in every spelling that a schema might ask for."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timezone, tzinfo

from elicit_app.schema.typed import Unreadable
from elicit_app.schema.typed.numbers import plain_digits

_OFFSET = "(?:[Zz]|[+-][0-9]{2}:[0-5][0-9])"
_CLOCK = rf"[0-9]{{2}}:[0-9]{{2}}(?::[0-9]{{2}}(?:\.[0-9]+)?)?{_OFFSET}?"
_EXTENDED = {"time": _CLOCK, "date-time": f"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}[Tt ]{_CLOCK}"}
# A time of day is held on a date, so that it can change zone. The date is never written.
_ANY_DAY = date(2000, 1, 2)


def spellings(typed: str, *, format: str, zone: tzinfo, default: str = "") -> list[str]:
    """Every way to write a "date-time" or a "time" that was picked in `zone`, best first."""
    typed = plain_digits(typed)
    picked = _picked(typed, format)
    fraction = _fraction(typed)
    # A picker shows no fraction, so only a typed one can differ from the default's.
    known = _parsed(default, format) if fraction in ("", _fraction(default)) else None
    moment = picked if picked.tzinfo else _in_zone(picked, zone, format, known)

    found = []
    if known and known.tzinfo and _is_same_moment(moment, known, format):
        found = [default]
    elif known and not known.tzinfo and known == picked:
        found = [default, default + _offset(moment)]

    try:
        forms = _with_offsets(moment)
    except OverflowError:
        if found:
            return found
        raise Unreadable("Enter a year from 2 to 9998.") from None
    # An offset that was typed is never dropped.
    if not picked.tzinfo:
        forms.append((moment, ""))
    for at, offset in forms:
        found += [clock + offset for clock in _clocks(at, format, fraction)]
    return list(dict.fromkeys(found))


def is_default(value: object, default: object) -> bool:
    """Whether `value` is `default`, or only adds the offset that a default time lacks."""
    if value == default:
        return True
    if not isinstance(value, str) or not isinstance(default, str):
        return False
    known = _parsed(default, "date-time") or _parsed(default, "time")
    if known is None or known.tzinfo:
        return False
    return bool(re.fullmatch(re.escape(default) + _OFFSET, value))


def rfc_spellings(text: str, format: str) -> list[str] | None:
    """RFC 3339 spellings of an ISO time, taken as UTC if it has no offset. `None` for any other text."""
    moment = _parsed(text, format)
    if moment is None:
        return None
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    forms = [(moment, _offset(moment))]
    with suppress(OverflowError):
        forms = _with_offsets(moment)
    digits = _fraction(text)
    fractions = ["", *(f".{digits:0<6}"[: width + 1] for width in (3, 6, len(digits)) if width)]
    found = [_to_the_second(at, format) + part + offset for at, offset in forms for part in fractions]
    return list(dict.fromkeys(found))


def _picked(typed: str, format: str) -> datetime:
    # A page posts its date box and its time box joined by a T.
    if format != "time" and re.fullmatch(r"[0-9-]+T|T[0-9:.]+", typed):
        raise Unreadable("Finish the date and the time, or clear both.")
    with suppress(ValueError):
        picked = _from_iso(typed, format)
        # Python reads 09.30 as 0.3 seconds past nine.
        if _fraction(typed) or not picked.microsecond:
            return picked.replace(microsecond=0)
    raise Unreadable("Enter a time, such as 09:30." if format == "time" else "Enter a date and a time.")


def _parsed(text: str, format: str) -> datetime | None:
    """To the second. `None` unless `text` is a real time in ISO's extended form."""
    if format in _EXTENDED and re.fullmatch(_EXTENDED[format], text):
        with suppress(ValueError):
            return _from_iso(text, format).replace(microsecond=0)
    return None


def _from_iso(text: str, format: str) -> datetime:
    if format == "time":
        return datetime.combine(_ANY_DAY, time.fromisoformat(text.upper()))
    return datetime.fromisoformat(text.upper())


def _fraction(text: str) -> str:
    """The digits after the seconds. They are kept as text, because `datetime` holds only six."""
    found = re.search("[0-9]{2}:?[0-9]{2}:?[0-9]{2}[.,]([0-9]+)", text)
    return found[1].rstrip("0") if found else ""


def _in_zone(picked: datetime, zone: tzinfo, format: str, known: datetime | None) -> datetime:
    if format == "time":
        now = datetime.now(zone)
        return picked.replace(tzinfo=timezone(now.replace(tzinfo=UTC) - now))
    first, second = picked.replace(tzinfo=zone), picked.replace(tzinfo=zone, fold=1)
    if first.timestamp() > second.timestamp():
        raise Unreadable("The clocks skip this time in your time zone. Pick another.")
    # When the clocks go back an hour comes twice, and the default may be in the second.
    return second if known and known.tzinfo and _is_same_moment(second, known, format) else first


def _is_same_moment(one: datetime, other: datetime, format: str) -> bool:
    apart = one.timestamp() - other.timestamp()
    return apart % 86400 == 0 if format == "time" else apart == 0


def _with_offsets(moment: datetime) -> list[tuple[datetime, str]]:
    in_utc = moment.astimezone(UTC)
    return [(moment, _offset(moment)), (in_utc, "Z"), (in_utc, "+00:00")]


def _offset(moment: datetime) -> str:
    return moment.isoformat().removeprefix(moment.replace(tzinfo=None).isoformat())


def _to_the_second(moment: datetime, format: str) -> str:
    return (moment.time() if format == "time" else moment.replace(tzinfo=None)).isoformat()


def _clocks(moment: datetime, format: str, fraction: str) -> list[str]:
    """`moment` with no offset, at each precision that loses nothing."""
    seconds = _to_the_second(moment, format)
    padded = [f"{seconds}.{fraction.ljust(width, '0')}" for width in (3, 6)]
    if fraction:
        return padded
    return [seconds, *padded] if moment.second else [seconds, *padded, seconds.removesuffix(":00")]
