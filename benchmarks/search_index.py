"""Indexes the questions of `tests.admin.history.fill`, and says what that costs. It needs Django set up."""

from collections.abc import Callable
from typing import Any

from django.db import connection

from elicit_app.models import Elicitation, SearchEntry, SearchMark, SearchSweep, rows
from elicit_app.models.search import NewEntry, store_entries
from elicit_app.search import entries, indexing, terms

# The oldest are indexed as a server does it, into an index that has all the rest.
TIMED = 10_000


def build(processor_seconds: Callable[[], float]) -> None:
    count = Elicitation.objects.count()
    SearchMark.objects.create(pk=1, event_id=0)
    SearchSweep.objects.create(reached=_copy_entries(count - TIMED))
    start = processor_seconds()
    while indexing.advance() is not indexing.Progress.DONE:
        pass
    each = (processor_seconds() - start) / min(count, TIMED)
    assert SearchEntry.objects.count() == count
    if connection.vendor == "postgresql":
        rows.run("VACUUM ANALYZE elicit_searchentry")
    print(f"Indexing {count:,}: {each * 1000:.2f} ms and {_bytes() / count:.0f} bytes each", flush=True)


def _copy_entries(count: int) -> str:
    """For the newest, from real entries that differ only in their message. Gives the last one's id."""
    samples: dict[tuple[Any, ...], tuple[str, NewEntry]] = {}

    def copy(placeholder: str, message: str, *kind: Any) -> NewEntry:
        if kind not in samples:
            samples[kind] = terms.fold(message), next(entries.items([placeholder])).entry()
        words, sample = samples[kind]
        return NewEntry(placeholder, sample.text.replace(words, terms.fold(message)), sample.staff_text)

    columns = ("placeholder", "message", "status", "agent", "tool_name")
    newest = Elicitation.objects.order_by("-placeholder_id").values_list(*columns)
    reached = ""
    for done in range(0, count, indexing.BATCH_ITEMS):
        rest = newest.filter(placeholder__lt=reached) if reached else newest
        made = [copy(*row) for row in rest[: min(indexing.BATCH_ITEMS, count - done)]]
        store_entries(made)
        reached = made[-1].message_id
    return reached


def _bytes() -> int:
    """Of the entries and all their indexes."""
    sql = "SELECT pg_total_relation_size('elicit_searchentry')"
    if connection.vendor == "sqlite":
        ours = "tbl_name GLOB 'elicit_trigrams*' OR tbl_name = 'elicit_searchentry'"
        sql = f"SELECT SUM(pgsize) FROM dbstat WHERE name IN (SELECT name FROM sqlite_schema WHERE {ours})"
    [(size,)] = rows.every(sql)
    return int(size)
