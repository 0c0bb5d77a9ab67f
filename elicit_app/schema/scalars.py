"""The value of one box that was typed in."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, tzinfo
from decimal import Decimal
from typing import Any

from elicit_app.protocol import jsontext
from elicit_app.schema import validate, work
from elicit_app.schema.controls import text_of
from elicit_app.schema.fields import BLANK, Field
from elicit_app.schema.judge import accepts
from elicit_app.schema.typed import Unreadable, links, numbers, times

_ENCODED = {
    "uri": links.encoded,
    "uri-reference": links.encoded,
    "url": links.encoded,
    "email": links.mailbox,
}


@dataclass(frozen=True)
class Habits:
    """How the person writes times and numbers. `None` and `""` say that it is not known."""

    zone: tzinfo | None = UTC
    decimal_mark: str = "."


def read(field: Field, text: str, habits: Habits) -> Any:
    if not field.is_time and holds_default(field, text, habits):
        return field.initial
    if not text.strip():
        return BLANK
    work.spend(60 if field.is_time else 5)
    if field.kind == "number" or field.format in _ENCODED:
        work.spend(len(text) * 0.6)
    jsontext.check(text)
    if field.kind == "number":
        return _number(field, text, habits.decimal_mark)
    if field.is_time:
        return _time(field, text.strip(), habits)
    if field.format in _ENCODED:
        return _ENCODED[field.format](text.strip())
    return text.strip() if field.format not in ("", "password") else _lines(text)


def holds_default(field: Field, text: str, habits: Habits) -> bool:
    """Whether `text` is the field's default, as this person's page shows it."""
    shown = text_of(field)
    if field.is_time:
        with suppress(Unreadable):
            return times.is_default(_time(field, text, habits), shown)
    if field.kind == "number":
        shown = shown.replace(".", habits.decimal_mark or ".")
    return bool(text) and _lines(text) == _lines(shown)


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _number(field: Field, text: str, mark: str) -> int | float | str:
    try:
        if field.is_decimal:
            return _decimal(field, numbers.exact(text, mark=mark))
        return numbers.read(text, mark=mark, whole=field.schema.get("type") == "integer")
    except Unreadable:
        if field.is_secret:
            # The reason may quote it.
            raise Unreadable("Enter a number that fits, in plain digits.") from None
        raise


def _decimal(field: Field, exact: Decimal) -> int | float | str:
    """A number where that has the very digits that were typed, and otherwise text."""
    # Text would pass the judge whatever the number's limits.
    if faults := validate.value_faults(field.schema, exact):
        raise Unreadable(faults[0])
    digits = format(exact, "f")
    number = float(digits) if "." in digits else int(digits)
    return number if repr(number) == digits and abs(number) < 2**53 else digits


def _time(field: Field, text: str, habits: Habits) -> str:
    if text == field.initial and accepts(field.schema, text):
        return text
    if habits.zone is None:
        raise Unreadable("The server does not know your browser's time zone, so it cannot read this.")
    spellings = times.spellings(text, format=field.format, zone=habits.zone, default=text_of(field))
    return next((one for one in spellings if accepts(field.schema, one)), spellings[0])
