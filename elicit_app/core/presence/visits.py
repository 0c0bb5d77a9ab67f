"""The askers who are with this process, in memory. A call costs no query, and a parked wait no upkeep."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from django.utils import timezone

from elicit_app.models import Claim

Stance = Claim.Stance

# How long an agent counts as present after a poll or a wait that ran out, and after hanging up.
POLL_GRACE = timedelta(seconds=8)
HANG_UP_GRACE = timedelta(seconds=1)


class Change(NamedTuple):
    # `None` once the asker has left.
    stance: Stance | None
    since: datetime
    seen_at: datetime


@dataclass(slots=True)
class Visit:
    """The calls about one question."""

    seen_at: datetime
    # When a wait last began or ended.
    waited_at: datetime
    # The grace after the last wait. Reads prolong the visit, but not what that wait said.
    waits_until: datetime
    reads_until: datetime
    listened: bool = False
    parked: int = 0
    # Those of the parked waits that a message ends.
    listeners: int = 0
    stored: Stance | None = None
    must_store: bool = False

    def stance(self, now: datetime) -> Stance | None:
        if self.listeners:
            return Stance.LISTENING
        if self.waits_until > now:
            return Stance.LISTENED if self.listened else Stance.WAITING
        if self.parked:
            return Stance.WAITING
        return Stance.READING if self.reads_until > now else None


class Visits:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._visits: dict[str, Visit] = {}
        # When to look at a visit again. A parked wait is not in here.
        self._due: dict[str, datetime] = {}

    def __len__(self) -> int:
        return len(self._visits)

    def get(self, key: str) -> Visit | None:
        return self._visits.get(key)

    def note_read(self, key: str) -> None:
        now = timezone.now()
        with self._lock:
            self._seen(key, now).reads_until = now + POLL_GRACE

    def note_wait(self, key: str, *, listens: bool, parked: int = 0, grace: timedelta = timedelta()) -> None:
        """`parked` is 1 as a wait parks and -1 as it ends. The asker then stays for `grace`."""
        now = timezone.now()
        with self._lock:
            visit = self._seen(key, now)
            visit.parked += parked
            visit.listeners += parked if listens else 0
            visit.listened, visit.waited_at = listens, now
            visit.waits_until = visit.reads_until = now + grace if grace else now

    def _seen(self, key: str, now: datetime) -> Visit:
        visit = self._visits.get(key) or self._visits.setdefault(key, Visit(now, now, now, now))
        visit.seen_at = self._due[key] = now
        return visit

    def end(self, key: str) -> None:
        """The question is closed, so no grace is due."""
        with self._lock:
            if visit := self._visits.get(key):
                visit.waits_until = visit.reads_until = self._due[key] = visit.seen_at
                if not (visit.parked or visit.stored or visit.must_store):
                    del self._visits[key], self._due[key]

    def reconsider(self, key: str) -> None:
        """Another process had a later wait. The next one here outranks it, even if nothing else is new."""
        with self._lock:
            if visit := self._visits.get(key):
                visit.must_store = True

    def store_again(self, keys: Iterable[str] | None = None) -> None:
        """The database may not have what was last taken for these, or for any."""
        with self._lock:
            for key in self._visits.keys() if keys is None else self._visits.keys() & keys:
                self._visits[key].must_store = True
                self._due[key] = self._visits[key].seen_at

    def is_due(self, now: datetime) -> bool:
        with self._lock:
            return any(at <= now for at in self._due.values())

    def take_changes(self, now: datetime, limit: int) -> dict[str, Change]:
        """What differs from the stored claims. Follow this with `forget_left` or `store_again`."""
        changes = {}
        with self._lock:
            for key in list(islice((key for key, at in self._due.items() if at <= now), limit)):
                visit = self._visits[key]
                stance = visit.stance(now)
                if stance is None or stance != visit.stored or visit.must_store:
                    changes[key] = Change(stance, visit.waited_at, visit.seen_at)
                # A departure that has yet to be stored keeps `end` from forgetting the visit.
                visit.stored, visit.must_store = stance, stance is None
                del self._due[key]
                if graces := [end for end in (visit.waits_until, visit.reads_until) if end > now]:
                    self._due[key] = min(graces)
        return changes

    def forget_left(self, keys: Iterable[str]) -> None:
        with self._lock:
            for key in keys:
                if key not in self._due and self._visits[key].stored is None:
                    del self._visits[key]

    def end_all(self) -> None:
        for key in list(self._visits):
            self.end(key)
