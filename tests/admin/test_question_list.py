import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from elicit_app.models import Elicitation
from tests.admin import history
from tests.admin.pages import QUESTIONS, address, listed, text


def test_each_filter_narrows_the_list(root, team, make_team):
    other = make_team("grace", "reviewer")
    answered = team.respond(team.ask(tool_name="deploy"), content={"answer": "yes"})
    declined = other.respond(other.ask(tool_name="merge"), "decline")
    pending = other.ask(tool_name="deploy")

    assert listed(root) == [pending.id, declined.id, answered.id]
    assert listed(root, status="PENDING") == [pending.id]
    assert listed(root, agent="deployer") == [answered.id]
    assert listed(root, person="grace") == [declined.id]
    assert listed(root, chat=other.chat.id) == [pending.id, declined.id]
    assert listed(root, tool="deploy") == [pending.id, answered.id]
    assert listed(root, tool="deploy", agent=" reviewer ", status="") == [pending.id]
    assert root.get(QUESTIONS).context["cl"].filters.suggest()["tools"] == ["deploy", "merge"]


def test_search_reads_question_answer_comment_and_id(root, team):
    first = team.respond(
        team.ask("Ship the billing service?"), content={"answer": "Zürich"}, comment="100% sure"
    )
    second = team.ask("Which service, billing or 1000 others?", metadata={"ticket": "OPS-7"})

    assert listed(root, q="BILLING service") == [second.id, first.id]
    assert listed(root, q='"billing service"') == [first.id]
    assert listed(root, q="Zürich") == listed(root, q="100%") == listed(root, q=first.id) == [first.id]
    assert listed(root, q="ops-7 deployer") == [second.id]
    assert listed(root, q='" nowhere') == []


def test_days_and_times_are_in_the_persons_zone(root, team):
    midnight = datetime(2025, 3, 9, 18, 30, tzinfo=UTC)
    moments = (midnight - timedelta(microseconds=1), midnight, midnight + timedelta(days=1))
    before, on, after = history.store([history.question(*team.parties, at) for at in moments])
    root.cookies["elicit_zone"] = "Asia/Kolkata"

    assert listed(root, since="2025-03-10", until="2025-03-10") == [on]
    assert listed(root, since="2025-03-10") == [after, on]
    assert listed(root, until="2025-03-09") == [before]
    assert "2025-03-10 00:00" in text(root.get(QUESTIONS))


def test_the_date_filter_agrees_with_real_ids(root, team):
    question = team.ask()
    day = question.created_at.date()
    assert listed(root, since=day, until=day) == [question.id]


@pytest.mark.parametrize(
    ("filters", "complaint"),
    [
        ({"status": "MAYBE"}, "MAYBE is not one of the available choices"),
        ({"agent": "nobody"}, "There is no agent named “nobody”"),
        ({"since": "soon"}, "Enter a valid date"),
        ({"until": "9999-12-31"}, "less than or equal to"),
        ({"since": "2025-02-02", "until": "2025-02-01"}, "before the first day"),
        ({"key__digest__gt": "a"}, "There is no filter named key__digest__gt"),
        ({"q": "x" * 201}, "at most 200 characters"),
    ],
)
def test_a_bad_filter_is_named_and_matches_nothing(root, team, filters, complaint):
    team.ask()
    assert complaint in text(root.get(QUESTIONS, filters))
    assert listed(root, **filters) == []
    export = root.get(f"{QUESTIONS}export.csv", filters)
    assert export.status_code == 400
    assert complaint in export.json()["error"]["message"]


def test_pages_cover_every_match_once_in_both_directions(root, team):
    now = timezone.now()
    rows = [
        history.question(*team.parties, now - timedelta(hours=n), tool_name="ab"[n % 2]) for n in range(240)
    ]
    expected = history.store(rows)[::2]

    def walk(query, link):
        pages = [root.get(QUESTIONS + query).context["cl"]]
        while getattr(pages[-1], link):
            pages.append(root.get(QUESTIONS + getattr(pages[-1], link)).context["cl"])
        return pages

    older = walk("?tool=a", "older_url")
    assert [row.id for page in older for row in page.result_list] == expected
    newer = walk(older[-1].newer_url, "newer_url")
    assert [row.id for page in reversed(newer) for row in page.result_list] == expected[:100]


def test_a_read_after_the_deadline_says_expired(root, team):
    def overdue():
        question = team.ask(expires_in=60)
        Elicitation.objects.filter(pk=question.pk).update(expires_at=timezone.now())
        return question

    assert [overdue().id] == listed(root, status="EXPIRED")
    assert "Nobody answered in time" in text(root.get(address(overdue())))
    overdue()
    assert root.get("/admin/").context["total"]["pending"] == 0
    overdue()
    assert b"PENDING" not in root.get(f"{QUESTIONS}export.csv").getvalue()


def plan(sql):
    return " ".join(row[-1] for row in connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}"))


@pytest.mark.parametrize(
    ("filters", "index"),
    [
        ({}, "sqlite_autoindex"),
        ({"until": "2099-01-01"}, "sqlite_autoindex"),
        ({"status": "CANCELLED"}, "question_by_status"),
        ({"status": "PENDING", "agent": "deployer"}, "question_by_status"),
        ({"status": "ACCEPTED", "agent": "deployer"}, "question_by_agent"),
        ({"status": "ACCEPTED", "tool": "deploy"}, "question_by_tool"),
        ({"person": "ada", "agent": "deployer"}, "answer_by_person"),
        ({"danger": "yes", "status": "ACCEPTED"}, "question_by_danger"),
        ({"danger": "no", "rule": "none", "status": "ACCEPTED"}, "question_by_status"),
    ],
)
def test_the_list_takes_a_fixed_number_of_queries_and_no_sort_or_count(root, team, filters, index):
    statuses = ["PENDING", "ACCEPTED", "CANCELLED"] * 3
    columns = {"tool_name": "deploy", "danger": filters.get("danger") == "yes"}
    history.store(
        [history.question(*team.parties, timezone.now(), status=one, **columns) for one in statuses]
    )
    with CaptureQueriesContext(connection) as queries:
        assert len(listed(root, **filters)) >= 3
    statements = [query["sql"] for query in queries]

    # A name is looked up, and a person's votes are listed beside their answers.
    assert len(statements) == 9 + ("agent" in filters) + 2 * ("person" in filters)
    assert not [sql for sql in statements if "COUNT(" in sql or "DISTINCT" in sql or "OFFSET" in sql]
    # PostgreSQL rightly ignores indexes on a table this small.
    if connection.vendor == "sqlite":
        pages = [plan(sql) for sql in statements if sql.endswith("LIMIT 51")]
        assert index in pages[0]
        assert "TEMP B-TREE" not in " ".join(pages)


def test_the_admins_indexes_do_not_draw_queries_away_from_a_chats_own(team):
    questions = Elicitation.objects.filter(chat=team.chat, agent=team.agent, status="ACCEPTED").order_by("id")
    assert not re.search("question_by_(agent|status)", questions.explain())
