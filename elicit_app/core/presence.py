"""Whether an asker is waiting, whether it listens for messages, and whether it has collected the outcome.

Waits and polls are noted in memory, and `flush` stores only what changed. A stored presence is a lease,
so that it lapses when the process that held it dies. A read shows that the agent is there, but only a wait
says whether it listens: `listens` is `None` for an agent that only reads.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from elicit_app.core import events
from elicit_app.core.caller import SERVER, Caller
from elicit_app.models import Elicitation, rows
from elicit_app.models.elicitations import OPEN
from elicit_app.protocol.recording import replaced
from elicit_app.protocol.records import ElicitationRecord

# How long an agent counts as present after a poll or a wait that ran out, and after hanging up.
POLL_GRACE = timedelta(seconds=8)
HANG_UP_GRACE = timedelta(seconds=1)
LEASE = timedelta(seconds=70)
_RENEW_SECONDS = 30
_SWEEP_SECONDS = 5
_BATCH = 200


class State(NamedTuple):
    waiting: bool
    # Whether a message on the card ends its wait, or would have ended its last one.
    listens: bool
    seen_at: datetime | None
    collected_at: datetime | None


class _Receipt(NamedTuple):
    chat_id: str
    by: Caller
    at: datetime
    # What the asker was given, which spares the sockets a query.
    record: ElicitationRecord | None


class _Visit(NamedTuple):
    at: datetime
    until: datetime
    listens: bool | None
    # Reads prolong the visit, but not what its last wait said.
    holds_until: datetime


class _Memory:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.flushing = threading.Lock()
        self.parked: Counter[str] = Counter()
        # Those of the parked waits that a message ends.
        self.listeners: Counter[str] = Counter()
        self.visits: dict[str, _Visit] = {}
        self.unstored: set[str] = set()
        self.leased: set[str] = set()
        # What this process last stored as `agent_seen_at`. A later value is another process's sighting.
        self.stamps: dict[str, datetime] = {}
        self.receipts: dict[str, _Receipt] = {}
        self.renewed_at = time.monotonic()
        self.swept_at = 0.0


_memory = _Memory()


def of(row: Elicitation) -> State:
    now = timezone.now()
    visit = _memory.visits.get(row.id)
    is_here = row.id in _memory.parked or (visit is not None and visit.until > now)
    waiting = row.is_pending and (is_here or (row.agent_present_until or now) > now)
    receipt = _memory.receipts.get(row.id)
    collected_at = row.collected_at or (receipt.at if receipt else None)
    seen_at = collected_at or (visit.at if visit else row.agent_seen_at)
    return State(waiting, row.id in _memory.listeners or bool(row.agent_listens), seen_at, collected_at)


def park(elicitation_id: str, *, listens: bool) -> None:
    with _memory.lock:
        listened = _listens(elicitation_id)
        _count(elicitation_id, 1, listens)
        _memory.visits.pop(elicitation_id, None)
        _note_change(elicitation_id, listened)


def unpark(elicitation_id: str, grace: timedelta, *, listens: bool) -> None:
    now = timezone.now()
    with _memory.lock:
        listened = _listens(elicitation_id)
        _count(elicitation_id, -1, listens)
        _memory.visits[elicitation_id] = _Visit(now, now + grace, listens, now + grace)
        _note_change(elicitation_id, listened)


def poll(elicitation_id: str, *, listens: bool | None = None) -> None:
    now = timezone.now()
    with _memory.lock:
        listened = _listens(elicitation_id)
        visit = _Visit(now, now + POLL_GRACE, listens, now + POLL_GRACE)
        last = _memory.visits.get(elicitation_id)
        if listens is None and last and last.listens is not None:
            visit = last._replace(at=now, until=visit.until)
        _memory.visits[elicitation_id] = visit
        _note_change(elicitation_id, listened)


def _count(key: str, step: int, listens: bool) -> None:
    for waits in (_memory.parked, _memory.listeners) if listens else (_memory.parked,):
        waits[key] += step
        if not waits[key]:
            del waits[key]


def _listens(key: str) -> bool | None:
    visit = _memory.visits.get(key)
    listened = visit.listens if visit else None
    return (key in _memory.listeners or bool(listened)) if key in _memory.parked else listened


def _note_change(key: str, listened: bool | None) -> None:
    if key not in _memory.leased or _listens(key) != listened:
        _memory.unstored.add(key)


def collect(
    elicitation_id: str, chat_id: str, by: Caller, record: ElicitationRecord | None = None
) -> datetime:
    """Note that the asker has been given the outcome, and say since when."""
    with _memory.lock:
        for held in (_memory.unstored, _memory.leased):
            held.discard(elicitation_id)
        _memory.visits.pop(elicitation_id, None)
        _memory.stamps.pop(elicitation_id, None)
        return _memory.receipts.setdefault(elicitation_id, _Receipt(chat_id, by, timezone.now(), record)).at


def note_read(row: Elicitation, by: Caller) -> None:
    """A read by the asker is a poll, or a receipt. Anyone else's read is neither."""
    if by.agent_id != row.agent_id:
        return
    if row.is_pending:
        poll(row.id)
    elif row.collected_at is None:
        collect(row.id, row.chat_id, by)


