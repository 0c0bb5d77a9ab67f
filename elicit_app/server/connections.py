"""Twisted's TCP and HTTP connections, with bounds on what a peer can make them hold, and less work a request.

This reaches into daphne and Twisted, so both are pinned. tests/server/test_internals.py lists what it uses.
"""

import asyncio
import io
import time
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from daphne.http_protocol import HTTPFactory, WebRequest
from daphne.utils import INVALID_HEADER_VALUE_BYTES
from django.conf import settings
from twisted.internet import main, tcp
from twisted.web.http import NO_BODY_CODES, RESPONSES, HTTPChannel, _MalformedChunkedDataError, toChunk

from elicit_app.http import uploads
from elicit_app.runtime.hub import hub

_MAX_UNSENT_BYTES = 1024 * 1024
_STALL_SECONDS = 30
_LINGER_SECONDS = 10


class Transport(tcp.Server):
    # Bytes from a peer since it fell behind with its reading.
    _read_while_behind = 0

    @property
    def unsent(self) -> int:
        return len(self.dataBuffer) - self.offset + self._tempDataLen

    @property
    def is_behind(self) -> bool:
        return bool(self.connected) and self.unsent > _MAX_UNSENT_BYTES

    def write(self, data: bytes) -> None:
        """Twisted would first ask the event loop if it may: two more system calls, and a turn later."""
        if data and self.connected and not self.unsent:
            sent = self.writeSomeData(data)
            # After a failure the bytes are queued, so the event loop meets it again and deals with it.
            data = data[sent:] if isinstance(sent, int) else data
        if data:
            super().write(data)

    async def caught_up(self) -> None:
        """daphne would buffer without limit. Wait for the reader instead, and drop one that has stalled."""
        unsent, moved_at = self.unsent, time.monotonic()
        while self.is_behind:
            if self.unsent < unsent:
                moved_at = time.monotonic()
            elif time.monotonic() - moved_at > _STALL_SECONDS:
                self.abortConnection()
            unsent = self.unsent
            await asyncio.sleep(0.02)

    def _dataReceived(self, data: bytes | None) -> Any:
        # Each ping adds a pong to what is unsent.
        self._read_while_behind = self._read_while_behind + len(data or b"") if self.is_behind else 0
        if self._read_while_behind > _MAX_UNSENT_BYTES:
            return main.CONNECTION_DONE
        return super()._dataReceived(data)


class _Channel(HTTPChannel):
    """Hands on two kinds of request before their bodies have come. Each is its connection's last.

    One is known to be too large, and `gateway.read_body` refuses it. The other is an upload, whose body is
    read only as fast as the application asks for it.
    """

    transport: Any
    _is_cut_short = False
    # While an upload's body is still wanted, what takes it out of its framing.
    _upload: Any = None
    _owes_continue = False

    def connectionMade(self) -> None:
        super().connectionMade()
        self._host = self.transport.getHost()

    def getHost(self) -> Any:
        """Twisted would ask the system again for each request."""
        return self._host

    def setTimeout(self, period: float | None) -> Any:
        """Twisted would cancel the idle timer for each request, and then make another."""
        is_for_a_request = period is None and self.transport.connected
        return self.timeOut if is_for_a_request else super().setTimeout(period)

    def timeoutConnection(self) -> None:
        if not self._handlingRequest:
            super().timeoutConnection()

    def allHeadersReceived(self) -> None:
        if self.length != 0 and uploads.is_upload(self._command, self._path):
            self._begin_upload()
        elif (self.length or 0) > settings.ELICIT_LIMITS.body_bytes:
            self.requests[-1].gotLength(0)
            self._cut_short()
        else:
            super().allHeadersReceived()

    def rawDataReceived(self, data: bytes) -> None:
        if self._upload:
            self._read_upload(data)
        if self._is_cut_short:
            return
        super().rawDataReceived(data)
        is_unfinished = self.requests and not self._handlingRequest
        if is_unfinished and self.requests[-1].received > settings.ELICIT_LIMITS.body_bytes:
            self._cut_short()
            self.allContentReceived()

    def _begin_upload(self) -> None:
        request = self.requests[-1]
        request.gotLength(0)
        request.is_upload = True
        self._owes_continue = (request.getHeader(b"Expect") or b"").lower() == b"100-continue"
        self._upload = self._transferDecoder
        self._upload.finishCallback = self._end_upload
        self._cut_short()

    def _read_upload(self, data: bytes) -> None:
        self.transport.pauseProducing()
        request = self.requests[-1]
        try:
            self._upload.dataReceived(data)
        except _MalformedChunkedDataError:
            self.transport.abortConnection()
        request.pass_on_body(has_more=self._upload is not None)

    def _end_upload(self, rest: bytes) -> None:
        self._upload = None

    def read_on(self) -> None:
        """The application has taken all of an upload that has come so far."""
        if self._owes_continue:
            self._owes_continue = False
            self._send100Continue()
        self.transport.resumeProducing()

    def _cut_short(self) -> None:
        self._is_cut_short, self.persistent, self.length = True, False, 0

    def loseConnection(self) -> None:
        if not self._is_cut_short:
            super().loseConnection()
            return
        # Most clients send all of a body before they read. Closing now would reset them, reply unseen.
        self._upload = None
        self.transport.resumeProducing()
        self.transport.loseWriteConnection()
        self._abortingCall = self.callLater(_LINGER_SECONDS, self.forceAbortClient)


