"""The few threads that run all Django code, each with one lasting database connection.

Work first takes a place in each of its lanes, and a lane has fewer places than the pool has threads. So what
one chat or caller sends too much of queues behind its own work. All the bookkeeping is on the event loop.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, connections
from django.db.backends.signals import connection_created

from elicit_app.protocol.errors import Unavailable
from elicit_app.runtime import disk

P = ParamSpec("P")
T = TypeVar("T")

DATABASE_FAULTS = (OperationalError, InterfaceError)
_DATABASE_DOWN = "The database cannot be reached just now. Try again shortly."


# Its name, and how many places it has. An empty lane always has room.
Lane = tuple[Hashable, int]

_work_is_for: ContextVar[tuple[Hashable, Hashable] | None] = ContextVar("work_is_for", default=None)
# Only the lanes that are in use.
_taken: dict[Lane, int] = {}
_queues: dict[Lane, deque[asyncio.Future[None]]] = {}
# The last to finish goes next: its connection has the pages cached that SQLite makes the others read again.
_idle: list["_Thread"] = []


def work_for(caller: Hashable, subject: Hashable | None) -> None:
    """Charge what this task runs, and the tasks that it starts, to a caller and to a chat or question."""
    _work_is_for.set((caller, subject))


def caller() -> Hashable:
    """Whom this task's work is charged to, if anyone."""
    charged = _work_is_for.get()
    return charged and charged[0]


def _lanes() -> Iterator[Lane]:
    """Always taken in this order, so that work which queues holds little that others need."""
    threads = settings.ELICIT_THREADS
    if charged := _work_is_for.get():
        caller, subject = charged
        if subject:
            yield ("caller in subject", caller, subject), threads // 4
        yield ("caller", caller), threads // 2
        if subject:
            yield ("subject", subject), threads // 4
        # One thread is left for the health check and the background jobs, which are charged to nobody.
        yield "callers", threads - 1
    yield "threads", threads


async def run(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call synchronous code from the event loop. Raises `Unavailable` while the database is down.

    If this is cancelled, the call either never starts or runs to its end.
    """
    turn = Turn()
    await turn.wait()
    return await turn.start(partial(_guarded, partial(function, *args, **kwargs)))


class Turn:
    """One use of a thread: `wait`, and then `start` at once."""

    def __init__(self) -> None:
        self._lanes = list(_lanes())
        self._held: list[Lane] = []

    @property
    def must_queue(self) -> bool:
        return any(map(_is_full, self._lanes))

    async def wait(self) -> None:
        try:
            for lane in self._lanes:
                if _is_full(lane):
                    await _queue_for(lane)
                else:
                    _taken[lane] = _taken.get(lane, 0) + 1
                self._held.append(lane)
        except asyncio.CancelledError:
            self._leave()
            raise

    def start(self, call: Callable[[], T]) -> asyncio.Future[T]:
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[T] = loop.create_future()
        try:
            thread = _idle.pop() if _idle else _Thread()
        except RuntimeError:
            self._leave()
            raise

        def finish(settle: Callable[[Any], None], value: Any) -> None:
            _idle.append(thread)
            self._leave()
            if not outcome.cancelled():
                settle(value)

        def work() -> None:
            settle: Callable[[Any], None]
            value: Any
            try:
                settle, value = outcome.set_result, call()
            except BaseException as error:
                settle, value = outcome.set_exception, error
            # The loop is closed if the process is on its way out.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(finish, settle, value)

        thread.jobs.put(work)
        return outcome

    def _leave(self) -> None:
        while self._held:
            _give_up(self._held.pop())


def _is_full(lane: Lane) -> bool:
    return lane in _taken and _taken[lane] >= lane[1]


async def _queue_for(lane: Lane) -> None:
    place = asyncio.get_running_loop().create_future()
    _queues.setdefault(lane, deque()).append(place)
    try:
        await place
    except asyncio.CancelledError:
        if not place.cancelled():
            _give_up(lane)
        raise


def _give_up(lane: Lane) -> None:
    """The place passes straight to the next in the queue, so a newcomer cannot get ahead."""
    while _queues.get(lane):
        if not (place := _queues[lane].popleft()).cancelled():
            place.set_result(None)
            return
    _queues.pop(lane, None)
    _taken[lane] -= 1
    if not _taken[lane]:
        del _taken[lane]


class _Thread:
    def __init__(self) -> None:
        self.jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        connection_created.connect(_limit_stalls)
        threading.Thread(target=self._work, name="elicit", daemon=True).start()

    def _work(self) -> None:
        while True:
            self.jobs.get()()


def keep_connections_by_thread() -> None:
    """Before the first thread starts. Django would look for an event loop at each use of a connection."""
    connections.close_all()
    connections._connections = threading.local()  # type: ignore[attr-defined]


def _limit_stalls(connection: Any, **signal: Any) -> None:
    """A process that freezes inside a transaction must not keep its chats locked for everyone."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET idle_in_transaction_session_timeout = '15s'; SET lock_timeout = '20s'")


def unavailable(fault: BaseException) -> Unavailable:
    """What a caller is told of one of `DATABASE_FAULTS`."""
    return Unavailable(disk.FULL if disk.caused(fault) else _DATABASE_DOWN)


def _guarded(call: Callable[[], T]) -> T:
    try:
        return call()
    except DATABASE_FAULTS as error:
        raise unavailable(error) from error
    finally:
        connection.close_if_unusable_or_obsolete()
