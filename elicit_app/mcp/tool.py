"""What a tool is and what it is handed, free of the SDK."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from elicit_app.core.caller import Caller
from elicit_app.dialects.parameters import Parameters
from elicit_app.protocol import JSONObject
from elicit_app.runtime.credentials import Bearer


class Visitor(NamedTuple):
    credentials: Bearer
    caller: Caller
    # The chat named in the address, if any.
    chat_id: str


class Dialog(NamedTuple):
    """A form for the client's own dialog. The client then repeats the call, with its reply."""

    message: str
    schema: JSONObject


class DialogReply(NamedTuple):
    action: str
    content: JSONObject


class Image(NamedTuple):
    media_type: str
    content: bytes


class Shown(NamedTuple):
    """Facts about a file, and then its content. Some hosts show only a structured result, so it has none."""

    facts: JSONObject
    content: str | Image | None


@dataclass(frozen=True)
class Call:
    visitor: Visitor
    given: Parameters
    # Takes seconds waited, seconds in all, and a line of text.
    report_progress: Callable[[float, float, str], Awaitable[None]]
    has_dialog: bool
    dialog_reply: DialogReply | None


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: Callable[[Call], Awaitable[JSONObject | Dialog | Shown]]
    arguments: JSONObject
    gives: JSONObject | None
    required: tuple[str, ...] = ()
    is_read_only: bool = False

    @property
    def input_schema(self) -> JSONObject:
        required = {"required": list(self.required)} if self.required else {}
        return {"type": "object", "properties": self.arguments, **required, "additionalProperties": False}


def argument(type: str, description: str, **keywords: Any) -> JSONObject:
    return {"type": type, "description": description, **keywords}
