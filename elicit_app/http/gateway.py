"""Runs Django's synchronous handler on the pool, and parks long polls outside it.

Django's own ASGI handler gives each request a thread and a connection until it ends. Stock WSGI adapters
keep a thread for as long as a client takes to download an export.
"""

import asyncio
import io
import sys
import time
from collections.abc import Awaitable, Callable, Iterator, MutableMapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote_to_bytes

from django.conf import settings

from elicit_app.http import detours, downloads, faults, lanes, uploads
from elicit_app.http.handlers import Handler
from elicit_app.http.middleware import ROUTE
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import ElicitError, Invalid, Problem, TooLarge
from elicit_app.runtime import journal, metrics, pool, transfers
from elicit_app.runtime.hub import hub

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[MutableMapping[str, Any]]]
Send = Callable[[MutableMapping[str, Any]], Awaitable[None]]
Headers = list[tuple[bytes, bytes]]
# Set as `response.park` by a view: given `hub.mark` from before the view ran, it awaits the real body.
Park = Callable[[int], Awaitable[JSONObject]]

_CHUNK = 256 * 1024


@dataclass(slots=True)
class _Reply:
    status: int = 500
    headers: Headers = field(default_factory=list)
    body: bytes = b""
    rest: Iterator[bytes] | None = None
    close: Callable[[], None] | None = None
    # Where `rest` and `close` run.
    run: Callable[..., Awaitable[Any]] = pool.run
    park: Park | None = None
    detour: detours.Work | None = None
    route: str = "other"


