"""That an asker has been given the outcome: noted in memory, and stored in batches."""

from datetime import datetime
from itertools import islice
from typing import NamedTuple

from elicit_app.core import events
from elicit_app.core.caller import Caller
from elicit_app.models import rows
from elicit_app.protocol.recording import replaced
from elicit_app.protocol.records import ElicitationRecord

_BATCH = 200


class Receipt(NamedTuple):
    chat_id: str
    by: Caller
    at: datetime
    # What the asker was given, which spares the sockets a query.
    record: ElicitationRecord | None


def store(receipts: dict[str, Receipt]) -> None:
    """Each is removed once it is stored. Other threads may add more meanwhile."""
    remaining = iter(receipts.copy().items())
    while batch := dict(islice(remaining, _BATCH)):
        _store_batch(batch)
        for key in batch:
            del receipts[key]


def _store_batch(receipts: dict[str, Receipt]) -> None:
    with events.writing(*(receipt.chat_id for receipt in receipts.values())):
        found = rows.every(
            "SELECT id, revision, handoff FROM elicit_elicitation"
            f" WHERE id IN {rows.marks(receipts)} AND collected_at IS NULL",
            *receipts,
        )
        stamps, news = [], []
        for key, revision, handoff in sorted(found):
            chat_id, by, at, record = receipts[key]
            subject = None
            # Only its wording and its handoff can have changed since the asker was given it.
            if record and record.revision == revision and handoff is None:
                subject = events.Subject(replaced(record, collected_at=at, agent_seen_at=at))
            stamps.append((at, key))
            news.append(events.Entry(events.Type.COLLECTED, chat_id, by, key, subject))
        rows.run_each("UPDATE elicit_elicitation SET collected_at = %s WHERE id = %s", stamps)
        events.record_all(news)
