"""Queue what a change must send, in the change's own transaction. With nobody to tell, this is free."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from elicit_app.core import audience, channels, policy
from elicit_app.models import Contact, Delivery, Elicitation, Message
from elicit_app.protocol.records import ElicitationRecord

Kind = Delivery.Kind

# For the statement that closes a question to return, so that most need no `retract`.
HAS_NOTICES = (
    "EXISTS (SELECT 1 FROM elicit_delivery d"
    f" WHERE d.elicitation_id = elicit_elicitation.id AND d.kind = '{Kind.NOTICE}')"
)

# Called after a commit that queued something, on the committing thread.
listeners: list[Callable[[], None]] = []


def asked(question: Elicitation, record: ElicitationRecord, *, has_contacts: bool) -> None:
    for channel in channels.configured():
        add(channel.on_ask(question, record))
    contacts = audience.contacts_of(policy.answerers(question)) if has_contacts else []
    add(notice(one, question, question.created_at + audience.delay(one, question)) for one in contacts)


def called(questions: Sequence[Elicitation], user_ids: Sequence[int], *, why: str = "") -> None:
    """Tell these people, in place of any notice that they have yet to get.

    `why` is for a call to them in particular. That goes at once, and even to someone who was told before.
    """
    if not (contacts := audience.contacts_of(user_ids)):
        return
    now = timezone.now()
    _unsent_notices(questions).filter(contact__in=contacts).delete()
    add(
        notice(one, question, now if why else now + audience.delay(one, question), body=why)
        for question in questions
        for one in contacts
    )


def _unsent_notices(questions: Sequence[Elicitation]) -> QuerySet[Delivery]:
    unsent = {"kind": Kind.NOTICE, "state": Delivery.State.QUEUED, "attempts": 0}
    return Delivery.objects.filter(elicitation__in=questions, **unsent)


def changed(question: Elicitation, posted: Message | None = None) -> None:
    """Its placeholder, thread or votes changed. `posted` is a new message in the thread."""
    for channel in channels.configured():
        add(channel.on_change(question, posted))


def all_changed(questions: Sequence[Elicitation]) -> None:
    """`changed` for a batch."""
    for channel in channels.configured():
        add(channel.on_changes(questions))


def stranded(questions: Sequence[Elicitation]) -> None:
    for channel in channels.configured():
        add(channel.on_stranded(questions))


def retract(question: Elicitation) -> None:
    """It has closed, so drop the notices that have yet to go, and have the channels take back the rest."""
    _unsent_notices([question]).delete()
    for channel in channels.configured():
        add(channel.retractions(question))


def closed(question: Elicitation, record: ElicitationRecord) -> None:
    for channel in channels.configured():
        add(channel.on_close(question, record))


def overtaken(question: Elicitation, record: ElicitationRecord) -> None:
    for channel in channels.configured():
        add(channel.on_overtaken(question, record))


def notice(
    contact: Contact, question: Elicitation, due_at: datetime | None = None, body: str = ""
) -> Delivery:
    row = to_contact(contact, Kind.NOTICE, due_at, elicitation=question, body=body)
    channel = channels.named(contact.channel)
    if question.is_urgent and channel and channel.digest:
        # The usual lane rests after each digest.
        row.lane += ":urgent"
    return row


def to_contact(contact: Contact, kind: str, due_at: datetime | None = None, **columns: Any) -> Delivery:
    """A row to `add`, for one of a person's addresses."""
    row = to_person(contact.channel, kind, contact.user_id, due_at, contact=contact, **columns)
    channel = channels.named(contact.channel)
    if channel and (receiver := channel.receiver_of(contact)):
        row.receiver, row.lane = receiver, f"{row.lane}:{contact.pk}"
    return row


def to_person(
    channel: str, kind: str, user_id: int, due_at: datetime | None = None, **columns: Any
) -> Delivery:
    """A row to `add`. What one channel sends to one person goes out in the order that it falls due."""
    route = {"channel": channel, "receiver": channel, "lane": f"{channel}:{user_id}"}
    return Delivery(kind=kind, user_id=user_id, due_at=due_at or timezone.now(), **route, **columns)


def add(deliveries: Iterable[Delivery]) -> None:
    if rows := list(deliveries):
        Delivery.objects.bulk_create(rows)
        announce()


def announce() -> None:
    for listener in listeners:
        transaction.on_commit(listener, robust=True)
