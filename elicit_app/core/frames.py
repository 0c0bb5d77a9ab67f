"""A chat's events as frames, the same by socket as by polling."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import cache
from typing import NamedTuple

from django.db.models import QuerySet

from elicit_app.core import events, payloads, queries
from elicit_app.core.caller import Caller
from elicit_app.core.cursors import Cursor
from elicit_app.core.events import Notice, Subject
from elicit_app.core.isolation import isolated
from elicit_app.models import Message
from elicit_app.models.prepared import prepared
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Invalid
from elicit_app.protocol.recording import replaced, timestamp
from elicit_app.protocol.records import ElicitationRecord, MessageRecord, WordingRecord

# A batch ends early once it has this many characters.
BATCH_LENGTH = 1_000_000
# The page shows history that the database no longer has, and must load afresh.
REWOUND: JSONObject = {"type": "rewound"}
_LONG_THREAD_MESSAGES = 20
_LONG_THREAD_LENGTH = 20_000

# Gives a frame for each notice, one at a time, since the batch may end before the last.
Maker = Callable[[Caller, list[Notice]], Generator[JSONObject]]


class Batch(NamedTuple):
    # As JSON text, so that any number of sockets can send them.
    frames: list[str]
    last_seq: int
    has_more: bool


def ready(cursor: Cursor | None = None) -> JSONObject:
    """The page now has everything that it missed."""
    return {"type": "ready", "cursor": cursor and str(cursor)}


def read_after(text: str | None, default: int) -> int:
    if text is None:
        return default
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise Invalid.field("after", "Must be a sequence number.")
    return int(text)


def of_chat(caller: Caller, chat_id: str, after: int, make: Maker) -> Batch:
    """The next of a chat's events."""
    notices = events.in_chat(chat_id, after)
    frames, length = [], 0
    with closing(make(caller, notices)) as made:
        for frame in made:
            frames.append(jsontext.dumps(frame))
            length += len(frames[-1])
            if length > BATCH_LENGTH:
                break
    # After the read, so that nothing written after a removal is sent.
    queries.require_member(caller, chat_id)
    last_seq = notices[len(frames) - 1].seq if frames else None
    return Batch(frames, last_seq or after, len(frames) < len(notices) or len(notices) == events.BATCH)


def head(notice: Notice) -> JSONObject:
    names = {"seq": notice.seq, "type": notice.type, "chat_id": notice.chat_id}
    return {**names, "actor": notice.actor or None, "at": timestamp(notice.at)}


def with_subject(notice: Notice, subject: Subject) -> JSONObject:
    records = {name: record.to_json() for name, record in vars(subject).items() if record}
    return {**head(notice), **records}


def with_records(caller: Caller, notices: list[Notice]) -> Generator[JSONObject]:
    """A program's frames. Each carries its question and message as they are now."""
    question, message = cache(_question), cache(_message)
    last_about = {notice.elicitation_id: notice for notice in notices}
    for notice in notices:
        asked = question(notice.elicitation_id) if notice.elicitation_id else None
        said = message(notice.message_id) if notice.message_id else None
        is_passing = notice.type.startswith(("message.", "agent."))
        # Or else a thread would be replayed once for each of its own messages.
        if asked and is_passing and notice is not last_about[asked.id] and _has_long_thread(asked):
            asked = _without_threads(asked)
        yield with_subject(notice, Subject(asked, said))


def _question(question_id: str) -> ElicitationRecord | None:
    for row in queries.with_agent(question_id):
        with isolated(question_id):
            return payloads.elicitation(row)
    return None


def _message(message_id: str) -> MessageRecord | None:
    return next(iter(payloads.messages(_message_rows(message_id))), None)


@prepared
def _message_rows(message_id: str) -> QuerySet[Message]:
    return Message.objects.filter(pk=message_id)


def _has_long_thread(asked: ElicitationRecord) -> bool:
    length = sum(len(message.text) for message in asked.thread)
    return len(asked.thread) > _LONG_THREAD_MESSAGES or length > _LONG_THREAD_LENGTH


def _without_threads(asked: ElicitationRecord) -> ElicitationRecord:
    def emptied(wording: WordingRecord | None) -> WordingRecord | None:
        return wording and replaced(wording, thread=[])

    votes = [replaced(vote, shown=emptied(vote.shown)) for vote in asked.votes]
    return replaced(asked, thread=[], shown=emptied(asked.shown), votes=votes)
