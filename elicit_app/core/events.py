"""The event log. Every change records its event in its own transaction."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, count
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from elicit_app.core.caller import Caller
from elicit_app.models import Chat, Event, rows
from elicit_app.models.prepared import prepared
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.records import ElicitationRecord, MessageRecord

Type = Event.Type


@dataclass(frozen=True)
class Subject:
    """The records that an event concerns, to spare its listeners a query."""

    elicitation: ElicitationRecord | None = None
    message: MessageRecord | None = None


class Notice(NamedTuple):
    """An event on its way to those who wait. `subject` is there only in the process that wrote it."""

    id: int
    chat_id: str | None
    seq: int | None
    type: str
    elicitation_id: str | None
    message_id: str | None
    actor: str
    data: JSONObject
    at: datetime
    subject: Subject | None = None

    @property
    def is_signal(self) -> bool:
        """Whether it only says that the asker came, left or collected the outcome."""
        return self.type in (Type.AGENT_WAITING, Type.AGENT_LEFT, Type.COLLECTED)

    def without_subject(self) -> "Notice":
        return self._replace(subject=None) if self.subject else self


# Called with one or more notices after each commit, on the committing thread.
listeners: list[Callable[..., None]] = []

_NOTICE_COLUMNS = ("id", "chat_id", "seq", "type", "elicitation_id", "message_id", "actor", "data", "at")
_FRAME_COLUMNS = [name for name in _NOTICE_COLUMNS if name != "data"]
BATCH = 100


@contextmanager
def writing(*chat_ids: str) -> Iterator[None]:
    """A transaction that has these chats to itself, so that their events commit in order."""
    with transaction.atomic():
        # SQLite has one writer at a time already.
        if connection.features.has_select_for_update:
            chats = Chat.objects.filter(pk__in=chat_ids).order_by("pk").select_for_update(no_key=True)
            list(chats.values_list("pk"))
        yield


def next_seq(chat_id: str) -> int:
    [(seq,)] = rows.every(
        "UPDATE elicit_chat SET last_seq = last_seq + 1 WHERE id = %s RETURNING last_seq", chat_id
    )
    return int(seq)


def record(
    type: str,
    chat_id: str | None,
    by: Caller,
    *,
    seq: int | None = None,
    elicitation_id: str | None = None,
    message_id: str | None = None,
    subject: Subject | None = None,
    **data: Any,
) -> None:
    if chat_id and seq is None:
        seq = next_seq(chat_id)
    at = timezone.now()
    shared = (chat_id, seq, str(type), elicitation_id, message_id, by.name)
    # Plain SQL: every write comes through here, and the ORM would triple its cost.
    [(event_id,)] = rows.every(
        "INSERT INTO elicit_event (chat_id, seq, type, elicitation_id, message_id, actor,"
        " channel, key_id, data, at) VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s) RETURNING id",
        *(*shared, by.channel, by.key_id, jsontext.dumps(data), at),
    )
    notice = Notice(event_id, *shared, data, at, subject)
    transaction.on_commit(lambda: _announce(notice), robust=True)


class Entry(NamedTuple):
    """An event about a question, with no data of its own."""

    type: str
    chat_id: str
    by: Caller
    elicitation_id: str
    subject: Subject | None = None


def record_all(entries: Sequence[Entry]) -> None:
    """`record` for a batch, in two statements, so that its chats are not locked for long."""
    if not entries:
        return
    sizes = Counter(entry.chat_id for entry in entries)
    advanced = rows.every(
        f"UPDATE elicit_chat SET last_seq = last_seq + CASE id {'WHEN %s THEN %s ' * len(sizes)} END"
        f" WHERE id IN {rows.marks(sizes)} RETURNING id, last_seq",
        *chain(*sizes.items(), sizes),
    )
    seqs = {chat_id: count(last_seq - sizes[chat_id] + 1) for chat_id, last_seq in advanced}
    placed = {(entry.chat_id, next(seqs[entry.chat_id])): entry for entry in entries}
    at = timezone.now()
    stamp = connection.ops.adapt_datetimefield_value(at)
    values: list[Any] = []
    for place, (type, _, by, elicitation_id, _) in placed.items():
        values += [*place, str(type), elicitation_id, by.name, by.channel, by.key_id, stamp]
    marks = ", ".join(["(%s, %s, %s, %s, %s, %s, %s, %s, '{}')"] * len(placed))
    inserted = rows.every(
        "INSERT INTO elicit_event (chat_id, seq, type, elicitation_id, actor, channel, key_id, at, data)"
        f" VALUES {marks} RETURNING id, chat_id, seq",
        *values,
    )
    made = []
    for event_id, chat_id, seq in sorted(inserted):
        type, _, by, elicitation_id, subject = placed[chat_id, seq]
        made.append(Notice(event_id, chat_id, seq, str(type), elicitation_id, None, by.name, {}, at, subject))
    transaction.on_commit(lambda: _announce(*made), robust=True)


def _announce(*committed: Notice) -> None:
    for listener in listeners:
        listener(*committed)


def unread(cursor: int, gaps: Sequence[int], limit: int) -> list[Notice]:
    """The events in `gaps` and after `cursor`. Plain SQL: each process asks after every other's write."""
    select = f"SELECT {', '.join(_NOTICE_COLUMNS)} FROM elicit_event"
    late = f"{select} WHERE id IN {rows.marks(gaps)} UNION ALL " if gaps else ""
    newer = f"SELECT * FROM ({select} WHERE id > %s ORDER BY id LIMIT %s) newer"
    found = rows.every(f"{late}{newer} ORDER BY id", *gaps, cursor, limit)
    # SQLite gives the time without its zone.
    made: list[Any] = [(*head, json.loads(data), at.replace(tzinfo=UTC)) for *head, data, at in found]
    return [Notice(*row) for row in made]


def notices(limit: int, *conditions: Any, order: str = "id", **filters: Any) -> list[Notice]:
    found = Event.objects.filter(*conditions, **filters).order_by(order).values_list(*_NOTICE_COLUMNS)
    return [Notice(*row) for row in found[:limit]]


def in_chat(chat_id: str, after: int) -> list[Notice]:
    """The next batch by `seq`. They have no `data`, which for an edit holds all of the earlier text."""
    return [
        Notice(**dict(zip(_FRAME_COLUMNS, row, strict=True)), data={}) for row in _in_chat(chat_id, after)
    ]


@prepared
def _in_chat(chat_id: str, after: int) -> QuerySet[Any, Any]:
    return (
        Event.objects.filter(chat=chat_id, seq__gt=after).order_by("seq").values_list(*_FRAME_COLUMNS)[:BATCH]
    )
