"""A tool's `attachments`. A path is only ever text here: the bridge reads it, on the agent's own machine."""

from typing import NamedTuple

from django.conf import settings

from elicit_app.core.caller import Caller
from elicit_app.dialects.parameters import Parameters, quoted
from elicit_app.http import uploads
from elicit_app.protocol.errors import Invalid, Problem
from elicit_app.protocol.files import is_file_id
from elicit_app.schema import files


class Inline(NamedTuple):
    name: str
    content: bytes


# Text is a file's id, or else a path.
Attachment = Inline | str


class NeedsUpload(Invalid):
    """The bridge takes the chat from this, uploads the paths there, and calls again."""

    def __init__(self, path: str, chat_id: str) -> None:
        reason = (
            f"{quoted([path])} is not a file's id, and this server reads no paths. Send {{name, text}} or "
            f"{{name, base64}}, or upload it first and send its id: `elicit upload PATH --chat {chat_id}`, "
            f"or POST /api/v1/chats/{chat_id}/files."
        )
        super().__init__([Problem("attachments", reason)])
        self.chat_id = chat_id


def read(given: Parameters) -> list[Attachment]:
    return [
        item if isinstance(item, str) else _inline(Parameters(item, f"attachments[{place}]", given.problems))
        for place, item in enumerate(given.items("attachments"))
    ]


async def store(attachments: list[Attachment], chat_id: str, by: Caller) -> list[str]:
    """Gives their ids. The same call again gives the same ones, so it finds its own pending card."""
    if (most := settings.ELICIT_LIMITS.attachments) < len(attachments):
        raise Invalid.field("attachments", f"That is over the limit of {most} attachments.")
    for one in attachments:
        if isinstance(one, str) and not is_file_id(one):
            raise NeedsUpload(one, chat_id)
    return [
        one.strip() if isinstance(one, str) else (await uploads.store_bytes(*one, chat_id, by=by)).id
        for one in attachments
    ]


def _inline(given: Parameters) -> Inline:
    given.refuse_unknown(("name", "text", "base64"))
    name = given.text("name", needed="the file's name")
    text, encoded = given.text("text"), given.text("base64")
    if (text and encoded) or not ("text" in given or "base64" in given):
        given.report("text", "Send exactly one of text and base64.")
    if not encoded:
        return Inline(name, text.encode())
    decoded = files.embedded(encoded if encoded.startswith("data:") else f"data:;base64,{encoded}")
    if decoded is None:
        given.report("base64", "This is not base64.")
    return Inline(name, decoded.content if decoded else b"")
