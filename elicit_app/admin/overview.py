"""The admin's first page: what is pending, how questions end, and how long answers take."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django.db.models.lookups import Exact
from django.utils import timezone

from elicit_app.admin import charts, stuck
from elicit_app.core import closing, queries, statistics
from elicit_app.core.statistics import Figures
from elicit_app.models import Elicitation
from elicit_app.models.elicitations import BY_STATUS
from elicit_app.protocol import Status
from elicit_app.protocol.errors import Invalid

PERIODS = ("7", "30", "90")
OLDEST_SHOWN = 5
BUSIEST_SHOWN = 15


def context(period: str) -> dict[str, Any]:
    if period not in PERIODS:
        raise Invalid.field("days", f"Choose one of {', '.join(PERIODS)}.")
    closing.expire_due()
    report = statistics.report(int(period))
    total = report.total
    return {
        "period": period,
        "periods": PERIODS,
        "outcomes": [status.title() for status in charts.OUTCOMES],
        "total": _row("", total, total.closed),
        "accepted": f"{total.outcomes[Status.ACCEPTED] / total.closed:.0%}" if total.closed else "–",
        "stuck": stuck.overview(),
        "oldest": _oldest(),
        "by_day": _by_day(report.days),
        "breakdowns": [_breakdown("agent", report.agents), _breakdown("tool", report.tools)],
    }


def _oldest() -> list[tuple[Elicitation, str]]:
    pending = queries.pending().filter(Exact(BY_STATUS, Status.PENDING.value))
    ids = list(pending.order_by("id").values_list("id", flat=True)[:OLDEST_SHOWN])
    rows = Elicitation.objects.filter(pk__in=ids).select_related("agent").order_by("id")
    return [(row, charts.duration((timezone.now() - row.created_at).total_seconds())) for row in rows]


def _row(name: str, figures: Figures, full: int) -> dict[str, Any]:
    segments = charts.stack(figures, full)
    return {
        "name": name,
        "pending": figures.pending,
        "closed": figures.closed,
        "segments": segments,
        "bars": [segment for segment in segments if segment.number],
        "median": charts.duration(figures.median),
        "p90": charts.duration(figures.p90),
    }


def _by_day(days: Mapping[date, Figures]) -> dict[str, Any]:
    top, count_ticks = charts.count_axis(max(figures.closed for figures in days.values()))
    times = charts.TimeAxis.fitting(days.values())
    slot = 100 / len(days)
    rows = [
        _row(f"{day.day} {day:%b}", figures, top) | {"left": (i + 0.15) * slot, "middle": (i + 0.5) * slot}
        for i, (day, figures) in enumerate(days.items())
    ]
    series = []
    for name in ("p90", "median"):
        points = [
            None
            if (seconds := getattr(figures, name)) is None
            else charts.Point(
                row["middle"], 100 - times.position(seconds), f"{row['name']}: {name} {row[name]}"
            )
            for row, figures in zip(rows, days.values(), strict=True)
        ]
        series.append({"name": name, "points": [*filter(None, points)], "joins": [*charts.joins(points)]})
    return {
        "rows": rows,
        "listed": [row for row in reversed(rows) if row["closed"]],
        "bar_width": 0.7 * slot,
        # Counted back from today, so that today has a label.
        "labelled": rows[:: -(len(rows) // 4 + 1)],
        "count_ticks": count_ticks,
        "time_ticks": times.downward_ticks(),
        "series": series,
    }


def _breakdown(by: str, groups: Mapping[str, Figures]) -> dict[str, Any]:
    ranked = sorted(groups.items(), key=lambda item: (-item[1].closed - item[1].pending, item[0]))
    shown = ranked[:BUSIEST_SHOWN]
    if rest := ranked[BUSIEST_SHOWN:]:
        others = Figures()
        for _, figures in rest:
            others.add(figures)
        shown.append((f"{len(rest)} more", others))
    most = max((figures.closed for _, figures in shown), default=0)
    times = charts.TimeAxis.fitting(figures for _, figures in shown)
    rows = []
    for rank, (name, figures) in enumerate(shown):
        span = [times.position(time) for time in (figures.median, figures.p90) if time is not None]
        rows.append(_row(name, figures, most) | {"span": span, "is_filter": name and rank < BUSIEST_SHOWN})
    return {"by": by, "rows": rows}
