"""Paths as people type them at a prompt, and as a terminal writes the files that are dragged onto it."""

import os
import shlex
from urllib.parse import urlsplit
from urllib.request import url2pathname


def typed(reply: str) -> list[str]:
    """What names something as it stands is never taken apart."""
    whole = _plain(reply.strip())
    if not whole or os.path.lexists(whole):
        return [whole] if whole else []
    try:
        # On Windows a backslash escapes nothing, and quotes are then left on.
        words = (
            shlex.split(reply)
            if os.name == "posix"
            else [one.strip('"') for one in shlex.split(reply, posix=False)]
        )
    except ValueError:
        return [whole]
    paths = list(map(_plain, words))
    return paths if len(paths) == 1 or any(map(os.path.lexists, paths)) else [whole]


def _plain(text: str) -> str:
    return url2pathname(urlsplit(text).path) if text.startswith("file:///") else os.path.expanduser(text)
