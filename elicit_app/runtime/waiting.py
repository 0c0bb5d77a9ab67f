"""Waits that hold no thread and no database connection, and cause no query until something happens."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from django.utils import timezone

from elicit_app.core import payloads, presence, queries
from elicit_app.core.caller import Caller
from elicit_app.core.events import Notice, Subject, Type
from elicit_app.core.presence.visits import HANG_UP_GRACE, POLL_GRACE
from elicit_app.protocol import JSONObject, Status, jsontext
from elicit_app.protocol.errors import Unavailable
from elicit_app.protocol.recording import replaced
from elicit_app.protocol.records import ElicitationRecord, unheard
from elicit_app.runtime import metrics, pool
from elicit_app.runtime.credentials import Credentials
from elicit_app.runtime.hub import changes_access, hub, party_topic

T = TypeVar("T")

_RETRY_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Wait:
    """A wait for one question to close or be stranded, or with `wake_on_message` for words on its card."""

    credentials: Credentials
    elicitation_id: str
    timeout: float
    wake_on_message: bool = False
    # The last message of the card's thread that the waiter has seen.
    after: str = ""
    # Any other mark ends the wait. Passing the one that it begins with keeps a caller's loop from spinning.
    known_stranded_at: datetime | None = None

    def read(self, caller: Caller | None = None) -> tuple[Caller, ElicitationRecord]:
        """On a pool thread: the question as it is now. Raises if access has ended."""
        caller = caller or self.credentials.identify()
        return caller, payloads.elicitation(queries.elicitation(caller, self.elicitation_id))

    def is_over(self, elicitation: ElicitationRecord) -> bool:
        is_newly_stranded = elicitation.stranded_at not in (None, self.known_stranded_at)
        return elicitation.status != Status.PENDING or is_newly_stranded or self.has_message(elicitation)

    def has_message(self, elicitation: ElicitationRecord) -> bool:
        return self.wake_on_message and bool(unheard(elicitation, self.after))

    async def resume(self, caller: Caller, elicitation: ElicitationRecord, since: int) -> ElicitationRecord:
        """The question, once the wait is over or has run out. Cancel this when the caller hangs up.

        `elicitation` is from a `read` that began after `hub.mark` was `since`.
        """
        is_asker = caller.agent_id is not None and caller.name == elicitation.agent
        if self.timeout and not self.is_over(elicitation):
            # Thousands of these are parked at once, and as bytes each takes a fifth of the memory.
            packed = jsontext.dumps(elicitation.to_json()).encode()
            del elicitation
            grace = HANG_UP_GRACE
            if is_asker:
                presence.park(self.elicitation_id, listens=self.wake_on_message)
            try:
                elicitation = await self._park(caller, packed, since)
                grace = POLL_GRACE
            finally:
                if is_asker:
                    presence.unpark(self.elicitation_id, grace, listens=self.wake_on_message)
        return _handed_to_asker(elicitation, caller, self.wake_on_message) if is_asker else elicitation

    def reply(self, caller: Caller, elicitation: ElicitationRecord, since: int) -> Awaitable[JSONObject]:
        """`resume`, as JSON. Not a coroutine, which would hold on to `elicitation` for the whole wait."""
        return _as_json(self.resume(caller, elicitation, since))

    async def _park(self, caller: Caller, packed: bytes, since: int) -> ElicitationRecord:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self.timeout
        news = hub.subscribe(self.elicitation_id, party_topic(caller), since=since, wants=self._wants)
        with news, metrics.WAITERS.track_inprogress():
            while True:
                notices = await news.take(deadline)
                match notices:
                    case [
                        Notice(type=Type.CLOSED, subject=Subject(elicitation=ElicitationRecord() as closed))
                    ]:
                        return closed
                if hub.is_closing:
                    # There is no time to read thousands again, and PENDING only means "wait again".
                    elicitation = ElicitationRecord.from_json(json.loads(packed))
                    if not elicitation.expires_at or elicitation.expires_at > timezone.now():
                        return elicitation
                _, elicitation = await _patiently(self.read, deadline)
                if self.is_over(elicitation) or loop.time() >= deadline or hub.is_closing:
                    return elicitation

    def _wants(self, notice: Notice) -> bool:
        if notice.elicitation_id != self.elicitation_id:
            return changes_access(notice)
        is_heard = self.wake_on_message and notice.type == Type.MESSAGE_CREATED
        return is_heard or notice.type in (Type.CLOSED, Type.STRANDED)


async def _as_json(resuming: Awaitable[ElicitationRecord]) -> JSONObject:
    return (await resuming).to_json()


def _handed_to_asker(elicitation: ElicitationRecord, asker: Caller, listens: bool) -> ElicitationRecord:
    if elicitation.status == Status.PENDING:
        presence.poll(elicitation.id, listens=listens)
        return replaced(elicitation, agent_waiting=True)
    if elicitation.collected_at:
        return elicitation
    at = presence.collect(elicitation.id, elicitation.chat_id, asker, elicitation)
    return replaced(elicitation, collected_at=at, agent_seen_at=at)


def people_messages(caller: Caller, chat_id: str, after_seq: int) -> list[JSONObject]:
    queries.require_member(caller, chat_id)
    rows = queries.messages(chat_id).filter(seq__gt=after_seq, user__isnull=False)[:100]
    return [message.to_json() for message in payloads.messages(rows)]


async def for_message(
    credentials: Credentials, caller: Caller, chat_id: str, after_seq: int, timeout: float, since: int
) -> JSONObject:
    """What people write in a chat after `after_seq`, as a page that is empty if the wait ran out."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + timeout

    def read() -> list[JSONObject]:
        return people_messages(credentials.identify(), chat_id, after_seq)

    def wants(notice: Notice) -> bool:
        return notice.type == Type.MESSAGE_CREATED or changes_access(notice)

    found: list[JSONObject] = []
    news = hub.subscribe(chat_id, party_topic(caller), since=since, wants=wants)
    with news, metrics.WAITERS.track_inprogress():
        while not found and loop.time() < deadline:
            await news.take(deadline)
            if hub.is_closing:
                break
            found = await _patiently(read, deadline)
    return {"results": found, "next": None}


async def _patiently(read: Callable[[], T], deadline: float) -> T:
    """Ride out a database outage for as long as the caller meant to wait anyway."""
    while True:
        try:
            return await pool.run(read)
        except Unavailable:
            left = deadline - asyncio.get_running_loop().time()
            if left <= 0 or hub.is_closing:
                raise
            await asyncio.sleep(min(left, _RETRY_SECONDS))
