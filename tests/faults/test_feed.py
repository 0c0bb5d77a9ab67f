"""Each event reaches the hub once, whether it comes from this process, from the log, or from both."""

import asyncio
from types import SimpleNamespace

import pytest
from django.utils import timezone

from elicit_app.core import events
from elicit_app.runtime import feed as feeding


class Log:
    """Stands in for the database and the hub."""

    def __init__(self, monkeypatch):
        self.feed, self.stored, self.published, self.reads = feeding.Feed(), [], [], 0
        self.during_read = lambda: None
        monkeypatch.setattr(feeding, "POLL_SECONDS", 0)
        monkeypatch.setattr(feeding, "pool", self)
        monkeypatch.setattr(feeding, "hub", SimpleNamespace(publish=lambda one: self.published.append(one.id)))

    async def run(self, query, *arguments):
        if query is events.has_newer:
            return len(self.stored) > arguments[0]
        self.reads += 1
        found = self.stored[self.feed._cursor :]
        self.during_read()
        return found

    def commit(self):
        number = len(self.stored) + 1
        notice = events.Notice(number, "chat", number, events.Type.ASKED, None, None, "", {}, timezone.now())
        self.stored.append(notice)
        return notice

    def follow(self):
        asyncio.run(self.feed.follow())


@pytest.fixture
def log(monkeypatch):
    return Log(monkeypatch)


def test_a_lone_writer_does_not_read_its_events_back(log):
    first, second = log.commit(), log.commit()
    log.feed._publish_own(second)
    log.feed._publish_own(first)
    log.follow()
    assert (log.published, log.reads) == ([2, 1], 0)


def test_our_own_event_does_not_hide_an_earlier_one_from_elsewhere(log):
    log.commit()
    log.feed._publish_own(log.commit())
    log.follow()
    assert log.published == [2, 1]


def test_an_event_that_is_announced_while_it_is_read_is_published_once(log):
    ours = log.commit()
    log.commit()
    log.during_read = lambda: log.feed._publish_own(ours)
    log.follow()
    assert log.published == [1, 2]
