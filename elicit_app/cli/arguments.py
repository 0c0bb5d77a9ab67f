"""Reading the command line as people and models write it."""

import math
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, HelpFormatter, Namespace
from collections.abc import Callable
from functools import partial
from json import JSONDecoder
from pathlib import Path
from typing import Any, NoReturn

from elicit_app import prose
from elicit_app.cli.output import tell, warn
from elicit_app.client import Client, settings
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Invalid, Unauthenticated

Command = Callable[[Namespace], int]

# Somebody is usually watching a command that only reads.
QUICK_RETRY_SECONDS = 2
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


class Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # A fixed width spares argparse importing shutil, and three compressors with it.
        super().__init__(allow_abbrev=False, formatter_class=partial(HelpFormatter, width=80), **options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """A value may start with a dash, as in `--option --force`, unless it is one of our own flags."""
        flags = self._option_string_actions
        words: list[str] = []
        for text in args:
            needs_value = words and words[-1] in flags and flags[words[-1]].nargs is None
            if needs_value and text.startswith("-") and text.partition("=")[0] not in flags:
                words[-1] += f"={text}"
            else:
                words.append(text)
        return super().parse_known_args(words, namespace)

    def error(self, message: str) -> NoReturn:
        """Exit 1: argparse's own 2 means "expired" here."""
        tell(f"{self.prog}: {message}\nSee `{self.prog} --help`.")
        sys.exit(1)


def add_chat(parser: ArgumentParser, help: str = "default: ELICIT_CHAT_ID") -> None:
    parser.add_argument("--chat", "--chat-id", metavar="ID", dest="chat_id", help=help)


def add_attach(add: Callable[..., Any]) -> None:
    add("--attach", action="append", dest="attachments", metavar="PATH", help="a file, or its id; repeat it")


def add_json(parser: ArgumentParser, help: str = "print the whole elicitation") -> None:
    parser.add_argument("--json", action="store_true", help=help)


def agent(**options: Any) -> Client:
    return Client(on_warning=warn, **options)


def person(channel: str = "cli", **options: Any) -> Client:
    """The client of a command that answers."""
    if not (key := settings.variable("ELICIT_USER_KEY")):
        raise Unauthenticated(
            "Answering needs your personal key in ELICIT_USER_KEY. Make one in the browser, under Settings. "
            "An agent key cannot answer."
        )
    return Client(api_key=key, channel=channel, on_warning=warn, **options)


def reader(**options: Any) -> Client:
    """The client of a command that either kind of key may run. The agent's comes first."""
    if settings.variable("ELICIT_USER_KEY") and not settings.variable("ELICIT_API_KEY"):
        return person(**options)
    return agent(**options)


def seconds(text: str) -> float:
    try:
        if 0 <= (value := float(text)) < math.inf:
            return value
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a number of seconds, such as 30 or 2.5")


def duration(text: str) -> float:
    """Seconds, or a number with a unit."""
    try:
        unit = _UNITS.get(text[-1:].lower())
        return seconds(text[:-1]) * unit if unit else seconds(text)
    except ArgumentTypeError:
        raise ArgumentTypeError(f"{text!r} is not a time, such as 900, 30m, 8h or 7d") from None


def word(text: str) -> str:
    return text.strip().lower()


def text_or_stdin(text: str, field: str) -> str:
    return prose.decode(sys.stdin.buffer.read(), field) if text == "-" else text


class _UnfencingDecoder(JSONDecoder):
    """Models often put JSON in a Markdown code block."""

    def decode(self, s: str, *args: Any, **options: Any) -> Any:
        fenced = re.fullmatch(r"\s*```\w*\r?\n(.*)```\s*", s, re.DOTALL)
        text = fenced[1] if fenced else s
        if not text.strip():
            raise ValueError("it is empty")
        return super().decode(text, *args, **options)


def json_object(text: str, field: str) -> JSONObject:
    """An object given inline, as `@file`, or as `@-` for stdin."""
    value = jsontext.loads(_json_source(text, field), field=field, decoder=_UnfencingDecoder)
    if isinstance(value, str):
        # Models often encode JSON twice.
        value = jsontext.loads(value, field=field)
    if not isinstance(value, dict):
        raise Invalid.field(field, "Must be a JSON object.")
    return value


def _json_source(text: str, field: str) -> str | bytes:
    if text.startswith("@"):
        try:
            return sys.stdin.buffer.read() if text == "@-" else Path(text[1:]).expanduser().read_bytes()
        except OSError as error:
            raise Invalid.field(field, f"Cannot read {text[1:]}: {error.strerror}.") from None
    if text.strip().endswith(".json"):
        raise Invalid.field(field, f"To read a file, write @{text}.")
    return text