def reassert(elicitation_id: str) -> None:
    """Another process saw the agent leave. If it is still here, store that again."""
    with _memory.lock:
        if elicitation_id in _memory.leased:
            _memory.leased.discard(elicitation_id)
            _memory.unstored.add(elicitation_id)


def reconsider(elicitation_id: str) -> None:
    """Another process stored a wait of its own, which may have overwritten whether the agent listens."""
    with _memory.lock:
        if elicitation_id in _memory.listeners:
            _memory.unstored.add(elicitation_id)
        elif elicitation_id not in _memory.parked:
            # So the agent's next call here is stored.
            _memory.leased.discard(elicitation_id)


def is_flush_due() -> bool:
    now = timezone.now()
    with _memory.lock:
        has_left = any(visit.holds_until <= now for visit in _memory.visits.values())
    is_sweep_due = time.monotonic() - _memory.swept_at > _SWEEP_SECONDS
    return has_left or is_sweep_due or bool(_memory.unstored or _memory.receipts)


def flush(*, leaving: bool = False) -> None:
    """Store what changed. With `leaving`, the process is stopping and gives up its leases."""
    with _memory.flushing:
        now = timezone.now()
        receipts, arrived, left = _take_changes(now, leaving)
        try:
            for batch in _batches(receipts):
                _store_receipts({key: receipts[key] for key in batch})
            with _memory.lock:
                listens = {key: _listens(key) for key in sorted(arrived)}
                reading = {key for key in arrived if listens[key] is None}
                never_stored = left.keys() - _memory.stamps.keys()
            # A read leaves alone the lease of a wait in another process. `reassert` follows its end.
            elsewhere = _awaited_elsewhere(reading | never_stored, now)
            for kind in (True, False, None):
                for batch in _batches(
                    key for key in listens if listens[key] is kind and key not in elsewhere
                ):
                    _store_arrivals(batch, now, listens=kind)
                    with _memory.lock:
                        _memory.stamps |= dict.fromkeys(_memory.leased.intersection(batch), now)
            for batch in _batches(key for key in left if key not in elsewhere):
                _store_departures({key: left[key] for key in batch})
        except Exception:
            _put_back(arrived, left)
            raise
        if time.monotonic() - _memory.swept_at > _SWEEP_SECONDS:
            _end_lapsed_leases(now)
            _memory.swept_at = time.monotonic()


def _take_changes(now: datetime, leaving: bool) -> tuple[dict[str, _Receipt], set[str], dict[str, datetime]]:
    with _memory.lock:
        left = {key: visit.at for key, visit in _memory.visits.items() if leaving or visit.until <= now}
        for key in left:
            if _memory.visits.pop(key).listens and key in _memory.parked:
                # The wait that remains may not listen.
                _memory.unstored.add(key)
        for key, visit in _memory.visits.items():
            if visit.holds_until <= now:
                _memory.visits[key] = visit._replace(listens=None, holds_until=visit.until)
                _memory.unstored.add(key)
        left = {key: at for key, at in left.items() if key not in _memory.parked}
        if leaving:
            left = dict.fromkeys(_memory.leased, now) | left
        arrived = set() if leaving else _memory.unstored - left.keys()
        _memory.unstored = set()
        _memory.leased |= arrived
        _memory.leased -= left.keys()
        if time.monotonic() - _memory.renewed_at > _RENEW_SECONDS:
            _memory.renewed_at = time.monotonic()
            # An agent between two calls may be elsewhere by now. Its next call here renews its lease.
            _memory.leased = arrived | (_memory.leased & _memory.parked.keys())
            arrived = set(_memory.leased)
        return dict(_memory.receipts), arrived, left


