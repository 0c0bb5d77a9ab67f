"""Erases old history, on an operator's command only. Whatever belongs to a pending question stays."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from elicit_app.core import events, statistics, uploads
from elicit_app.models import AgentSession, Delivery, Elicitation, FileUse, Message, Rule, Trouble
from elicit_app.models.search import lock_entries
from elicit_app.storage import blobs

# Each batch is one short transaction, so that a running server is not held up.
_BATCH = 100


class Counts(NamedTuple):
    questions: int
    messages: int
    files: int


def count(before: datetime) -> Counts:
    questions, messages = _questions(before), _messages(before)
    going = Q(elicitation__in=questions) | Q(message__about__in=questions) | Q(message__in=messages)
    staying = FileUse.objects.exclude(pk__in=FileUse.objects.filter(going))
    return Counts(questions.count(), messages.count(), uploads.without(staying).count())


def erase(before: datetime) -> Counts:
    """A question takes along its placeholder, every row that points at either, and its files."""
    SessionStore.clear_expired()
    # The admin's statistics outlive the questions that they count.
    while statistics.tally_batch():
        pass
    questions = _in_batches(_questions(before), _erase_questions)
    messages = _in_batches(_messages(before), _erase_messages)
    Rule.objects.filter(expires_at__lt=min(before, timezone.now()), decisions=None).delete()
    asked = Elicitation.objects.filter(session_key=OuterRef("key"), chat=OuterRef("chat"))
    AgentSession.objects.filter(~Exists(asked), seen_at__lt=before).delete()
    return Counts(questions, messages, _erase_unused_files())


def _erase_unused_files() -> int:
    erased = 0
    while condemned := uploads.condemn_unused():
        for file_id in condemned:
            blobs.delete(file_id)
            uploads.forget(file_id)
        erased += len(condemned)
    return erased


def _questions(before: datetime) -> QuerySet[Elicitation]:
    said_since = Message.objects.filter(about=OuterRef("pk"), created_at__gte=before)
    turned_off = Trouble.objects.filter(agent=OuterRef(OuterRef("agent")), is_off=True).values("url")
    is_held = Q(state=Delivery.State.FAILED, url__in=turned_off)
    unsent = Delivery.objects.filter(Q(state=Delivery.State.QUEUED) | is_held, elicitation=OuterRef("pk"))
    return Elicitation.objects.filter(~Exists(said_since), ~Exists(unsent), closed_at__lt=before)


def _messages(before: datetime) -> QuerySet[Message]:
    plain = Message.objects.filter(about=None, elicitation=None)
    return plain.filter(created_at__lt=before).exclude(edited_at__gte=before)


def _in_batches(old: QuerySet, erase_rows: Callable[[QuerySet], int]) -> int:
    erased, after = 0, ""
    while batch := dict(old.filter(pk__gt=after).order_by("pk").values_list("pk", "chat_id")[:_BATCH]):
        with events.writing(*batch.values()):
            lock_entries()
            # Filtered again under the lock: a message may just have become a placeholder.
            erased += erase_rows(old.filter(pk__in=batch))
        *_, after = batch
    return erased


def _erase_questions(questions: QuerySet[Elicitation]) -> int:
    placeholders = list(questions.values_list("placeholder", flat=True))
    questions.only("pk").delete()
    return _erase_messages(Message.objects.filter(pk__in=placeholders))


def _erase_messages(messages: QuerySet[Message]) -> int:
    return messages.only("pk").delete()[1].get(Message._meta.label, 0)
