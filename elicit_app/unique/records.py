"""Rows as Unique's clients expect them."""

import re
from collections.abc import Iterable
from typing import Any

from django.conf import settings

from elicit_app.calls import summary
from elicit_app.calls.call import Call
from elicit_app.cards import invisible
from elicit_app.core import files, payloads
from elicit_app.models import Chat, Elicitation, Message, Step
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.recording import timestamp

DIALECT = "unique"
ASSISTANT_PREFIX = "assistant_"

# Kept in `origin` and given back, though the chat does not show them.
MESSAGE_EXTRAS = (
    *("assistantId", "originalText", "references", "debugInfo", "gptRequest", "correlation"),
    *("completedAt", "startedStreamingAt", "stoppedStreamingAt"),
    *("segmentKind", "responseTurnId", "segmentIndex"),
)
STEP_EXTRAS = ("details", "references", "uncitedReferences")

_LINE_BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_LABELS = (
    "ID|Status|Mode|Source|Tool|Message|Schema|URL|Chat|Message ID|External ID|Metadata|Response|Responded"
    "|Expires|Created|Updated|Result|elicit"
)
_CLI_LINE = re.compile(rf"(?<=[{_LINE_BREAKS}])(?=[ \t]*(?:Created elicitation|(?:{_LABELS}):))")


def printable(text: str) -> str:
    """Text that cannot pose as a line of the CLI's own output, which scripts read for the status."""
    # The CLI strips colour codes when piped, which would bring what follows one to the start of its line.
    return _CLI_LINE.sub("> ", text.replace("\x1b", "␛"))


def extras(body: Any, names: Iterable[str]) -> JSONObject:
    return {name: body[name] for name in names if body.get(name) is not None}


def elicitation(row: Elicitation, user: str, company: str) -> JSONObject:
    origin = row.origin if row.dialect == DIALECT else {}
    printed = {
        "message": _naming_files(_call_in_words(row) if row.call else row.message, row),
        "toolName": row.tool_name,
        "messageId": origin.get("messageId") or row.placeholder_id,
        "externalElicitationId": origin.get("externalElicitationId"),
    }
    return {
        "id": row.id,
        "object": "elicitation",
        "source": "INTERNAL_TOOL",
        "mode": row.mode,
        "status": row.status,
        **{name: printable(text) if text else None for name, text in printed.items()},
        "schema": row.schema,
        "url": row.url or None,
        "chatId": row.chat_id,
        "companyId": company,
        "userId": row.closed_by if row.responded_by_id else user,
        "mcpServerId": None,
        "metadata": row.metadata or None,
        "responseContent": payloads.approved_arguments(row) if row.call else row.content,
        "respondedAt": timestamp(row.closed_at) if row.responded_by_id else None,
        "createdAt": timestamp(row.created_at),
        "updatedAt": timestamp(row.closed_at or row.created_at),
        "expiresAt": timestamp(row.expires_at),
    }


def _naming_files(text: str, row: Elicitation | Message) -> str:
    """Unique's clients know no files, so the text says that there are some, and where."""
    if not row.attachments:
        return text
    link = settings.ELICIT_PUBLIC_URL + (row if isinstance(row, Elicitation) else row.chat).get_absolute_url()
    return f"{text}\nAttached, at {link}: {', '.join(files.names_of(row.attachments))}".lstrip("\n")


def _call_in_words(row: Elicitation) -> str:
    """Unique's clients know no calls, and a person can accept through them. So the message is all of it."""
    call = Call.of(row.call)
    whole = f"{call.name} {jsontext.dumps(call.arguments)}" + (
        f" in {jsontext.dumps(call.cwd)}" if call.cwd else ""
    )
    reasons = dict.fromkeys(mark["reason"] for mark in row.risks or ())
    lines = [invisible.in_code(f"DANGER {whole}" if row.danger else whole, invisible.bracketed), *reasons]
    return "\n".join(lines if row.message == summary.of(call) else [*lines, row.message])


def message(row: Message) -> JSONObject:
    created_at = timestamp(row.created_at)
    return {
        "id": row.id,
        "object": "message",
        "chatId": row.chat_id,
        "role": row.role.upper(),
        "text": _naming_files(row.text, row) or None,
        **dict.fromkeys(MESSAGE_EXTRAS),
        "assistantId": ASSISTANT_PREFIX + row.author if row.agent_id else None,
        "references": [],
        # A message from any other route was finished when it was posted.
        **({"completedAt": created_at} if row.origin is None else row.origin),
        "createdAt": created_at,
        "updatedAt": timestamp(row.edited_at) or created_at,
    }


def opening(chat: Chat, agent: str) -> JSONObject:
    """Heads the list of a chat where no agent has spoken: the CLI cannot ask until a message names one."""
    blank = message(Message(id=f"msg_opening_{chat.id}", chat=chat, created_at=chat.created_at))
    return blank | {
        "role": "SYSTEM",
        "text": "",
        "debugInfo": {"assistant": {"id": ASSISTANT_PREFIX + agent}},
    }


def step(row: Step) -> JSONObject:
    return {
        "id": row.id,
        "object": "message_log",
        "messageId": row.message_id,
        "text": row.text,
        "status": row.status,
        "order": row.order,
        **dict.fromkeys(STEP_EXTRAS),
        **(row.origin or {}),
        "createdAt": timestamp(row.created_at),
        "updatedAt": timestamp(row.updated_at),
    }


def chat(row: Chat) -> JSONObject:
    return {"id": row.id, "title": row.title, "createdAt": timestamp(row.created_at)}