def _put_back(arrived: set[str], left: dict[str, datetime]) -> None:
    with _memory.lock:
        _memory.unstored |= arrived & _memory.leased
        for key, at in left.items():
            _memory.visits.setdefault(key, _Visit(at, at, None, at))


def _batches(keys: Iterable[str]) -> Iterator[list[str]]:
    remaining = iter(keys)
    while batch := list(islice(remaining, _BATCH)):
        yield batch


def _awaited_elsewhere(keys: set[str], now: datetime) -> set[str]:
    """Those whose lease is held by a wait in another process. Our stamps on them are forgotten."""
    awaited = Elicitation.objects.filter(agent_present_until__gt=now, agent_listens__isnull=False)
    found = {
        key
        for batch in _batches(keys)
        for key, stamp in awaited.filter(pk__in=batch).values_list("id", "agent_seen_at")
        if stamp != _memory.stamps.get(key)
    }
    with _memory.lock:
        for key in found:
            _memory.stamps.pop(key, None)
    return found


def _store_receipts(receipts: dict[str, _Receipt]) -> None:
    with events.writing(*(receipt.chat_id for receipt in receipts.values())):
        for key, receipt in receipts.items():
            _store_receipt(key, receipt)
    with _memory.lock:
        for key in receipts:
            del _memory.receipts[key]


def _store_receipt(key: str, receipt: _Receipt) -> None:
    chat_id, by, at, record = receipt
    store = partial(rows.update_if, Elicitation, key, {"collected_at": at})
    # Only its wording and its handoff can have changed since the asker was given it.
    if record and store("collected_at IS NULL AND handoff IS NULL AND revision = %s", record.revision):
        subject = events.Subject(replaced(record, collected_at=at, agent_seen_at=at))
        events.record(events.Type.COLLECTED, chat_id, by, elicitation_id=key, subject=subject)
    elif store("collected_at IS NULL"):
        events.record(events.Type.COLLECTED, chat_id, by, elicitation_id=key)


def _store_arrivals(keys: list[str], now: datetime, *, listens: bool | None) -> None:
    still_open = Elicitation.objects.filter(OPEN, pk__in=keys)
    # A renewal writes no event, so it needs no chat's lock.
    is_known = Q(agent_present_until__isnull=False) & (
        Q(agent_listens=True) if listens else ~Q(agent_listens=True)
    )
    lease = {"agent_present_until": now + LEASE, "agent_seen_at": now, "agent_listens": listens}
    if still_open.filter(is_known).update(**lease) == len(keys):
        return
    new = still_open.exclude(is_known).values_list("id", "chat_id")
    with events.writing(*still_open.values_list("chat_id", flat=True)):
        for key, chat_id in list(new):
            events.record(events.Type.AGENT_WAITING, chat_id, SERVER, elicitation_id=key)
        still_open.update(**lease)


def _store_departures(seen: dict[str, datetime]) -> None:
    """An agent whose next wait went to another process has not left."""
    found = list(Elicitation.objects.filter(OPEN, pk__in=seen).values_list("id", "chat_id"))
    with events.writing(*(chat_id for _, chat_id in found)):
        for key, chat_id in found:
            ours = max(seen[key], _memory.stamps.get(key, seen[key]))
            last_seen_here = Elicitation.objects.filter(OPEN, pk=key).exclude(agent_seen_at__gt=ours)
            if not _end_lease(last_seen_here, key, chat_id, agent_seen_at=seen[key]):
                last_seen_here.update(agent_seen_at=seen[key])
    with _memory.lock:
        for key in seen:
            _memory.stamps.pop(key, None)


def _end_lapsed_leases(now: datetime) -> None:
    lapsed = Elicitation.objects.filter(OPEN, agent_present_until__lte=now)
    while found := list(lapsed.values_list("id", "chat_id")[:_BATCH]):
        with events.writing(*(chat_id for _, chat_id in found)):
            for key, chat_id in found:
                _end_lease(lapsed, key, chat_id)
                reassert(key)


def _end_lease(among: QuerySet[Elicitation], key: str, chat_id: str, **columns: datetime) -> bool:
    if not among.filter(pk=key, agent_present_until__isnull=False).update(
        agent_present_until=None, **columns
    ):
        return False
    events.record(events.Type.AGENT_LEFT, chat_id, SERVER, elicitation_id=key)
    return True
