"""Relay MCP between stdio and the server's streamable HTTP endpoint. `bridged_files` has all that it adds."""

import asyncio
import base64
import itertools
import json
import ssl
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

import httpx2

from elicit_app.cli import bridged_files, output
from elicit_app.client import AsyncClient, transport
from elicit_app.client.connection import given
from elicit_app.client.settings import Settings
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import ElicitError
from elicit_app.protocol.files import UPLOAD_TO

# From this version on there is no handshake, and every request carries these two keys.
_NEWER_VERSION = "2026-07-28"
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
_PARSE_ERROR, _INVALID_REQUEST, _INTERNAL_ERROR = -32700, -32600, -32603
_CONNECT_SECONDS = 15
_GRACE_SECONDS = 5


async def relay(settings: Settings, reach: bridged_files.Reach) -> None:
    """Until stdin ends."""
    async with httpx2.AsyncClient(
        verify=transport.tls(verified=transport.is_tls(settings.url)),
        trust_env=False,
        proxy=transport.proxy_for(settings.url),
        headers={
            "Authorization": f"Bearer {settings.api_key}",
            "Accept": "application/json, text/event-stream",
        },
        params={"chat_id": settings.chat_id} if settings.chat_id else None,
        # A call may last as long as a person thinks.
        timeout=httpx2.Timeout(30, read=None),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
    ) as http:
        bridge = _Bridge(http, AsyncClient(settings.url, settings.api_key, on_warning=output.warn), reach)
        async for line in _stdin_lines():
            await bridge.take(line)
        await bridge.close()


