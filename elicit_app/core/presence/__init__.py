"""Whether an asker is waiting, whether it listens for messages, and whether it has collected the outcome.

Waits and polls are noted in memory (`visits`), and `flush` stores only what changed (`claims`). A process
renews one lease for all its claims, so they lapse when it dies (`leases`). A read shows that the agent is
there, but only a wait says whether it listens.
"""

import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from elicit_app.core.caller import Caller
from elicit_app.core.presence import claims, leases, receipts
from elicit_app.core.presence.receipts import Receipt
from elicit_app.core.presence.visits import POLL_GRACE, Stance, Visit, Visits
from elicit_app.models import Elicitation, Process
from elicit_app.protocol.records import ElicitationRecord


class State(NamedTuple):
    waiting: bool
    # Whether a message on the card ends its wait, or would have ended its last one.
    listens: bool
    seen_at: datetime | None
    collected_at: datetime | None


@dataclass
class _Memory:
    visits: Visits = field(default_factory=Visits)
    receipts: dict[str, Receipt] = field(default_factory=dict)
    lease: Process | None = None
    # When each process last renewed its lease, as of the last `sweep`.
    renewals: dict[str, datetime] = field(default_factory=dict)
    swept_at: datetime = field(default_factory=timezone.now)
    flushing: threading.Lock = field(default_factory=threading.Lock)


_memory = _Memory()


def of(row: Elicitation) -> State:
    """This makes no query."""
    visit = _memory.visits.get(row.id)
    stance = visit.stance(timezone.now()) if visit else None
    waiting = row.is_pending and bool(stance or row.agent_process)
    listens = stance is Stance.LISTENING or bool(row.agent_listens)
    receipt = _memory.receipts.get(row.id)
    collected_at = row.collected_at or (receipt.at if receipt else None)
    return State(waiting, listens, collected_at or _seen_at(row, visit), collected_at)


def _seen_at(row: Elicitation, visit: Visit | None) -> datetime | None:
    if visit and not visit.parked:
        return visit.seen_at
    # The asker was still there when the process that has it last renewed its lease.
    renewed_at = _memory.renewals.get(row.agent_process or "")
    return max(filter(None, (row.agent_seen_at, renewed_at)), default=None)


def park(elicitation_id: str, *, listens: bool) -> None:
    _memory.visits.note_wait(elicitation_id, listens=listens, parked=1)


def unpark(elicitation_id: str, grace: timedelta, *, listens: bool) -> None:
    _memory.visits.note_wait(elicitation_id, listens=listens, parked=-1, grace=grace)


def poll(elicitation_id: str, *, listens: bool) -> None:
    """A wait has given the asker a question that is still pending."""
    _memory.visits.note_wait(elicitation_id, listens=listens, grace=POLL_GRACE)


def collect(
    elicitation_id: str, chat_id: str, by: Caller, record: ElicitationRecord | None = None
) -> datetime:
    """Note that the asker has been given the outcome, and say since when."""
    receipt = _memory.receipts.setdefault(elicitation_id, Receipt(chat_id, by, timezone.now(), record))
    _memory.visits.end(elicitation_id)
    return receipt.at


def note_read(row: Elicitation, by: Caller) -> None:
    """A read by the asker is a poll, or a receipt. Anyone else's read is neither."""
    if by.agent_id != row.agent_id:
        return
    if row.is_pending:
        _memory.visits.note_read(row.id)
    elif row.collected_at is None:
        collect(row.id, row.chat_id, by)


def reconsider(elicitation_id: str) -> None:
    """Another process has said that the agent waits, and may have changed whether it listens."""
    _memory.visits.reconsider(elicitation_id)


def store_again() -> None:
    """The database has lost its newest writes. The old lease lapses, with whatever it still claims."""
    _memory.lease = None
    _memory.visits.store_again()


def is_flush_due() -> bool:
    now = timezone.now()
    return bool(_memory.receipts) or _memory.visits.is_due(now) or _is_renewal_due(now)


def flush(*, leaving: bool = False) -> None:
    """Store what changed. With `leaving`, the process is stopping and gives up its claims."""
    visits = _memory.visits
    with _memory.flushing:
        receipts.store(_memory.receipts)
        if leaving:
            visits.end_all()
        now = timezone.now()
        if _is_renewal_due(now):
            _renew()
        while visits.is_due(now):
            if changes := visits.take_changes(now, claims.BATCH):
                try:
                    claims.store(_renew().id, changes)
                except Exception:
                    visits.store_again(changes)
                    raise
                visits.forget_left(changes)


def sweep() -> None:
    """End the claims of processes that have died, and learn when the others were last alive."""
    found = list(Process.objects.all())
    _memory.renewals = {lease.id: lease.renewed_at for lease in found}
    # After an outage of the database, living processes need one round to renew.
    if timezone.now() - _memory.swept_at < leases.LEASE - leases.RENEWAL:
        leases.end_lapsed(found)
    _memory.swept_at = timezone.now()


def _is_renewal_due(now: datetime) -> bool:
    lease = _memory.lease
    return bool(lease and _memory.visits and now - lease.renewed_at >= leases.RENEWAL)


def _renew() -> Process:
    lease = _memory.lease
    if lease and not leases.renew(lease):
        store_again()
        lease = None
    if not lease:
        lease = _memory.lease = leases.take()
    return lease
