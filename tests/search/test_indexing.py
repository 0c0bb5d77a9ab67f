"""The index stays true through backlogs, races, crashes, pruning and restoring."""

from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from elicit_app.core import messages, retention
from elicit_app.models import Elicitation, Event, SearchEntry, SearchMark, rows
from elicit_app.models.search import messages_holding
from elicit_app.search import indexing
from elicit_app.search.indexing import Progress
from tests.admin import history
from tests.admin.pages import QUESTIONS, listed, text
from tests.support import services
from tests.support.server import Server
from tests.support.timing import eventually
from tests.support.world import World


@pytest.fixture
def one_batch_a_search(monkeypatch):
    monkeypatch.setattr(indexing, "BATCH_ITEMS", 2)
    monkeypatch.setattr(indexing, "CATCH_UP_SECONDS", -1)


def before_storing(monkeypatch, interruption):
    """Let something happen once, between the reading of a batch and its storing."""
    read = indexing._batch

    def interrupted(ids):
        batch = read(ids)
        monkeypatch.setattr(indexing, "_batch", read)
        interruption()
        return batch

    monkeypatch.setattr(indexing, "_batch", interrupted)


def test_old_questions_are_indexed_newest_first_and_the_page_says_so(root, team, one_batch_a_search):
    now = timezone.now()
    old = history.store([history.question(*team.parties, now - timedelta(days=n + 1)) for n in range(7)])

    page = root.get(QUESTIONS, {"q": "region"})
    assert [row.id for row in page.context["cl"].result_list] == old[:2]
    assert "still being indexed" in text(page) and "export.csv" not in page.text
    refused = root.get(f"{QUESTIONS}export.csv", {"q": "region"})
    assert (refused.status_code, "still being indexed" in refused.text) == (503, True)
    assert listed(root, q=old[-1]) == old[-1:]

    new = team.ask("And this region?")
    assert listed(root, q="region") == [new.id, *old[:6]]
    page = root.get(QUESTIONS, {"q": "region"})
    assert (len(page.context["cl"].result_list), "still being indexed" in text(page)) == (8, False)


def test_a_backlog_of_events_is_taken_in_batches(root, team, one_batch_a_search):
    assert indexing.catch_up()
    asked = [team.ask("Feed the quokka?") for _ in range(5)]
    team.respond(asked[0], "decline", comment="Overfed")

    assert [indexing.advance() for _ in range(3)] == [Progress.MORE_LEFT, Progress.MORE_LEFT, Progress.DONE]
    assert (len(listed(root, q="quokka")), listed(root, q="overfed")) == (5, [asked[0].id])


