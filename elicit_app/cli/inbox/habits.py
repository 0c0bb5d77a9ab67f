"""How the person at this terminal writes times and numbers."""

import locale
import os
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from elicit_app.schema.scalars import Habits


def local_habits() -> Habits:
    return Habits(_zone(), _decimal_mark())


def _zone() -> tzinfo:
    """With its rules where the system has them: a later date may have another offset than today."""
    with suppress(OSError, ValueError, KeyError):
        if name := os.environ.get("TZ"):
            return ZoneInfo(name.removeprefix(":"))
        with open("/etc/localtime", "rb") as file:
            return ZoneInfo.from_file(file)
    return datetime.now().astimezone().tzinfo or UTC


def _decimal_mark() -> str:
    with suppress(locale.Error):
        locale.setlocale(locale.LC_NUMERIC, "")
    return "," if locale.localeconv()["decimal_point"] == "," else "."
