"""What the bridge adds to the server's tools, since only it runs where the agent's files are."""

import json
import os
from contextlib import suppress

from elicit_app.client import AsyncClient
from elicit_app.dialects.parameters import Parameters
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import ElicitError, NotFound
from elicit_app.protocol.files import read_carried_id
from elicit_app.schema.files import data_urls

SAVE_FILE = "save_file"

_PATHS = " Or the full path of a file on your machine, which is the best way."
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


def extend(tools: list[JSONObject]) -> None:
    for tool in tools:
        with suppress(KeyError):
            tool["inputSchema"]["properties"]["attachments"]["description"] += _PATHS
    if any(tool["name"] == "get_file" for tool in tools):
        tools.append(SAVE_FILE_TOOL)


async def uploaded(client: AsyncClient, arguments: JSONObject, chat_id: str) -> JSONObject:
    """The arguments, with an id in place of each path."""
    items = Parameters(arguments).items("attachments")
    ids = iter(await client._attach([one for one in items if isinstance(one, str)], chat_id) or ())
    return arguments | {"attachments": [next(ids) if isinstance(one, str) else one for one in items]}


async def save_file(client: AsyncClient, arguments: JSONObject) -> JSONObject:
    given = Parameters(arguments)
    given.refuse_unknown(("id", "folder"))
    file, folder = given.text("id", needed="a file's id"), given.text("folder", needed="where to save it")
    given.finish()
    if carried := read_carried_id(file):
        question, place = await client.get(carried[0]), carried[1]
        if place >= len(urls := data_urls(question.schema, question.content)):
            raise NotFound("There is no such file.")
        file = urls[place]
    saved = {"path": os.path.abspath(await client.download(file, os.path.join(folder, "")))}
    return {"content": [{"type": "text", "text": json.dumps(saved)}], "structuredContent": saved}


def refusal(error: ElicitError) -> JSONObject:
    """As a tool's result, which the model reads, and not as a fault of the protocol."""
    return {"content": [{"type": "text", "text": error.message}], "isError": True}
