"""A read does not change whether an agent listens, whichever process it goes to."""

from datetime import timedelta

import pytest
from django.utils import timezone

from elicit_app.core import presence
from elicit_app.models import Event


class Cluster:
    """Two processes' memories of one question, on a clock that the test moves."""

    def __init__(self, team, monkeypatch):
        self.question, self.asker = team.ask("Deploy?"), team.asker
        self.memories = [presence._Memory(), presence._Memory()]
        self.now, self.monkeypatch = timezone.now(), monkeypatch
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        self.enter(0)

    def enter(self, process):
        self.monkeypatch.setattr(presence, "_memory", self.memories[process])

    def events(self):
        found = Event.objects.filter(elicitation=self.question.id, type__startswith="agent.")
        return list(found.order_by("id").values_list("type", flat=True))

    def run(self, seconds):
        """Each flushes, and the other hears of it as through the feed."""
        for _ in range(seconds):
            for process in (0, 1):
                self.now += timedelta(seconds=0.5)
                before = len(self.events())
                self.enter(process)
                presence.flush()
                self.enter(1 - process)
                for kind in self.events()[before:]:
                    hear = presence.reassert if kind == "agent.left" else presence.reconsider
                    hear(self.question.id)
        self.enter(0)

    def read(self, process, *, then):
        self.enter(process)
        presence.note_read(self.question, self.asker)
        self.run(then)
        self.question.refresh_from_db()
        state = presence.of(self.question)
        return state.waiting, state.listens


@pytest.fixture
def cluster(team, monkeypatch):
    return Cluster(team, monkeypatch)


either_process = pytest.mark.parametrize("process", [0, 1])


@either_process
@pytest.mark.parametrize("listens", [True, False])
def test_reads_beside_a_parked_wait_write_no_event(cluster, process, listens):
    presence.park(cluster.question.id, listens=listens)
    cluster.run(1)
    for seconds in (2, 2, 10, 10):
        assert cluster.read(process, then=seconds) == (True, listens)
    assert cluster.events() == ["agent.waiting"]


@either_process
def test_reads_between_listening_waits_write_no_event(cluster, process):
    for _ in range(3):
        presence.poll(cluster.question.id, listens=True)
        cluster.run(1)
        assert cluster.read(process, then=2) == (True, True)
    assert cluster.events() == ["agent.waiting"]


@either_process
def test_an_agent_that_goes_on_to_only_read_stops_listening_and_then_leaves(cluster, process):
    presence.poll(cluster.question.id, listens=True)
    cluster.run(1)
    states = [cluster.read(process, then=5) for _ in range(3)]
    assert states == [(True, True), (True, False), (True, False)]
    assert cluster.read(process, then=10) == (False, False)


def test_an_agent_that_only_reads_may_move_between_processes(cluster):
    for process in (0, 1, 1, 1, 0):
        assert cluster.read(process, then=4) == (True, False)
    assert cluster.events() == ["agent.waiting"]
