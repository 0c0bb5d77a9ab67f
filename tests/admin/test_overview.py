import math
import random
from datetime import timedelta

import pytest
from django.utils import timezone

from elicit_app.admin import charts, overview
from elicit_app.core import statistics
from elicit_app.models import Elicitation
from tests.admin import history
from tests.admin.pages import text


def ago(**span):
    return timezone.now() - timedelta(**span)


def test_figures_by_day_agent_and_tool(root, team, make_team):
    other, then = make_team("grace", "reviewer"), ago(days=2).replace(hour=1)
    history.store(
        [
            *(history.question(*team.parties, then, wait=10 * n, tool_name="deploy") for n in range(1, 10)),
            history.question(*other.parties, then, status="DECLINED", wait=7200),
            history.question(*other.parties, then, status="EXPIRED", wait=1),
            history.question(*other.parties, ago(days=3), status="PENDING", message="Still there?"),
            history.question(*other.parties, ago(days=40)),
        ]
    )
    team.ask()

    report = statistics.report(30)
    assert (
        report.total.outcomes
        == report.days[then.date()].outcomes
        == {"ACCEPTED": 9, "DECLINED": 1, "EXPIRED": 1}
    )
    assert (report.total.median, report.total.p90, report.total.pending) == (50, 90, 2)
    assert (report.agents["reviewer"].median, report.agents["reviewer"].pending) == (7200, 1)
    assert {name: figures.closed for name, figures in report.tools.items()} == {"deploy": 9, "": 2}
    assert statistics.report(90).total.closed == 12

    page = text(root.get("/admin/"))
    assert "Pending now 2 Longest wait 3 d Closed in 30 days 11 Accepted 82% Median to answer 50 s" in page
    assert "Waiting longest Still there? reviewer · 3 d Go ahead?" in page


def test_tallies_equal_a_plain_count_however_they_are_batched(team, monkeypatch):
    monkeypatch.setattr(statistics, "BATCH", 7)
    dice, start = random.Random(1), ago(days=5)
    waits = []
    for day in range(4):
        batch = [dice.lognormvariate(3, 1.5) for _ in range(30)] + [5] * 10
        at = start + timedelta(days=day)
        history.store([history.question(*team.parties, at, wait=wait) for wait in batch])
        waits = sorted(waits + batch)

        total = statistics.report(30).total
        assert total.closed == len(waits)
        for percent, figure in ((50, total.median), (90, total.p90)):
            assert figure == float(f"{waits[math.ceil(len(waits) * percent / 100) - 1]:.2g}")


def test_a_fresh_answer_counts_at_once_and_only_once(team, monkeypatch):
    team.respond(team.ask(), "decline")
    assert statistics.report(7).total.closed == 1
    monkeypatch.setattr(statistics, "SETTLING", timedelta(0))
    assert statistics.report(7).total.closed == statistics.report(7).total.closed == 1


def test_a_batch_that_another_process_took_is_not_added_again(team, monkeypatch):
    history.store([history.question(*team.parties, ago(days=1))])
    count = statistics._count

    def count_while_another_finishes(rows):
        monkeypatch.setattr(statistics, "_count", count)
        statistics.tally_batch()
        return count(rows)

    monkeypatch.setattr(statistics, "_count", count_while_another_finishes)
    assert statistics.report(7).total.closed == 1


def test_once_tallied_the_overview_does_not_read_closed_questions(root, django_assert_num_queries):
    history.fill(300, days=20)
    before = root.get("/admin/").context["total"]
    Elicitation.objects.exclude(closed_at=None).filter(closed_at__lt=ago(hours=1)).delete()
    with django_assert_num_queries(15):
        page = root.get("/admin/")
    assert page.context["total"] == before

    agents = page.context["breakdowns"][0]["rows"]
    assert len(agents) == overview.BUSIEST_SHOWN + 1
    for column in ("closed", "pending"):
        assert sum(row[column] for row in agents) == before[column] > 0


def test_an_empty_installation_and_a_bad_period(root):
    assert "No question has closed in the last 7 days" in text(root.get("/admin/?days=7"))
    assert root.get("/admin/?days=-1").json()["error"]["problems"][0]["field"] == "days"


@pytest.mark.parametrize("most", [0, 1, 4, 5, 9, 21, 999, 1_000_001])
def test_the_count_axis_holds_the_tallest_bar(most):
    top, ticks = charts.count_axis(most)
    assert max(most, 1) <= top <= 2 * max(most, 1)
    assert 2 <= len(ticks) <= 5
    assert (ticks[0].at, ticks[-1].at) == (100, 0)


@pytest.mark.parametrize("milliseconds", [0, 100, 60_000, 10**13])
def test_the_time_axis_holds_any_wait(milliseconds):
    figures = statistics.Figures()
    figures.waits[milliseconds] = 1
    assert 0 <= charts.TimeAxis.fitting([figures]).position(figures.median) <= 100