class _Request(WebRequest):
    """daphne's own takes twice the work, on headers that it copies over and over and on logs that are off."""

    received = 0
    is_upload = False
    content: Any
    _head = b""
    # The same as daphne's, which runs a dozen times a request, in Python.
    __hash__ = object.__hash__

    def __init__(self, channel: _Channel, queued: object = None) -> None:
        # Twisted would look for a form in each POST, on the event loop, and nobody would use what it found.
        super().__init__(channel, parsePOSTFormSubmission=False)

    def gotLength(self, length: int | None) -> None:
        """Always in memory. Twisted's temporary file would stop the event loop, and fail on a full disk."""
        super().gotLength(0)

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        super().handleContentChunk(data)

    def parseCookies(self) -> None:
        """Django does."""

    def process(self) -> None:
        headers = [
            (name.lower(), value)
            for name, values in self.requestHeaders.getAllRawHeaders()
            # In WSGI, such a name could pass for one with a hyphen that a proxy has set.
            if b"_" not in name
            for value in values
        ]
        is_well_formed = self.uri.isascii() and INVALID_HEADER_VALUE_BYTES.isdisjoint(
            b"".join([value for _, value in headers])
        )
        is_socket = not self.is_upload and (self.getHeader(b"Upgrade") or b"").lower() == b"websocket"
        if is_socket or not is_well_formed:
            super().process()
            return
        scope = {
            "type": "http",
            "http_version": self.clientproto.removeprefix(b"HTTP/").decode(),
            "method": self.method.decode(),
            "scheme": "http",
            "path": unquote(self.path),
            "raw_path": self.path,
            "root_path": "",
            "query_string": self.uri.partition(b"?")[2],
            "headers": headers,
            "client": (self.client.host, self.client.port),
            "server": (self.host.host, self.host.port),
        }
        self.application_queue = self.server.create_application(self, scope)
        if self.is_upload:
            self.application_queue.when_empty = self.channel.read_on
            return
        self.application_queue.put_nowait({"type": "http.request", "body": self.content.read()})
        self.content.close()

    def pass_on_body(self, *, has_more: bool) -> None:
        body, self.content = self.content.getvalue(), io.BytesIO()
        self.application_queue.put_nowait({"type": "http.request", "body": body, "more_body": has_more})

    def handle_reply(self, message: Any) -> None:
        if self.finished or self.channel is None:
            return
        if message["type"] == "http.response.start":
            self._start(message["status"], message.get("headers", ()))
            return
        body = message.get("body", b"") if self._has_body else b""
        self.transport.write(self._head + (b"".join(toChunk(body)) if body and self.chunked else body))
        self._head, self.startedWriting = b"", 1
        if not message.get("more_body"):
            self.finish()

    def _start(self, status: int, headers: Any) -> None:
        """The head is kept, to leave in one packet with the body."""
        lines = [b"%s %d %s" % (self.clientproto, status, RESPONSES.get(status, b"")), b"Server: elicit"]
        lines += [_header_line(*header) for header in headers]
        self._has_body = self.method != b"HEAD" and status not in NO_BODY_CODES
        has_length = any(name.lower() == b"content-length" for name, _ in headers)
        self.chunked = self._has_body and not has_length and self.clientproto == b"HTTP/1.1"
        if self.chunked:
            lines.append(b"Transfer-Encoding: chunked")
        # At a stop, the client's next request then goes to a process that is staying.
        if hub.is_closing or not self.channel.persistent:
            lines.append(b"Connection: close")
        self._head = b"\r\n".join([*lines, b"", b""])

    def handle_exception(self, exception: BaseException) -> None:
        if self.startedWriting:
            # This shows the client that what it has is not the whole.
            self.transport.abortConnection()
        else:
            super().handle_exception(exception)


@lru_cache(maxsize=256)
def _header_line(name: bytes, value: bytes) -> bytes:
    return b" ".join((name + b": " + value).splitlines())


class Factory(HTTPFactory):
    def buildProtocol(self, addr: Any) -> Any:
        channel: Any = _Channel()
        channel.factory, channel.requestFactory, channel.timeOut = self, _Request, self.timeOut
        channel.callLater = self.reactor.callLater
        return channel

    def log(self, request: Any) -> None:
        """Twisted would format an access line that goes nowhere. `runtime.journal` logs requests."""