def test_a_batch_of_long_texts_is_a_short_one(team):
    assert indexing.catch_up()
    for _ in range(3):
        team.ask("word " * (indexing.BATCH_CHARACTERS // 4))
    assert (indexing.advance(), SearchEntry.objects.count()) == (Progress.MORE_LEFT, 1)


def test_with_nothing_new_nothing_is_written(team, django_assert_max_num_queries):
    team.ask()
    assert indexing.catch_up()
    with django_assert_max_num_queries(4) as captured:
        assert indexing.advance() is Progress.DONE
    assert {query["sql"].split()[0] for query in captured} == {"SELECT"}


def test_an_event_that_commits_after_a_later_one(root, team):
    late = team.ask()
    assert indexing.catch_up()
    team.respond(late, "decline", comment="Overfed")
    uncommitted = late.events.get(type=Event.Type.CLOSED)
    Event.objects.filter(pk=uncommitted.pk).delete()
    team.ask("A later question")
    assert listed(root, q="overfed") == []

    uncommitted.save(force_insert=True)
    assert listed(root, q="overfed") == [late.id]
    assert uncommitted.pk not in dict(SearchMark.objects.get().gaps)


def test_an_idle_server_gives_up_on_events_that_never_came(team, monkeypatch):
    pruned, _ = team.ask(), team.ask()
    pruned.events.all().delete()
    assert indexing.catch_up() and SearchMark.objects.get().gaps
    monkeypatch.setattr(indexing, "_GAP_SECONDS", 0)
    assert indexing.catch_up() and SearchMark.objects.get().gaps == []


@pytest.mark.parametrize("is_sweeping", [True, False])
def test_a_slow_process_does_not_store_older_words_over_newer(root, team, monkeypatch, is_sweeping):
    assert is_sweeping or indexing.catch_up()
    question = team.ask()

    def another_process():
        team.respond(question, "decline", comment="Overfed")
        assert indexing.catch_up()

    before_storing(monkeypatch, another_process)
    assert indexing.advance() is Progress.OVERTAKEN
    assert listed(root, q="overfed") == [question.id]


def test_an_expiry_is_indexed(root, team):
    question = team.ask(expires_in=60)
    assert listed(root, q='"nobody answered"') == []
    Elicitation.objects.update(expires_at=timezone.now())
    assert listed(root, q='"nobody answered"') == [question.id]


def test_pruning_takes_the_words_along_even_from_a_batch_under_way(team, monkeypatch):
    team.respond(team.ask("Feed the quokka?"), "decline")
    kept = team.ask("Another quokka?")
    assert indexing.catch_up()
    messages.post(team.chat.id, "A third quokka", by=team.asker)

    before_storing(monkeypatch, lambda: retention.erase(timezone.now() + timedelta(days=1)))
    assert indexing.catch_up()
    assert messages_holding(["quokka"], 10) == [kept.placeholder_id]
    assert SearchEntry.objects.count() == 1
    if connection.vendor == "sqlite":
        found = connection.cursor().execute("SELECT rowid FROM elicit_trigrams('quo')").fetchall()
        assert found == [(SearchEntry.objects.get().pk,)]


@pytest.mark.parametrize("reader_id", [None, 1])
def test_a_search_asks_the_databases_own_index(db, reader_id):
    with CaptureQueriesContext(connection) as captured:
        messages_holding(["quokka"], 10, reader_id=reader_id)
    (sql,) = [query["sql"] for query in captured if query["sql"].startswith("SELECT")]
    explain, index = {
        "sqlite": ("EXPLAIN QUERY PLAN", "elicit_trigrams VIRTUAL TABLE INDEX 0:M"),
        "postgresql": ("EXPLAIN", "Bitmap Index Scan on entry_by_trigram"),
    }[connection.vendor]
    assert index in str(rows.every(f"{explain} {sql}"))


def test_a_database_that_takes_no_writes_can_be_searched(root, team):
    indexed = team.ask("Feed the quokka?")
    assert indexing.catch_up()
    team.ask("Another quokka?")

    def full(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE")):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(full):
        page = root.get(QUESTIONS, {"q": "quokka"})
    assert [row.id for row in page.context["cl"].result_list] == [indexed.id]
    assert "may be missing" in text(page)


def search(world, server, typed):
    cookie = {"Cookie": f"elicit_session={world.session}"}
    return (
        world.person.get(f"{server.url}/search", params={"q": typed}, headers=cookie).raise_for_status().text
    )


def test_two_servers_index_unasked_and_one_may_be_killed(start_server):
    tuned = "elicit_app.background._INDEX_SECONDS=0.01 elicit_app.search.indexing.BATCH_CHARACTERS=1"
    first, second = start_server(TEST_CONSTANTS=tuned), start_server(TEST_CONSTANTS=tuned)
    world = World(first)
    for n in range(30):
        world.respond(world.ask(f"Feed quokka {n}?"), "decline", comment="Overfed").raise_for_status()
    first.kill()

    done = "result = SearchEntry.objects.filter(text__contains='overfed').count()"
    eventually(lambda: second.django(done) == 30)
    assert "Feed <mark>quokka 29</mark>" in search(world, second, '"quokka 29"')
    assert "Traceback" not in first.log + second.log


@pytest.mark.runs_once
def test_a_restore_on_the_other_database_is_indexed_again(start_server, tmp_path):
    source = start_server()
    world = World(source)
    world.ask("Feed Émile in 北京?")
    assert "<mark>Émile</mark>" in search(world, source, "emile")
    assert source.manage("backup", tmp_path / "backup.gz").returncode == 0

    secret = (source.data_dir / "secret_key").read_text()
    moved = Server(tmp_path / "moved", ELICIT_SECRET_KEY=secret, **services.scaled_out(tmp_path))
    try:
        assert moved.manage("restore", tmp_path / "backup.gz").returncode == 0
        assert moved.django("result = SearchEntry.objects.count()") == 0
        assert "<mark>Émile</mark> in <mark>北京</mark>" in search(world, moved.start(), "emile 北京")
    finally:
        moved.close()
