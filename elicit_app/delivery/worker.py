"""Works the outbox on the event loop. Every process runs this; leases keep them out of each other's way."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress

from elicit_app.core import channels, health, outbox
from elicit_app.delivery import leases, queue
from elicit_app.delivery.outcomes import Failed, Skipped
from elicit_app.models import Delivery
from elicit_app.protocol.errors import Unavailable
from elicit_app.runtime import pool

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1
_PARTING_SECONDS = 2
_AT_ONCE = 256
_RECHECK_SECONDS = 60


def jobs() -> list[channels.Job]:
    configured = channels.configured()
    their_own = [job for channel in configured for job in channel.jobs()]
    return [Worker(configured).deliver, _forget_old, _recheck, *their_own]


class Worker:
    def __init__(self, configured: list[channels.Channel]) -> None:
        self._channels = {channel.name: channel for channel in configured}
        self._turns: dict[str, asyncio.Task[None]] = {}
        # The sends under way, by channel and receiver.
        self._load: Counter[tuple[str, str]] = Counter()
        self._woken = asyncio.Event()
        # A backlog must leave the pool's threads, and SQLite's one writer, to requests.
        self._writing = asyncio.Lock()
        loop = asyncio.get_running_loop()

        def from_any_thread() -> None:
            loop.call_soon_threadsafe(self._woken.set)

        outbox.listeners.append(from_any_thread)

    async def deliver(self) -> None:
        """One round: start what is due. If nothing is, sleep until woken or until the next poll."""
        try:
            self._woken.clear()
            if not await self._start_due():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), _POLL_SECONDS)
        except asyncio.CancelledError:
            await self._part()
            raise

    async def _start_due(self) -> bool:
        full = [receiver for channel, receiver in self._load if self._is_full(channel, receiver)]
        has_started = False
        for due in await pool.run(queue.due, list(self._channels), list(self._turns), full):
            if due.lane not in self._turns and not self._is_full(due.channel, due.receiver):
                self._load[due.channel, due.receiver] += 1
                self._turns[due.lane] = asyncio.create_task(self._take_turn(due))
                has_started = True
        return has_started

    def _is_full(self, channel: str, receiver: str) -> bool:
        at_its_limit = self._load[channel, receiver] >= self._channels[channel].at_once
        return at_its_limit or len(self._turns) >= _AT_ONCE

    async def _take_turn(self, due: queue.Due) -> None:
        try:
            async with self._writing:
                batch = await pool.run(queue.begin, due)
            if batch:
                problem = await leases.renewing(due.lane, self._attempt(batch))
                async with self._writing:
                    await pool.run(queue.finish, batch, problem)
        except Exception as error:
            # It is still queued, and is taken up again once its lease has run out.
            if not isinstance(error, Unavailable | leases.Lost):
                logger.exception("The outbox could not be updated for %s.", due.id)
            await asyncio.sleep(_POLL_SECONDS)
        finally:
            del self._turns[due.lane]
            self._load -= Counter([(due.channel, due.receiver)])
            self._woken.set()

    async def _attempt(self, batch: list[Delivery]) -> Failed | Skipped | None:
        try:
            await self._channels[batch[0].channel].send(batch)
        except (Failed, Skipped) as problem:
            return problem
        except Unavailable:
            raise
        except Exception as error:
            logger.exception("Sending %s failed.", batch[0].id)
            return Failed(f"An unexpected {type(error).__name__}. See the server's log.")
        return None

    async def _part(self) -> None:
        """On a graceful stop, let quick sends finish, and hand the rest over at once."""
        if self._turns:
            _, late = await asyncio.wait(self._turns.values(), timeout=_PARTING_SECONDS)
            for task in late:
                task.cancel()
        with suppress(Unavailable):
            await pool.run(leases.release_all)


async def _recheck() -> None:
    """With nothing left to send, a channel that was mended would otherwise stay marked as failing."""
    await recheck()
    await asyncio.sleep(_RECHECK_SECONDS)


async def recheck() -> None:
    down = health.current().filter(part=health.Part.SENDING).values_list("channel", flat=True)
    for name in await pool.run(list, down):
        channel = channels.named(name)
        if channel and await channel.can_send():
            await pool.run(queue.resume, name)


async def _forget_old() -> None:
    await pool.run(queue.forget_old)
    await asyncio.sleep(3600)
