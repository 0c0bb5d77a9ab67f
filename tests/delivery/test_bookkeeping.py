"""The outbox's rows and leases, in this process and with no network."""

import re
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from elicit_app.core import asking, closing, provisioning, queries
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.delivery import queue
from elicit_app.delivery.outcomes import Failed
from elicit_app.models import Agent, Delivery, Lease

pytestmark = pytest.mark.django_db

URL = "https://hooks.example/elicit"


@pytest.fixture
def asker():
    _, agent, chat = provisioning.provision("ada", "bot")
    caller = Caller(agent.name, "api", agent_id=agent.pk)
    return caller, lambda **fields: asking.ask(chat.id, Question("Go?", **fields), by=caller).elicitation


def test_with_nothing_set_up_asking_and_closing_cost_no_query(asker):
    caller, ask = asker
    with CaptureQueriesContext(connection) as run:
        closing.cancel(queries.elicitation(caller, ask().id), by=caller)
    tables = r'FROM "elicit_agent"|elicit_(delivery|profile|contact|telegram|slack|push)'
    # Whether there is anyone to tell is asked in passing, by statements that are made anyway.
    subjects = [re.sub(r"EXISTS ?\(SELECT 1 [^()]*\)", "…", query["sql"]) for query in run]
    is_made_to_ask = [sql for sql in subjects if "…" in sql and not re.search("FROM|UPDATE|INSERT", sql)]
    assert is_made_to_ask + [sql for sql in subjects if re.search(tables, sql)] == []


def test_the_row_is_written_with_the_change_or_not_at_all(asker):
    caller, ask = asker
    Agent.objects.update(callback_url=URL)
    with transaction.atomic():
        closing.cancel(ask(), by=caller)
        assert Delivery.objects.get().url == URL
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()


def test_a_lane_has_one_holder_and_a_stalled_one_loses_its_say(asker):
    caller, ask = asker
    closing.cancel(ask(callback_url=URL), by=caller)
    [due] = queue.due(["webhook"], [], [])
    batch = queue.begin(due)
    Lease.objects.update(holder="another process")
    assert (queue.due(["webhook"], [], []), queue.begin(due)) == ([], [])
    queue.finish(batch, Failed("late", final=True))
    assert Delivery.objects.get().state == "queued"

    Lease.objects.update(until=timezone.now())
    queue.finish(queue.begin(due), Failed("HTTP 500."))
    assert Delivery.objects.get().outcome == "HTTP 500."


def test_the_first_retry_is_due_well_within_ten_seconds(asker):
    caller, ask = asker
    closing.cancel(ask(callback_url=URL), by=caller)
    queue.finish(queue.begin(queue.due(["webhook"], [], [])[0]), Failed("HTTP 500."))
    assert Delivery.objects.get().due_at < timezone.now() + timedelta(seconds=5)


def test_only_rows_that_ended_long_ago_are_forgotten():
    now = timezone.now()
    for finished_at in (None, now, now - timedelta(days=31)):
        Delivery.objects.create(created_at=now - timedelta(days=40), finished_at=finished_at)
    queue.forget_old()
    assert set(Delivery.objects.values_list("finished_at", flat=True)) == {None, now}
