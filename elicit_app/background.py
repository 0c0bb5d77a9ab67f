"""The work that every server process does beside serving. Each job is safe on many processes at once."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from django.utils import timezone

from elicit_app.core import presence, statistics, stranding, timers
from elicit_app.delivery import worker
from elicit_app.protocol.errors import Unavailable
from elicit_app.runtime import journal, metrics, pool, relay, transfers
from elicit_app.runtime.feed import feed
from elicit_app.search import indexing

logger = logging.getLogger(__name__)

_DUE_POLL_SECONDS = 0.5
_REVIEW_SECONDS = 600
_PRESENCE_SECONDS = 0.25
_SWEEP_SECONDS = 5
_STATISTICS_SECONDS = 60
_INDEX_SECONDS = 3
_FILES_SECONDS = 600
_RETRY_SECONDS = 1
_STOP_ATTEMPTS = 3
_STOP_SECONDS = 3

_tasks: list[asyncio.Task[None]] = []
_starting = asyncio.Lock()


async def _run_timers() -> None:
    due = await pool.run(timers.run_due)
    until_due = (due - timezone.now()).total_seconds() if due else _DUE_POLL_SECONDS
    await asyncio.sleep(min(until_due, _DUE_POLL_SECONDS))


async def _review_stranded() -> None:
    await pool.run(stranding.review_all)
    await asyncio.sleep(_REVIEW_SECONDS)


async def _store_presence() -> None:
    await asyncio.sleep(_PRESENCE_SECONDS)
    if presence.is_flush_due():
        await pool.run(presence.flush)


async def _sweep_presence() -> None:
    await pool.run(presence.sweep)
    await asyncio.sleep(_SWEEP_SECONDS)


async def _tally() -> None:
    await asyncio.sleep(_STATISTICS_SECONDS)
    while await pool.run(statistics.tally_batch):
        # A backlog is worked off gently, beside the requests.
        await asyncio.sleep(_RETRY_SECONDS)


async def _index() -> None:
    await asyncio.sleep(_INDEX_SECONDS)
    started = time.monotonic()
    # A process that is overtaken leaves the backlog to the other.
    while await pool.run(indexing.advance) is indexing.Progress.MORE_LEFT:
        # Requests have at least half of the time to themselves.
        await asyncio.sleep(time.monotonic() - started)
        started = time.monotonic()


async def _sweep_files() -> None:
    await asyncio.sleep(_FILES_SECONDS)
    # An outage has been logged already, and the next round is soon enough.
    with suppress(Unavailable):
        await transfers.sweep()


def _jobs() -> list[Callable[[], Awaitable[None]]]:
    """Each does one round of its work, sleep included."""
    upkeep = [_run_timers, _review_stranded, _store_presence, _sweep_presence, _tally, _index, _sweep_files]
    return [feed.follow, *upkeep, *relay.jobs(), *worker.jobs()]


async def start() -> None:
    if _tasks:
        return
    async with _starting:
        if not _tasks:
            await feed.open()
            feed.on_own_event.append(journal.event)
            _tasks.extend(asyncio.create_task(_repeat(job)) for job in _jobs())


async def stop() -> None:
    # Before Python 3.12, `wait_for` swallows a cancellation that comes as its work ends, so insist.
    for _ in range(_STOP_ATTEMPTS):
        if running := [task for task in _tasks if task.cancel()]:
            await asyncio.wait(running, timeout=_STOP_SECONDS)
    with suppress(Unavailable):
        await pool.run(presence.flush, leaving=True)


async def _repeat(job: Callable[[], Awaitable[None]]) -> None:
    is_down = False
    while True:
        try:
            await job()
            if is_down:
                logger.warning("%s has the database again.", job.__name__)
            is_down = False
        except Unavailable as error:
            if not is_down:
                logger.warning("%s waits for the database: %s", job.__name__, error.__cause__)
            is_down = True
            await asyncio.sleep(_RETRY_SECONDS)
        except Exception:
            metrics.JOB_FAILURES.labels(job.__name__).inc()
            logger.exception("%s failed, and will run again.", job.__name__)
            await asyncio.sleep(_RETRY_SECONDS)
