"""Presence across processes: their memories take turns in this one, on a clock that the test moves."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from elicit_app.core import presence
from elicit_app.core.presence import claims
from elicit_app.core.presence.visits import HANG_UP_GRACE
from elicit_app.models import Claim, Elicitation, Event, Process


class Cluster:
    """Two processes, and one question that is watched."""

    def __init__(self, team, monkeypatch):
        self.question, self.asker = team.ask("Deploy?"), team.asker
        self.memories = [presence._Memory(), presence._Memory()]
        self.running = [0, 1]
        self.now, self.monkeypatch = timezone.now(), monkeypatch
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        self.enter(0)

    def enter(self, process):
        self.monkeypatch.setattr(presence, "_memory", self.memories[process])

    def events(self):
        found = Event.objects.filter(elicitation=self.question.id, type__startswith="agent.")
        return list(found.order_by("id").values_list("type", flat=True))

    def run(self, seconds, step=1):
        """Each does its background work, and the other hears of it as through the feed."""
        for _ in range(seconds // step):
            self.now += timedelta(seconds=step)
            for process in self.running:
                before = len(self.events())
                self.enter(process)
                presence.sweep()
                if presence.is_flush_due():
                    presence.flush()
                self.enter(1 - process)
                if "agent.waiting" in self.events()[before:]:
                    presence.reconsider(self.question.id)
        self.enter(self.running[0])

    def state(self):
        self.question.refresh_from_db()
        return presence.of(self.question)

    def read(self, process, *, then):
        self.enter(process)
        presence.note_read(self.question, self.asker)
        self.run(then)
        return self.state()[:2]

    def park(self, process, *, listens=False):
        self.enter(process)
        presence.park(self.question.id, listens=listens)
        self.run(1)

    def hang_up(self, process, *, listens=False):
        self.enter(process)
        presence.unpark(self.question.id, HANG_UP_GRACE, listens=listens)
        self.run(2)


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


@either_process
def test_plain_waits_beside_a_listener_write_no_event(cluster, process):
    cluster.park(1, listens=True)
    for _ in range(3):
        cluster.park(process)
        assert cluster.state()[:2] == (True, True)
        cluster.hang_up(process)
    assert cluster.events() == ["agent.waiting"]


@either_process
def test_the_latest_wait_says_whether_the_agent_listens(cluster, process):
    for listens in (True, False, True, False):
        cluster.enter(0 if listens else process)
        presence.poll(cluster.question.id, listens=listens)
        cluster.run(1)
        assert cluster.state()[:2] == (True, listens)


@either_process
def test_an_agent_leaves_with_its_last_wait(cluster, process):
    cluster.park(0, listens=True)
    cluster.park(process)
    cluster.hang_up(0, listens=True)
    assert cluster.state()[:2] == (True, False)
    left_at = cluster.now
    cluster.hang_up(process)
    assert cluster.state() == (False, False, left_at, None)
    assert cluster.events() == ["agent.waiting", "agent.waiting", "agent.left"]
    assert not Claim.objects.exists()


def test_idle_writes_do_not_grow_with_the_waits(cluster, team):
    def idle_writes():
        cluster.run(1)
        with CaptureQueriesContext(connection) as queries:
            cluster.run(60, step=5)
        return [query["sql"].split()[1] for query in queries if not query["sql"].startswith("SELECT")]

    assert idle_writes() == []
    cluster.park(0)
    with_one = idle_writes()
    for _ in range(20):
        presence.park(team.ask().id, listens=False)
    assert idle_writes() == with_one == ["elicit_process"] * 6


@either_process
def test_a_parked_agent_keeps_being_seen(cluster, team, process):
    cluster.park(0)
    cluster.run(100, step=5)
    cluster.enter(process)
    assert cluster.state().waiting
    assert cluster.now - cluster.state().seen_at <= timedelta(seconds=15)
    team.respond(cluster.question, "decline")
    assert cluster.now - cluster.state().seen_at <= timedelta(seconds=15)


def test_a_dead_process_loses_the_waits_that_did_not_move(cluster, team, monkeypatch):
    monkeypatch.setattr(claims, "BATCH", 2)
    abandoned = [team.ask().id for _ in range(3)]
    for key in abandoned:
        presence.park(key, listens=False)
    cluster.park(0)
    died_at, cluster.running = cluster.now, [1]
    cluster.park(1)
    cluster.run(65, step=5)
    assert (cluster.state().waiting, cluster.events()) == (True, ["agent.waiting"])
    for question in Elicitation.objects.filter(pk__in=abandoned):
        assert presence.of(question) == (False, False, died_at, None)
        assert question.events.filter(type="agent.left").count() == 1
    assert (Process.objects.count(), Claim.objects.count()) == (1, 1)


def test_a_process_that_was_taken_for_dead_claims_its_waits_again(cluster):
    cluster.park(0)
    cluster.running = [1]
    cluster.run(65, step=5)
    cluster.running = [1, 0]
    cluster.run(2)
    assert cluster.state().waiting
    assert cluster.events() == ["agent.waiting", "agent.left", "agent.waiting"]


def test_nobody_leaves_because_the_database_was_down(cluster):
    cluster.park(1)
    cluster.now += timedelta(minutes=5)
    cluster.run(3)
    assert (cluster.state().waiting, cluster.events()) == (True, ["agent.waiting"])


def test_a_change_that_could_not_be_stored_is_tried_again(cluster, monkeypatch):
    def fail(*arguments):
        raise OperationalError

    for change in (cluster.park, cluster.hang_up):
        with monkeypatch.context() as outage, pytest.raises(OperationalError):
            outage.setattr(claims, "store", fail)
            change(0)
        cluster.run(1)
    assert cluster.events() == ["agent.waiting", "agent.left"]


def test_an_answered_wait_leaves_nothing_behind(cluster, team):
    cluster.park(0)
    team.respond(cluster.question, "decline")
    presence.unpark(cluster.question.id, HANG_UP_GRACE, listens=False)
    presence.note_read(cluster.question, team.asker)
    cluster.run(1)
    assert not (Claim.objects.exists() or cluster.memories[0].visits or cluster.memories[0].receipts)
    assert cluster.state().collected_at
    assert cluster.events() == ["agent.waiting"]


@pytest.mark.django_db(transaction=True)
def test_an_agent_that_was_waiting_at_the_upgrade_is_said_to_have_left(cluster, team):
    absent, seen_at = team.ask(), cluster.now - timedelta(minutes=1)
    earlier = MigrationExecutor(connection).migrate([("elicit", "0010_submissions")]).apps
    question = earlier.get_model("elicit", "Elicitation").objects.filter(pk=cluster.question.id)
    question.update(agent_seen_at=seen_at, agent_present_until=cluster.now, agent_listens=True)
    call_command("migrate", verbosity=0)
    cluster.run(1)
    assert (cluster.state(), cluster.events()) == ((False, True, seen_at, None), ["agent.left"])
    assert not absent.events.filter(type="agent.left").exists()
