"""Hands each event to the waiters and sockets of this process that care about it.

Plain dictionaries, not a channel layer: the in-memory layer sweeps every channel on each receive.
Everything here runs on the event loop.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from itertools import islice
from typing import Self

from elicit_app.core.caller import Caller
from elicit_app.core.events import Notice, Type

_RECENT = 2048
_BACKLOG = 256


def party_topic(caller: Caller) -> Hashable:
    return ("agent", caller.agent_id) if caller.agent_id else ("user", caller.user_id)


def changes_access(notice: Notice) -> bool:
    return notice.type in (Type.ACCESS_CHANGED, Type.MEMBER_REMOVED)


def _topics(notice: Notice) -> Iterator[Hashable]:
    """A question's id, a chat's id, and the person or agent that the event is about."""
    yield from filter(None, (notice.elicitation_id, notice.chat_id))
    for party in ("user", "agent"):
        if party_id := notice.data.get(f"{party}_id"):
            yield party, party_id


class Subscription:
    """A bounded mailbox. When it overflows it turns stale, and its owner re-reads the database."""

    __slots__ = ("_hub", "_notices", "_stale", "_topics", "_waker", "_wants")

    def __init__(self, hub: "Hub", topics: set[Hashable], wants: Callable[[Notice], bool]) -> None:
        self._hub = hub
        self._topics = topics
        self._wants = wants
        self._notices: list[Notice] = []
        self._stale = False
        self._waker: asyncio.Future[None] | None = None

    def __enter__(self) -> Self:
        for topic in self._topics:
            self._hub.subscriptions.setdefault(topic, set()).add(self)
        return self

    def __exit__(self, *error: object) -> None:
        for topic in self._topics:
            subscribers = self._hub.subscriptions[topic]
            subscribers.discard(self)
            if not subscribers:
                del self._hub.subscriptions[topic]

    def offer(self, notice: Notice | None) -> None:
        """`None` says that events may have been missed."""
        if notice is None or len(self._notices) >= _BACKLOG:
            self._stale = True
        elif self._wants(notice):
            self._notices.append(notice)
        else:
            return
        self._wake()

    async def wait(self, deadline: float | None = None) -> None:
        """Until `take` would return at once."""
        if not (self._notices or self._stale or self._hub.is_closing):
            loop = asyncio.get_running_loop()
            self._waker = loop.create_future()
            timer = None if deadline is None else loop.call_at(deadline, self._wake)
            try:
                await self._waker
            finally:
                if timer:
                    timer.cancel()

    async def take(self, deadline: float | None = None) -> list[Notice] | None:
        """The next notices; `None` once stale, at `deadline` on the loop's clock, or at shutdown."""
        await self.wait(deadline)
        notices, self._notices = self._notices, []
        stale, self._stale = self._stale, False
        return None if stale else notices or None

    def _wake(self) -> None:
        if self._waker and not self._waker.done():
            self._waker.set_result(None)


class Hub:
    def __init__(self) -> None:
        self.subscriptions: dict[Hashable, set[Subscription]] = {}
        self.is_closing = False
        # Counts notices. Note it before reading the database, then subscribe `since` it.
        self.mark = 0
        self._recent: deque[Notice] = deque(maxlen=_RECENT)
        # The `mark` of each topic's last notice, while that is among the recent ones.
        self._last_marks: dict[Hashable, int] = {}

    def subscribe(
        self, *topics: Hashable, since: int, wants: Callable[[Notice], bool] = lambda notice: True
    ) -> Subscription:
        subscription = Subscription(self, set(topics), wants)
        missed = self.mark - since
        if missed > len(self._recent):
            subscription.offer(None)
        # In a rush each wait has missed thousands, nearly always of other topics.
        elif any(self._last_marks.get(topic, 0) > since for topic in topics):
            for notice in reversed(list(islice(reversed(self._recent), missed))):
                if any(topic in topics for topic in _topics(notice)):
                    subscription.offer(notice)
        return subscription

    def publish(self, notice: Notice) -> None:
        self.mark += 1
        topics = dict.fromkeys(_topics(notice), self.mark)
        self._last_marks |= topics
        if len(self._recent) == _RECENT:
            for topic in _topics(self._recent[0]):
                if self._last_marks[topic] == self.mark - _RECENT:
                    del self._last_marks[topic]
        # Payloads can be large, and whoever catches up from here can read them instead.
        self._recent.append(notice.without_subject())
        # In the topics' order, so that a waiting agent hears before the sockets.
        for subscription in {one: None for topic in topics for one in self.subscriptions.get(topic, ())}:
            subscription.offer(notice)

    def close(self) -> None:
        self.is_closing = True
        self.refresh()

    def refresh(self) -> None:
        """Make every subscriber read the database again."""
        for subscription in {one for group in self.subscriptions.values() for one in group}:
            subscription.offer(None)


hub = Hub()