class _Bridge:
    """The server keeps no sessions, so the older generation's handshake is remembered here."""

    def __init__(self, http: httpx2.AsyncClient, client: AsyncClient, reach: bridged_files.Reach) -> None:
        self.http = http
        self.client = client
        self.reach = reach
        self.url = f"{client.url}/mcp"
        self.agreed: dict[str, str] = {}
        self.capabilities: JSONObject = {}
        # By id, as JSON: the client's requests in flight, and those that were put to the client.
        self.calls: dict[str, asyncio.Task[None]] = {}
        self.dialogs: dict[str, asyncio.Queue[JSONObject]] = {}
        self.dialog_ids = (f"elicit-{number}" for number in itertools.count())

    async def take(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return _write(_error(None, _PARSE_ERROR, "Each line must be one JSON message."))
        if not isinstance(message, dict):
            return _write(_error(None, _INVALID_REQUEST, "A message must be a JSON object."))
        key, method = json.dumps(message.get("id")), message.get("method")
        if method is None:
            if key in self.dialogs:
                self.dialogs[key].put_nowait(message)
        elif method == "notifications/cancelled":
            # Without a session, hanging up is the only way to cancel.
            if call := self.calls.get(json.dumps(_part(message, "params").get("requestId"))):
                call.cancel()
        elif method == "initialize" and "id" in message:
            await self._answer(message)
        elif "id" in message:
            self.calls[key] = asyncio.create_task(self._answer(message))
            self.calls[key].add_done_callback(lambda _: self.calls.pop(key, None))
        return None

    async def close(self) -> None:
        if self.calls:
            await asyncio.wait(self.calls.values(), timeout=_GRACE_SECONDS)
        for call in self.calls.values():
            call.cancel()

    async def _answer(self, request: JSONObject) -> None:
        """A request always gets a response, so that its caller never hangs."""
        try:
            reply = await (self._call if request["method"] == "tools/call" else self._exchange)(request)
        except ElicitError as error:
            output.warn(error.message)
            reply = _error(None, _INTERNAL_ERROR, error.message)
        if request["method"] == "initialize" and "result" in reply:
            self.agreed = {"MCP-Protocol-Version": reply["result"]["protocolVersion"]}
            self.capabilities = _part(_part(request, "params"), "capabilities")
        if request["method"] == "tools/list":
            bridged_files.extend(_part(reply, "result").get("tools", []), self.reach)
        _write({**reply, "id": request["id"]})

    async def _call(self, request: JSONObject) -> JSONObject:
        """The server sees a call with paths first: it checks the rest, and knows which chat it is for."""
        params = _part(request, "params")
        arguments = _part(params, "arguments")
        relay = self._call_with_dialogs if "elicitation" in self.capabilities else self._exchange
        if params.get("name") == bridged_files.SAVE_FILE:
            try:
                return _own_result(request, await bridged_files.save_file(self.client, self.reach, arguments))
            except ElicitError as error:
                return _own_result(request, bridged_files.refusal(error))
        reply = await relay(request)
        if not (chat_id := _part(_part(reply, "result"), "_meta").get(UPLOAD_TO)):
            return reply
        try:
            arguments = await bridged_files.uploaded(self.client, self.reach, arguments, chat_id)
        except ElicitError as error:
            return _own_result(request, bridged_files.refusal(error))
        return await relay({**request, "params": params | {"arguments": arguments}})

    async def _call_with_dialogs(self, request: JSONObject) -> JSONObject:
        """Call as the newer generation does, and put what the tool needs to the older client as requests."""
        params = _part(request, "params")
        envelope = {_VERSION_KEY: _NEWER_VERSION, _CAPABILITIES_KEY: self.capabilities}
        params = {**params, "_meta": {**_part(params, "_meta"), **envelope}}
        inputs: JSONObject = {}
        while True:
            reply = await self._exchange({**request, "params": params | inputs})
            result = _part(reply, "result")
            if result.pop("resultType", None) != "input_required":
                return reply
            responses = {name: await self._ask(one) for name, one in _part(result, "inputRequests").items()}
            inputs = given(inputResponses=responses, requestState=result.get("requestState"))

    async def _ask(self, request: JSONObject) -> Any:
        id = next(self.dialog_ids)
        replies = self.dialogs[json.dumps(id)] = asyncio.Queue()
        _write({"jsonrpc": "2.0", "id": id, **request})
        try:
            reply = await replies.get()
        except asyncio.CancelledError:
            _write({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
            raise
        finally:
            del self.dialogs[json.dumps(id)]
        if "result" not in reply:
            raise ElicitError(f"The client could not show its dialog: {_part(reply, 'error').get('message')}")
        return reply["result"]

    async def _exchange(self, request: JSONObject) -> JSONObject:
        """The response. What comes before it, such as progress, goes straight to the client."""
        try:
            async with aclosing(await self._post(request)) as response:
                async for message in _messages(response):
                    if "method" not in message:
                        return message
                    _write(message)
        except httpx2.HTTPError as error:
            output.warn(_failure(self.url, error).message)
        raise ElicitError("The server hung up before it replied. A question that was asked is still open.")

    async def _post(self, request: JSONObject) -> httpx2.Response:
        headers = {**(_routing_headers(request) or self.agreed), "Content-Type": "application/json"}
        outgoing = self.http.build_request("POST", self.url, content=json.dumps(request), headers=headers)
        until = time.monotonic() + _CONNECT_SECONDS
        while True:
            try:
                return await self.http.send(outgoing, stream=True)
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                # Only what never arrived is sent again: a tool may not be safe to repeat.
                if time.monotonic() > until:
                    raise _failure(self.url, error) from error
                await asyncio.sleep(0.5)


def _failure(url: str, error: BaseException) -> ElicitError:
    """httpx wraps the error that says what happened."""
    while (cause := error.__cause__ or error.__context__) and not isinstance(error, ssl.SSLError):
        error = cause
    return transport.failure(url, error)


async def _messages(response: httpx2.Response) -> AsyncIterator[JSONObject]:
    if response.headers.get("Content-Type", "").startswith("text/event-stream"):
        async for event in httpx2.EventSource(response, max_event_size=None):
            if event.data:
                yield json.loads(event.data)
    elif response.status_code != 202:
        body = await response.aread()
        try:
            message = json.loads(body)
        except ValueError:
            message = None
        if not (isinstance(message, dict) and "jsonrpc" in message):
            raise transport.refusal(str(response.url), response.status_code, response.headers, body)
        yield message


def _routing_headers(message: JSONObject) -> dict[str, str]:
    """The newer generation repeats parts of each request in its headers."""
    params = _part(message, "params")
    if _VERSION_KEY not in (meta := _part(params, "_meta")):
        return {}
    values = {
        "MCP-Protocol-Version": meta[_VERSION_KEY],
        "Mcp-Method": message.get("method"),
        "Mcp-Name": params.get("name", params.get("uri")),
    }
    return {name: _header_value(value) for name, value in values.items() if isinstance(value, str)}


def _header_value(text: str) -> str:
    if text.isascii() and text.isprintable() and text == text.strip():
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


def _part(message: JSONObject, name: str) -> JSONObject:
    return part if isinstance(part := message.get(name), dict) else {}


def _own_result(request: JSONObject, result: JSONObject) -> JSONObject:
    is_newer = _VERSION_KEY in _part(_part(request, "params"), "_meta")
    return {"jsonrpc": "2.0", "result": result | ({"resultType": "complete"} if is_newer else {})}


def _error(id: Any, code: int, text: str) -> JSONObject:
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": text}}


def _write(message: JSONObject) -> None:
    print(json.dumps(message), flush=True)


async def _stdin_lines() -> AsyncIterator[bytes]:
    """Read on a daemon thread, which works for pipes and files alike and cannot hold up the exit."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        with open(sys.stdin.fileno(), "rb", closefd=False) as stdin:
            for line in filter(bytes.strip, stdin):
                loop.call_soon_threadsafe(lines.put_nowait, line)
        loop.call_soon_threadsafe(lines.put_nowait, b"")

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line
