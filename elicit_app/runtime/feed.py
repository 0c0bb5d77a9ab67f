"""Feeds the hub: at once with this process's own events, and from the log with everyone else's."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from elicit_app.core import events, presence
from elicit_app.core.events import Notice, Type
from elicit_app.models import Event
from elicit_app.protocol.errors import Unavailable
from elicit_app.runtime import pool
from elicit_app.runtime.hub import hub

POLL_SECONDS = 0.5
_BATCH = 500
_GIVE_WAY_SECONDS = 0.002
# PostgreSQL hands out ids before commit, so a skipped id may still appear. A rolled-back one never does.
# This outlasts any transaction: the pool has the database end one that stalls.
_GAP_SECONDS = 120
_MAX_GAPS = 5000


class _Stamp(NamedTuple):
    """Tells an event from a later one that was given the same id."""

    id: int
    at: datetime


def _newest_stamps() -> list[_Stamp]:
    return [_Stamp(*row) for row in Event.objects.order_by("-id").values_list("id", "at")[:_MAX_GAPS]]


def _is_stored(stamp: _Stamp) -> bool:
    return Event.objects.filter(id=stamp.id, at=stamp.at).exists()


class Feed:
    def __init__(self) -> None:
        self._cursor = 0
        # Ids below the cursor that have not been seen, and when each was first missed.
        self._gaps: dict[int, float] = {}
        self._published: set[int] = set()
        self._nudged = asyncio.Event()
        self._newest: _Stamp | None = None
        self._newest_before_outage: _Stamp | None = None
        # Called on the loop after each event that this process wrote.
        self.on_own_event: list[Callable[[Notice], None]] = []

    async def open(self) -> None:
        loop = asyncio.get_running_loop()
        self._start_after(await pool.run(_newest_stamps))

        def from_any_thread(*notices: Notice) -> None:
            if notices[0].type == Type.CLOSED and notices[0].elicitation_id in hub.subscriptions:
                told = threading.Event()
                loop.call_soon_threadsafe(publish, notices, told)
                # Or this thread would compete for Python's lock while the agent is being given its answer.
                told.wait(_GIVE_WAY_SECONDS)
            else:
                loop.call_soon_threadsafe(self._publish_own, *notices)

        def publish(notices: tuple[Notice, ...], told: threading.Event) -> None:
            self._publish_own(*notices)
            # After the tasks that this has woken.
            loop.call_soon(told.set)

        events.listeners.append(from_any_thread)

    def nudge(self) -> None:
        """Read the log now: another process says that it has written."""
        self._nudged.set()

    async def follow(self) -> None:
        """One round: read what is new, then sleep until nudged or until the next poll."""
        self._nudged.clear()
        try:
            if self._newest_before_outage:
                await self._rejoin(self._newest_before_outage)
            has_more = await self._read()
        except Unavailable:
            self._newest_before_outage = self._newest_before_outage or self._newest
            raise
        if not has_more:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._nudged.wait()

    async def _read(self) -> bool:
        now = time.monotonic()
        notices = await pool.run(events.unread, self._cursor, list(self._gaps), _BATCH)
        # Our own events may have moved the cursor meanwhile.
        for notice in filter(self._is_unread, notices):
            self._gaps |= dict.fromkeys(range(max(self._cursor + 1, notice.id - _MAX_GAPS), notice.id), now)
            self._gaps.pop(notice.id, None)
            self._cursor = max(self._cursor, notice.id)
            if notice.id in self._published:
                self._published.discard(notice.id)
                continue
            if notice.type == Type.AGENT_WAITING and notice.elicitation_id:
                presence.reconsider(notice.elicitation_id)
            self._publish(notice)
        if len(notices) >= _BATCH:
            return True
        # Only a read that worked can give up on a gap: it may have filled during an outage.
        self._gaps = {gap: since for gap, since in self._gaps.items() if now - since < _GAP_SECONDS}
        return False

    async def _rejoin(self, known: _Stamp) -> None:
        """A standby that takes over may lack the newest events, and will hand out their ids again."""
        if not await pool.run(_is_stored, known):
            self._start_after(await pool.run(_newest_stamps))
            hub.refresh()
            presence.store_again()
        self._newest_before_outage = None

    def _start_after(self, stamps: list[_Stamp]) -> None:
        ids = {stamp.id for stamp in stamps}
        self._newest = max(stamps, default=None)
        self._cursor = max(ids, default=0)
        uncommitted = set(range(max(1, self._cursor - _MAX_GAPS + 1), self._cursor)) - ids
        self._gaps = dict.fromkeys(uncommitted, time.monotonic())
        self._published.clear()

    def _is_unread(self, notice: Notice) -> bool:
        return notice.id > self._cursor or notice.id in self._gaps

    def _publish(self, notice: Notice) -> None:
        if not self._newest or notice.id > self._newest.id:
            self._newest = _Stamp(notice.id, notice.at)
        hub.publish(notice)

    def _publish_own(self, *notices: Notice) -> None:
        for notice in notices:
            if self._is_unread(notice):
                self._published.add(notice.id)
                self._publish(notice)
            for callback in self.on_own_event:
                callback(notice)
        # With no other writer in between, there is nothing to read back.
        while self._cursor + 1 in self._published:
            self._cursor += 1
            self._published.remove(self._cursor)


feed = Feed()
