"""`/mcp`. It bypasses Django, so it checks the host, the origin, the key and the body itself."""

import asyncio
import json
from importlib import import_module
from types import ModuleType
from typing import Any
from urllib.parse import parse_qsl

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from elicit_app.core import policy
from elicit_app.http import faults, lanes
from elicit_app.http.gateway import Receive, Scope, Send, read_body, unless_hung_up
from elicit_app.mcp.tool import Visitor
from elicit_app.protocol import jsontext
from elicit_app.protocol.errors import ElicitError, Forbidden, Invalid, MethodNotAllowed
from elicit_app.runtime import pool
from elicit_app.runtime.credentials import Bearer

PATHS = ("/mcp", "/mcp/")

_INVALID_REQUEST = -32600
# A call's arguments sit this far inside its JSON-RPC message.
_ENVELOPE_DEPTH = 2

_loaded: list[ModuleType] = []


async def serve(scope: Scope, receive: Receive, send: Send) -> None:
    body = None
    try:
        body = await read_body(scope, receive)
        if body is None:
            return
        lanes.enter(scope, body)
        visitor = await unless_hung_up(receive, pool.run(_admit, scope, body))
    except ElicitError as error:
        await _refuse(send, error, body)
        return
    unread = [{"type": "http.request", "body": body}]

    async def replay() -> Any:
        return unread.pop() if unread else await receive()

    if not _loaded:
        # The SDK is slow to import. Start-up does not pay for that, and the event loop does not stop for it.
        _loaded.append(await asyncio.to_thread(import_module, "elicit_app.mcp.server"))
    await _loaded[0].handle(visitor, scope, replay, send)


def _admit(scope: Scope, body: bytes) -> Visitor:
    headers = {name.decode("latin1").lower(): value.decode("latin1") for name, value in scope["headers"]}
    host = headers.get("host", "")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        raise Invalid.field("Host", "Unknown host name. Set ELICIT_PUBLIC_URL or ELICIT_ALLOWED_HOSTS.")
    own_origins = (f"http://{host}", f"https://{host}", settings.ELICIT_PUBLIC_URL)
    if "origin" in headers and headers["origin"] not in own_origins:
        raise Forbidden("A page on another site cannot call this server.")
    credentials = Bearer.from_header(headers.get("authorization", ""), "mcp")
    caller = credentials.identify()
    policy.require_agent(caller)
    if scope["method"] != "POST":
        raise MethodNotAllowed("This is an MCP server on streamable HTTP, without sessions. Use POST.")
    query = dict(parse_qsl(scope["query_string"].decode("latin1")))
    if unknown := sorted(query.keys() - {"chat_id"}):
        raise Invalid.field(unknown[0], "Unknown field. The address takes only chat_id.")
    jsontext.loads(body, nesting=settings.ELICIT_LIMITS.nesting + _ENVELOPE_DEPTH)
    return Visitor(credentials, caller, query.get("chat_id", ""))


async def _refuse(send: Send, error: ElicitError, body: bytes | None) -> None:
    """As a JSON-RPC error, which is the only kind whose message an MCP client shows."""
    detail = {"code": _INVALID_REQUEST, "message": error.message, "data": error.body()["error"]}
    reply = json.dumps({"jsonrpc": "2.0", "id": _request_id(body), "error": detail}).encode()
    headers = [(name.encode(), value.encode()) for name, value in faults.json_response(error).items()]
    if isinstance(error, MethodNotAllowed):
        headers.append((b"Allow", b"POST"))
    await send({"type": "http.response.start", "status": error.status, "headers": headers})
    await send({"type": "http.response.body", "body": reply})


def _request_id(body: bytes | None) -> str | int | None:
    try:
        found = json.loads(body or b"")["id"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return found if isinstance(found, str | int) else None
