"""daphne, with what it lacks for this job: back-pressure on slow readers, and a graceful stop.

This reaches into daphne and Twisted, so both are pinned. tests/server/test_internals.py lists what it uses.
"""

import asyncio
import gc
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from autobahn.exception import Disconnected
from daphne.http_protocol import HTTPFactory
from daphne.server import Server  # Installs the asyncio reactor, so it must come before Twisted's.
from twisted.internet import defer
from twisted.internet import reactor as installed_reactor

from elicit_app import background
from elicit_app.routing import application
from elicit_app.runtime import metrics
from elicit_app.runtime.hub import hub

# Twisted replaces this module with an object, which a type checker cannot follow.
reactor: Any = installed_reactor

_MAX_UNSENT_BYTES = 1024 * 1024
_STALL_SECONDS = 30
_DRAIN_SECONDS = 10
_LONGEST_PAUSE = 12
# Pings are the largest cost of an idle socket. This still keeps a home router from forgetting it.
_PING_SECONDS = 120


class _Inbox:
    """What daphne uses of `asyncio.Queue`, whose four deques would be a seventh of a parked request."""

    __slots__ = ("_messages", "_readers")

    def __init__(self) -> None:
        self._messages: list[Any] = []
        self._readers: list[asyncio.Future[None]] = []

    def put_nowait(self, message: Any) -> None:
        self._messages.append(message)
        while self._readers:
            if not (reader := self._readers.pop()).done():
                reader.set_result(None)

    async def get(self) -> Any:
        while not self._messages:
            self._readers.append(reader := asyncio.get_running_loop().create_future())
            await reader
        return self._messages.pop(0)


class _Factory(HTTPFactory):
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        # Twisted would look for a form in each POST, on the event loop, and nobody would use what it found.
        protocol.requestFactory = partial(protocol.requestFactory, parsePOSTFormSubmission=False)
        return protocol

    def log(self, request: Any) -> None:
        """Twisted would format an access line that goes nowhere. `runtime.journal` logs requests."""


class _Server(Server):
    def create_application(self, protocol: Any, scope: Any) -> Any:
        inbox = _Inbox()
        scope.setdefault("asgi", {"version": "3.0"})
        task = asyncio.ensure_future(self.application(scope, inbox.get, partial(self.handle_reply, protocol)))
        self.connections[protocol]["application_instance"] = task
        if scope["type"] == "websocket":
            metrics.SOCKETS.inc()
            task.add_done_callback(lambda _: metrics.SOCKETS.dec())
        return inbox

    async def handle_reply(self, protocol: Any, message: Any) -> None:
        if hub.is_closing and message["type"] == "http.response.start":
            # The client's next request then goes to a process that is staying.
            message = {**message, "headers": [*message["headers"], (b"Connection", b"close")]}
        try:
            with _any_size(protocol) if message["type"] == "websocket.send" else nullcontext():
                await super().handle_reply(protocol, message)
        except Disconnected:
            # The other side has begun to close the socket, and the consumer is about to be told.
            return
        if message.get("more_body"):
            # daphne would answer a failure with a second response, and its reaper would die of that.
            # Dropping the connection also shows the client that what it has is not the whole.
            protocol.handle_exception = lambda error: _drop(protocol.transport)
        if message.get("more_body") or message["type"] == "websocket.send":
            await _until_writable(protocol.transport)

    def application_checker(self) -> None:
        self._when_due(super().application_checker)

    def timeout_checker(self) -> None:
        self._when_due(super().timeout_checker)

    def _when_due(self, check: Callable[[], None]) -> None:
        """Each check walks every connection and then schedules itself. With thousands, space them out."""
        reactor.callLater(min(len(self.connections) / 1000, _LONGEST_PAUSE), check)

    def kill_all_applications(self) -> Any:
        return defer.Deferred.fromFuture(asyncio.ensure_future(self._drain()))

    async def _drain(self) -> None:
        """Take no new connections, hand waiters their PENDING, and let running requests finish."""
        self.port.stopListening()
        hub.close()
        deadline = time.monotonic() + _DRAIN_SECONDS
        # A connection that was kept alive can still start a request, so look again each time.
        while (running := self._running()) and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait(running, timeout=left)
        for task in running:
            task.cancel()
        await background.stop()
        # One more turn of the loop writes out the last replies.
        await asyncio.sleep(0.05)

    def _running(self) -> list[asyncio.Task[None]]:
        tasks = (one.get("application_instance") for one in self.connections.values())
        return [task for task in tasks if task and not task.done()]


@contextmanager
def _any_size(protocol: Any) -> Iterator[None]:
    """The limit is for what clients send. autobahn would also apply it to a large card, and jam its chat."""
    limit, protocol.maxMessagePayloadSize = protocol.maxMessagePayloadSize, 0
    try:
        yield
    finally:
        protocol.maxMessagePayloadSize = limit


def _drop(transport: Any) -> None:
    if transport:
        transport.abortConnection()


async def _until_writable(transport: Any) -> None:
    """daphne would buffer without limit. Wait for the reader instead, and drop one that has stalled."""
    deadline = time.monotonic() + _STALL_SECONDS
    while transport and transport.connected and _unsent(transport) > _MAX_UNSENT_BYTES:
        if time.monotonic() > deadline:
            _drop(transport)
            return
        await asyncio.sleep(0.02)


def _unsent(transport: Any) -> int:
    return int(len(transport.dataBuffer) - transport.offset + transport._tempDataLen)


def run(listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Serve on a socket that is already listening, until SIGINT or SIGTERM."""

    async def start() -> None:
        server.port = reactor.adoptStreamPort(listener.fileno(), listener.family, _Factory(server))
        listener.close()
        on_ready()
        await background.start()

    # daphne insists on an endpoint, but cannot adopt an IPv6 socket from one.
    server = _Server(
        application,
        endpoints=["adopted"],
        request_buffer_size=65536,
        server_name="elicit",
        ping_interval=_PING_SECONDS,
    )
    server.endpoints = []
    server.ready_callable = lambda: reactor.callWhenRunning(lambda: asyncio.ensure_future(start()))
    # A collection walks every parked request, so make them rare, and spare them the loaded code.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    server.run()
