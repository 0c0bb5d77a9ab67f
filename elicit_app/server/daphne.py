"""daphne, with what it lacks for this job: back-pressure on slow readers, large frames, a graceful stop.

This reaches into daphne and Twisted, so both are pinned. tests/server/test_internals.py lists what it uses.
"""

import asyncio
import gc
import socket
import sys
import time
from collections.abc import Callable
from contextvars import Context
from functools import partial
from typing import Any

from daphne.server import Server  # Installs the asyncio reactor, so it must come before Twisted's.
from twisted.internet import defer
from twisted.internet import reactor as installed_reactor

from elicit_app import background
from elicit_app.routing import application
from elicit_app.runtime import metrics, pool
from elicit_app.runtime.hub import hub
from elicit_app.server.connections import Factory, Transport

# Twisted replaces this module with an object, which a type checker cannot follow.
reactor: Any = installed_reactor

_DRAIN_SECONDS = 10
_LONGEST_PAUSE = 12
# Pings are the largest cost of an idle socket. This still keeps a home router from forgetting it.
_PING_SECONDS = 120
# A request gives up Python's lock at each query. Beside a busy thread it waits this long to get it back.
_SWITCH_SECONDS = 0.0002


class _Inbox:
    """What daphne uses of `asyncio.Queue`, whose four deques would be a seventh of a parked request."""

    __slots__ = ("_messages", "_readers", "when_empty")

    def __init__(self) -> None:
        self._messages: list[Any] = []
        self._readers: list[asyncio.Future[Any]] = []
        # Called when a reader has to wait, to fetch more of an upload.
        self.when_empty: Callable[[], None] | None = None

    def put_nowait(self, message: Any) -> None:
        self._messages.append(message)
        self._hand_out()

    def get(self) -> asyncio.Future[Any]:
        """A future, so that watching for a hang-up takes no task."""
        reader = asyncio.get_running_loop().create_future()
        self._readers.append(reader)
        self._hand_out()
        if self.when_empty and not reader.done():
            self.when_empty()
        return reader

    def _hand_out(self) -> None:
        while self._messages and self._readers:
            if not (reader := self._readers.pop(0)).done():
                reader.set_result(self._messages[0])
                # A hang-up stays, for whoever asks next.
                if self._messages[0]["type"] != "http.disconnect":
                    del self._messages[0]


class _Server(Server):
    def create_application(self, protocol: Any, scope: Any) -> Any:
        inbox = _Inbox()
        scope.setdefault("asgi", {"version": "3.0"})
        serving = self.application(scope, inbox.get, partial(self.handle_reply, protocol))
        # The request before it on this connection may be the one to start it, and must pass nothing on.
        task = asyncio.create_task(serving, context=Context())
        self.connections[protocol]["application_instance"] = task
        if scope["type"] == "websocket":
            metrics.SOCKETS.inc()
            task.add_done_callback(lambda _: metrics.SOCKETS.dec())
        return inbox

    async def handle_reply(self, protocol: Any, message: Any) -> None:
        transport = protocol.transport
        if transport and transport.is_behind:
            await transport.caught_up()
        if protocol not in self.connections or "disconnected" in self.connections[protocol]:
            return
        if message["type"] != "websocket.send":
            protocol.handle_reply(message)
        # In any other state one side has begun to close the socket, and the consumer is about to be told.
        elif protocol.state == protocol.STATE_OPEN:
            # autobahn would hold a card to the limit for clients, and format a log line that is off.
            transport.write(protocol.factory.prepareMessage(message["text"].encode()).payloadHybi)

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


def run(listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Serve on a socket that is already listening, until SIGINT or SIGTERM."""

    async def start() -> None:
        server.port = reactor.adoptStreamPort(listener.fileno(), listener.family, Factory(server))
        server.port.transport = Transport
        listener.close()
        on_ready()
        await background.start()

    # daphne insists on an endpoint, but cannot adopt an IPv6 socket from one.
    server = _Server(
        application,
        endpoints=["adopted"],
        server_name="elicit",
        ping_interval=_PING_SECONDS,
    )
    server.endpoints = []
    server.ready_callable = lambda: reactor.callWhenRunning(lambda: asyncio.ensure_future(start()))
    # A collection walks every parked request, so make them rare, and spare them the loaded code.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    sys.setswitchinterval(_SWITCH_SECONDS)
    pool.keep_connections_by_thread()
    server.run()
