"""The commands that make a new agent key ask its first question."""

import shlex
from typing import NamedTuple

from django.conf import settings

_QUESTION = 'ask "Can you read this?" --option Yes --option No'


class Commands(NamedTuple):
    """For a machine with only the light client, and for one with the whole package."""

    light: str
    whole: str


def commands(key: str, chat_id: str) -> Commands:
    variables = {"ELICIT_URL": settings.ELICIT_PUBLIC_URL, "ELICIT_API_KEY": key, "ELICIT_CHAT_ID": chat_id}
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    return Commands(light=f"{exports}elicit-client {_QUESTION}", whole=f"{exports}elicit {_QUESTION}")
