"""What the bridge adds to the server's tools, since only it runs where the agent's files are."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from elicit_app.client import AsyncClient
from elicit_app.dialects.parameters import Parameters
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import ElicitError, Invalid, NotFound
from elicit_app.protocol.files import is_file_id, read_carried_id
from elicit_app.schema.files import data_urls

SAVE_FILE = "save_file"

SAVE_FILE_TOOL = {
    "name": SAVE_FILE,
    "description": "Save a file from an answer or a thread on your machine. It never replaces a file.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "id": {"type": "string", "description": "As for get_file."},
            "folder": {"type": "string", "description": "Its full path. It is made if it is missing."},
        },
        "required": ["id", "folder"],
        "additionalProperties": False,
    },
    "annotations": {"readOnlyHint": False, "destructiveHint": False},
}


class Reach:
    """The folders that a model may read and write in. A host's own rules for files do not bind the bridge."""

    def __init__(self, named: list[str] | None) -> None:
        self._folders = list(map(_real, named or _usual_folders()))
        self.in_words = " or ".join(map(str, self._folders)) or "no folder"

    def check(self, path: str, field: str) -> None:
        """Hidden names are where keys and settings are kept."""
        try:
            real = _real(path)
        except (OSError, ValueError):
            raise Invalid.field(field, f"{path!r:.300} is not a path.") from None
        inside = [real.relative_to(folder) for folder in self._folders if real.is_relative_to(folder)]
        if all(any(name.startswith(".") for name in one.parts) for one in inside):
            reach = f"This bridge reaches only what is in {self.in_words}, and nothing hidden there."
            raise Invalid.field(field, f"{path:.300} is out of reach. {reach} Its --files option sets that.")


def _real(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _usual_folders() -> Iterator[str]:
    """Some hosts start their servers in the home folder or at the root. A container may be read-only."""
    with suppress(OSError):
        if not _real("~").is_relative_to(_real(".")):
            yield "."
    with suppress(OSError):
        yield tempfile.gettempdir()


def extend(tools: list[JSONObject], reach: Reach) -> None:
    paths = f" Or, best, the full path of a file in {reach.in_words}."
    for tool in tools:
        with suppress(KeyError):
            tool["inputSchema"]["properties"]["attachments"]["description"] += paths
    if any(tool["name"] == "get_file" for tool in tools):
        tools.append(SAVE_FILE_TOOL)


async def uploaded(client: AsyncClient, reach: Reach, arguments: JSONObject, chat_id: str) -> JSONObject:
    """The arguments, with an id in place of each path."""
    items = Parameters(arguments).items("attachments")
    texts = [one for one in items if isinstance(one, str)]
    for path in filterfalse(is_file_id, texts):
        reach.check(path, "attachments")
    ids = iter(await client._attach(texts, chat_id) or ())
    return arguments | {"attachments": [next(ids) if isinstance(one, str) else one for one in items]}


async def save_file(client: AsyncClient, reach: Reach, arguments: JSONObject) -> JSONObject:
    given = Parameters(arguments)
    given.refuse_unknown(("id", "folder"))
    file, folder = given.text("id", needed="a file's id"), given.text("folder", needed="where to save it")
    given.finish()
    reach.check(folder, "folder")
    if carried := read_carried_id(file):
        question, place = await client.get(carried[0]), carried[1]
        if place >= len(urls := data_urls(question.schema, question.content)):
            raise NotFound("There is no such file.")
        file = urls[place]
    elif not is_file_id(file):
        raise Invalid.field("id", "This is not a file's id.")
    saved = {"path": os.path.abspath(await client.download(file, os.path.join(folder, "")))}
    return {"content": [{"type": "text", "text": json.dumps(saved)}], "structuredContent": saved}


def refusal(error: ElicitError) -> JSONObject:
    """As a tool's result, which the model reads, and not as a fault of the protocol."""
    return {"content": [{"type": "text", "text": error.message}], "isError": True}
