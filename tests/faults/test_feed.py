"""Each event reaches the hub once, whether it comes from this process, from the log, or from both."""

from types import SimpleNamespace

import pytest
from django.utils import timezone

from elicit_app.core import events
from elicit_app.runtime import feed as feeding
from elicit_app.runtime import hub as hubs
from tests.support.loops import run_async
from tests.support.team import Team


class Log:
    """Stands in for the database and the hub."""

    def __init__(self, monkeypatch):
        self.feed, self.stored, self.published, self.reads = feeding.Feed(), [], [], 0
        self.during_read = lambda: None
        monkeypatch.setattr(feeding, "POLL_SECONDS", 0)
        monkeypatch.setattr(feeding, "pool", self)
        monkeypatch.setattr(
            feeding, "hub", SimpleNamespace(publish=lambda one: self.published.append(one.id))
        )

    async def run(self, query, cursor, gaps, limit):
        found = self.stored[cursor:]
        self.reads += len(found)
        self.during_read()
        return found

    def commit(self):
        number = len(self.stored) + 1
        notice = events.Notice(number, "chat", number, events.Type.ASKED, None, None, "", {}, timezone.now())
        self.stored.append(notice)
        return notice

    def follow(self):
        run_async(self.feed.follow())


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


def test_the_log_gives_what_was_announced(team, monkeypatch, django_capture_on_commit_callbacks):
    questions = [team.ask(), Team("bob").ask(), team.ask()]
    entries = [events.Entry(events.Type.COLLECTED, one.chat_id, team.asker, one.id) for one in questions]
    announced = []
    monkeypatch.setattr(events, "listeners", [lambda *notices: announced.extend(notices)])
    with django_capture_on_commit_callbacks(execute=True):
        events.record_all(entries)
    first, second, third = announced
    assert (first.seq + 1, third.seq + 1) == (third.seq, events.next_seq(team.chat.id))
    assert events.unread(first.id - 1, [], 2) == [first, second]
    assert events.unread(second.id, [first.id], 2) == [first, third]


def test_a_late_subscriber_looks_through_recent_events_only_if_one_is_its_own(log, monkeypatch):
    monkeypatch.setattr(hubs, "_RECENT", 10)
    hub = hubs.Hub()
    for number in range(30):
        hub.publish(log.commit()._replace(elicitation_id=f"question-{number}"))
    [missed] = run_async(hub.subscribe("question-20", since=20).take(0))
    assert (missed.elicitation_id, len(hub._last_marks)) == ("question-20", 11)
    monkeypatch.delattr(hubs, "_topics")
    assert run_async(hub.subscribe("question-20", "another", since=21).take(0)) is None
