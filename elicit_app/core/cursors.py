"""Where a page has got to in the event log. The page keeps its cursor, and sends it back unread."""

import re
from typing import Any, NamedTuple, Self

from django.db.models import Exists, OuterRef, Q, QuerySet

from elicit_app.core import events
from elicit_app.core.caller import Caller
from elicit_app.core.events import Notice, Type
from elicit_app.models import Event, Member, rows
from elicit_app.models.prepared import prepared

# Past these, reading everything again is cheaper than finding what changed.
_MAX_NOTICES = 500
_MAX_SCANNED = 20_000


class Cursor(NamedTuple):
    event_id: int = 0
    # A restored database hands out the same ids again, but not at the same moment.
    microsecond: int = 0
    # How many events the person's chats had had in all. Only an inbox's cursor has it.
    total: int = 0

    @classmethod
    def read(cls, text: str | None) -> Self | None:
        found = re.fullmatch(r"(\d{1,18})-(\d{1,6})-(\d{1,18})", text or "", re.ASCII)
        return cls(*map(int, found.groups())) if found else None

    def __str__(self) -> str:
        return "-".join(map(str, self))


def at(notice: Notice) -> Cursor:
    return Cursor(notice.id, notice.at.microsecond)


def in_chat(chat_id: str, seq: int) -> Cursor:
    found = events.notices(1, chat=chat_id, seq=seq)
    return at(found[0]) if found else Cursor()


def in_inbox(person: Caller) -> Cursor:
    # One statement, so that both numbers are of the same moment.
    found = rows.first(
        "SELECT (SELECT COALESCE(MAX(id), 0) FROM elicit_event), COALESCE(SUM(c.last_seq), 0)"
        " FROM elicit_chat c JOIN elicit_member m ON m.chat_id = c.id WHERE m.user_id = %s",
        person.user_id,
    )
    assert found
    return Cursor(found[0], _microsecond(found[0]) or 0, int(found[1]))


def is_rewound(cursor: Cursor | None) -> bool:
    """Whether the log has lost the event that this cursor stands on."""
    return bool(cursor and cursor.event_id and _microsecond(cursor.event_id) != cursor.microsecond)


def between(person: Caller, old: Cursor | None, new: Cursor) -> list[Notice] | None:
    """The events of this person's inbox from one cursor to the next, or `None` if some may be missing."""
    if old is None or not 0 <= new.event_id - old.event_id <= _MAX_SCANNED:
        return None
    # `Exists` keeps the planner on the short range of ids, and off each chat's whole history.
    is_theirs = Exists(Member.objects.filter(chat=OuterRef("chat"), user=person.user_id))
    is_snooze = Q(type=Type.SNOOZED, actor=person.name)
    found = events.notices(_MAX_NOTICES, is_theirs | is_snooze, id__gt=old.event_id, id__lte=new.event_id)
    # PostgreSQL can commit an event after one with a higher id. The total shows that one was passed over.
    is_whole = sum(notice.chat_id is not None for notice in found) == new.total - old.total
    return found if is_whole and len(found) < _MAX_NOTICES else None


def _microsecond(event_id: int) -> int | None:
    return next((moment.microsecond for (moment,) in _moment(event_id)), None)


@prepared
def _moment(event_id: int) -> QuerySet[Any, Any]:
    return Event.objects.filter(pk=event_id).values_list("at")
