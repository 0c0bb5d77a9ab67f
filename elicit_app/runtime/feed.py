"""Feeds the hub: at once with this process's own events, and from the log with everyone else's."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress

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


def _newest_ids() -> list[int]:
    return list(Event.objects.order_by("-id").values_list("id", flat=True)[:_MAX_GAPS])


class Feed:
    def __init__(self) -> None:
        self._cursor = 0
        # Ids below the cursor that have not been seen, and when each was first missed.
        self._gaps: dict[int, float] = {}
        self._published: set[int] = set()
        self._nudged = asyncio.Event()
        self._was_cut_off = False
        # Called on the loop after each event that this process wrote.
        self.on_own_event: list[Callable[[Notice], None]] = []

    async def open(self) -> None:
        loop = asyncio.get_running_loop()
        self._start_after(await pool.run(_newest_ids))

        def from_any_thread(*notices: Notice) -> None:
            told = threading.Event()
            loop.call_soon_threadsafe(publish, notices, told)
            # Or this thread would compete for Python's lock while the agent is being given its answer.
            if notices[0].type == Type.CLOSED and notices[0].elicitation_id in hub.subscriptions:
                told.wait(_GIVE_WAY_SECONDS)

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
            if self._was_cut_off:
                await self._rejoin()
            has_more = await self._read()
        except Unavailable:
            self._was_cut_off = True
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
            hub.publish(notice)
        if len(notices) >= _BATCH:
            return True
        # Only a read that worked can give up on a gap: it may have filled during an outage.
        self._gaps = {gap: since for gap, since in self._gaps.items() if now - since < _GAP_SECONDS}
        return False

    async def _rejoin(self) -> None:
        """A standby that takes over may lack the newest events, and will hand out their ids again."""
        ids = await pool.run(_newest_ids)
        if max(ids, default=0) < self._cursor:
            self._start_after(ids)
            hub.refresh()
            presence.store_again()
        self._was_cut_off = False

    def _start_after(self, ids: list[int]) -> None:
        self._cursor = max(ids, default=0)
        uncommitted = set(range(max(1, self._cursor - _MAX_GAPS + 1), self._cursor)) - set(ids)
        self._gaps = dict.fromkeys(uncommitted, time.monotonic())
        self._published.clear()

    def _is_unread(self, notice: Notice) -> bool:
        return notice.id > self._cursor or notice.id in self._gaps

    def _publish_own(self, *notices: Notice) -> None:
        for notice in notices:
            if self._is_unread(notice):
                self._published.add(notice.id)
                hub.publish(notice)
            for callback in self.on_own_event:
                callback(notice)
        # With no other writer in between, there is nothing to read back.
        while self._cursor + 1 in self._published:
            self._cursor += 1
            self._published.remove(self._cursor)


feed = Feed()