class Gateway:
    def __init__(self) -> None:
        self._django = Handler()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        since = hub.mark
        try:
            reply = await self._handle(scope, receive)
            if reply and reply.park:
                # Let go of the view's arguments, which a long wait would otherwise keep.
                waiting, reply.park = reply.park(since), None
                body = jsontext.dumps(await unless_hung_up(receive, waiting)).encode()
                kept = [header for header in reply.headers if header[0].lower() != b"content-length"]
                reply = _Reply(reply.status, [*kept, (b"Content-Length", b"%d" % len(body))], body)
        except ElicitError as error:
            await send_error(send, error)
            return
        if reply:
            await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
            await (_stream(reply, receive, send) if reply.rest else _send_body(send, reply.body))

    async def _handle(self, scope: Scope, receive: Receive) -> _Reply | None:
        started = time.perf_counter()
        extras: dict[str, Any] = {}
        try:
            if uploads.is_upload(scope["method"].encode(), scope["raw_path"]):
                _check_address(scope)
                extras[uploads.BODY] = uploads.Body(_declared_length(scope), receive)
            body = b"" if extras else await read_body(scope, receive)
        except ElicitError as error:
            journal.request("other", scope["method"], error.status, time.perf_counter() - started)
            raise
        if body is None:
            return None
        lanes.enter(scope, body)
        with metrics.ACTIVE.track_inprogress():
            turn = pool.Turn()
            # Only a read is dropped when its client leaves. A person may confirm, and close the tab at once.
            may_be_dropped = turn.must_queue and scope["method"] in ("GET", "HEAD")
            await (unless_hung_up(receive, turn.wait()) if may_be_dropped else turn.wait())
            # From here a hang-up changes nothing: the view ends, and so does what it parks.
            reply = await turn.start(partial(self._run, scope, body, extras))
        if reply.detour:
            extras[detours.OUTCOME] = await detours.outcome(reply.detour)
            reply = await pool.run(self._run, scope, body, extras)
        try:
            # Before the head, so that a file which cannot be opened gets an error.
            if reply.rest:
                reply.body = await reply.run(_next_chunk, reply.rest)
        except ElicitError as error:
            reply.status = error.status
            raise
        finally:
            journal.request(reply.route, scope["method"], reply.status, time.perf_counter() - started)
        return reply

    def _run(self, scope: Scope, body: bytes, extras: dict[str, Any]) -> _Reply:
        reply = _Reply()

        def start_response(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
            reply.status = int(status[:3])
            reply.headers = [_encoded(*header) for header in headers]

        environ = _environ(scope, body)
        environ.update(extras)
        response: Any = self._django(environ, start_response)
        reply.route = environ.get(ROUTE, reply.route)
        if response.streaming:
            reply.rest, reply.close = iter(response), response.close
            reply.run = transfers.run if isinstance(response, downloads.Download) else pool.run
            return reply
        reply.park = getattr(response, "park", None)
        reply.detour = getattr(response, "detour", None)
        reply.body = b"" if reply.park else response.content
        response.close()
        return reply


async def read_body(scope: Scope, receive: Receive) -> bytes | None:
    """The whole body, or `None` if the client left. Refuses what no route could accept."""
    _check_address(scope)
    limit = settings.ELICIT_LIMITS.body_bytes
    declared = _declared_length(scope)
    body = bytearray()
    has_more = True
    while max(declared, len(body)) <= limit:
        if not has_more:
            return bytes(body)
        message = await receive()
        if message["type"] != "http.request":
            return None
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
    reason = f"The request is over the body limit of {limit} bytes."
    raise TooLarge(reason, [Problem("body", reason)])


def _check_address(scope: Scope) -> None:
    if b"%00" in scope["raw_path"] + scope["query_string"]:
        raise Invalid.field("url", "The address cannot hold a NUL character.")


def _declared_length(scope: Scope) -> int:
    return int(dict(scope["headers"]).get(b"content-length", 0))


async def unless_hung_up(receive: Receive, work: Awaitable[Any]) -> Any:
    """Await `work`, and cancel this task if the client disconnects first."""
    task = asyncio.current_task()
    assert task
    watcher = asyncio.ensure_future(receive())
    is_working = True

    def hang_up(done: asyncio.Future[Any]) -> None:
        # Removing the callback would not stop one that is already scheduled.
        if is_working:
            task.cancel()

    watcher.add_done_callback(hang_up)
    try:
        return await work
    finally:
        is_working = False
        watcher.cancel()


async def send_error(send: Send, error: ElicitError) -> None:
    response = faults.json_response(error)
    headers = [(name.encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": error.status, "headers": headers})
    await _send_body(send, response.content)


async def _send_body(send: Send, body: bytes, *, more: bool = False) -> None:
    await send({"type": "http.response.body", "body": body, "more_body": more})


async def _stream(reply: _Reply, receive: Receive, send: Send) -> None:
    """Each chunk may come from another thread, so a streaming view must not keep a cursor open."""

    async def pump() -> None:
        while reply.body:
            await _send_body(send, reply.body, more=True)
            reply.body = await reply.run(_next_chunk, reply.rest)

    try:
        await unless_hung_up(receive, pump())
        await _send_body(send, b"")
    finally:
        if reply.close:
            await asyncio.shield(reply.run(reply.close))


def _next_chunk(pieces: Iterator[bytes]) -> bytes:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= _CHUNK:
            break
    return bytes(chunk)


@lru_cache(maxsize=256)
def _encoded(name: str, value: str) -> tuple[bytes, bytes]:
    """Cached so that parked replies share their headers."""
    return name.encode("latin1"), value.strip().encode("latin1")


@lru_cache(maxsize=256)
def _variable(header: bytes) -> str:
    return "HTTP_" + header.decode("latin1").upper().replace("-", "_")


def _environ(scope: Scope, body: bytes) -> dict[str, Any]:
    host, port = scope.get("server") or ("localhost", 80)
    environ: dict[str, Any] = {}
    for name, value in scope["headers"]:
        key, text = _variable(name), value.decode("latin1")
        environ[key] = (
            f"{environ[key]}{'; ' if key == 'HTTP_COOKIE' else ','}{text}" if key in environ else text
        )
    return environ | {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin1"),
        "QUERY_STRING": scope["query_string"].decode("latin1"),
        "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", ""),
        "CONTENT_LENGTH": str(len(body)),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": (scope.get("client") or [""])[0],
        "wsgi.input": io.BytesIO(body),
        "wsgi.errors": sys.stderr,
        "wsgi.url_scheme": scope.get("scheme", "http"),
    }
