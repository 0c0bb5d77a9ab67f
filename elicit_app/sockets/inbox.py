"""What waits for one person across their chats. Each frame is a whole snapshot, so none needs replay."""

import asyncio
from typing import NamedTuple

from django.utils import timezone

from elicit_app.core import cursors, frames, inbox, policy, queries
from elicit_app.core.caller import Caller
from elicit_app.core.events import Notice
from elicit_app.protocol import JSONObject
from elicit_app.runtime import pool
from elicit_app.runtime.credentials import Credentials
from elicit_app.runtime.hub import hub, party_topic
from elicit_app.sockets.stream import Stream

# A burst of events becomes one snapshot.
_SETTLE_SECONDS = 0.1


class _Reading(NamedTuple):
    person: Caller
    chat_ids: list[str]
    frame: JSONObject
    # Seconds until a snooze ends, which no event announces.
    wakes_in: float | None


class InboxStream(Stream):
    async def stream(self, credentials: Credentials) -> None:
        since = hub.mark
        reading = await pool.run(_read, credentials, None)
        is_rewound = await pool.run(cursors.is_rewound, self.cursor)
        await self.accept()
        if is_rewound:
            await self.send_frame(frames.REWOUND)
        await self.send_frame(reading.frame)
        if self.is_page:
            await self.send_frame(frames.ready())
        while True:
            notices = await _news(reading, since)
            if hub.is_closing:
                return
            since = hub.mark
            reading = await pool.run(_read, credentials, notices)
            await self.send_frame(reading.frame)


async def _news(reading: _Reading, since: int) -> list[Notice] | None:
    """Wait for a change. `None` says that it may be anything."""
    deadline = None if reading.wakes_in is None else asyncio.get_running_loop().time() + reading.wakes_in
    topics = party_topic(reading.person), *reading.chat_ids
    with hub.subscribe(*topics, since=since, wants=inbox.matters) as news:
        await news.wait(deadline)
        await asyncio.sleep(_SETTLE_SECONDS)
        return await news.take(0)


def _read(credentials: Credentials, notices: list[Notice] | None) -> _Reading:
    person = credentials.identify()
    policy.require_person(person)
    wakes_at = queries.snoozed(person).values_list("snoozed_until", flat=True).first()
    wakes_in = (wakes_at - timezone.now()).total_seconds() if wakes_at else None
    frame = inbox.frame(person, cursors.in_inbox(person), notices)
    return _Reading(person, list(queries.chat_ids(person)), frame, wakes_in)
