"""Everything that a command prints goes through here, so that nobody's text can drive the terminal."""

import json
import sys
from datetime import datetime
from typing import Any

from elicit_app.cards import invisible
from elicit_app.client.records import Received
from elicit_app.protocol.errors import ElicitError, Invalid


def safe(text: str) -> str:
    return invisible.in_prose(text, "<{}>".format)


def verbatim(text: str) -> str:
    return invisible.in_code(text, "<{}>".format)


def one_line(text: str, width: int | None = None) -> str:
    line = " ".join(safe(text).split())
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def local_time(moment: datetime) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M")


def is_terminal() -> bool:
    return sys.stdout.isatty()


def out(text: str) -> None:
    print(safe(text), flush=True)


def value(text: str) -> None:
    """A bare answer: exact for a script that captures it, and made safe for a terminal."""
    print(safe(text) if is_terminal() else text, flush=True)


def tell(text: str) -> None:
    """To stderr, over the progress line if there is one."""
    print(("\r\x1b[K" if sys.stderr.isatty() else "") + safe(text), file=sys.stderr, flush=True)


def warn(text: str) -> None:
    tell(f"elicit: warning: {text}")


def emit(value: Any, *, indent: int | None = None) -> None:
    """JSON that parses back exactly, whatever the encoding of stdout."""
    text = json.dumps(value, ensure_ascii=sys.stdout.encoding.lower() != "utf-8", indent=indent)
    out(invisible.in_json(text))


def made(record: Received, *, whole: bool) -> int:
    """Print what a command created: its id, or all of it."""
    if whole:
        emit(record.raw)
    else:
        out(record.raw["id"])
    return 0


def table(header: list[str], rows: list[list[str]]) -> None:
    cells = [header, *([one_line(cell, 100) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    out("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def explain(error: ElicitError) -> str:
    if isinstance(error, Invalid) and len(error.problems) > 1:
        lines = [f"  {field}: {message}" if field else f"  {message}" for field, message in error.problems]
        return "\n".join([f"{len(lines)} problems:", *lines])
    return error.message
