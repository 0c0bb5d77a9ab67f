"""Makes one push from a batch of deliveries, by what is true at that moment."""

import hashlib
import json
import time
from collections.abc import Sequence

from django.utils import timezone

from elicit_app.cards.card import Card
from elicit_app.core import payloads, plain_cards, queries
from elicit_app.core.caller import Caller
from elicit_app.core.isolation import isolated
from elicit_app.integrations.push import crypto, notification
from elicit_app.integrations.push.models import Device
from elicit_app.integrations.push.notification import Notification
from elicit_app.models import Delivery, Elicitation
from elicit_app.protocol import JSONObject

Kind = Delivery.Kind

_KEPT_SECONDS = 24 * 3600
_TEST_KEPT_SECONDS = 300
_LISTED = 3
_MOST_CLOSED = 40


def compose(batch: list[Delivery], device: Device, *, is_bare: bool) -> tuple[bytes, dict[str, str]]:
    """The body and the headers. A bare one has none of the questions' words."""
    # One may be there twice, if it was escalated while its first notice awaited a retry.
    questions = list(dict.fromkeys(delivery.elicitation for delivery in batch if delivery.elicitation))
    message = news(Caller.person(device.contact.user), _closed(device))
    kind = batch[0].kind
    shown = None
    if kind == Kind.NOTICE:
        shown = _notice(questions, message["waiting"], hides_text=is_bare)
    elif kind == Kind.NOTE:
        shown = notification.test()
    message["show"] = shown._asdict() if shown else None
    is_low = all(question.priority == "low" for question in questions)
    can_wait = kind == Kind.UPDATE or (kind == Kind.NOTICE and is_low)
    headers = {
        "Authorization": crypto.authorization(device.contact.address),
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(max(map(_seconds_to_keep, questions), default=_TEST_KEPT_SECONDS)),
        # Android holds back anything less than high while the phone dozes.
        "Urgency": "normal" if can_wait else "high",
        # For a device that is off, this replaces an earlier message about the same thing.
        "Topic": hashlib.sha256((shown.tag if shown else questions[0].id).encode()).hexdigest()[:32],
    }
    return crypto.encrypt(json.dumps(message, ensure_ascii=False).encode(), device), headers


def news(person: Caller, closed: Sequence[str]) -> JSONObject:
    """What a device needs to clear its stale notifications. `at` spares those that are newer than this."""
    return {"at": time.time(), "waiting": queries.inbox(person).count(), "closed": list(closed)}


def _closed(device: Device) -> list[str]:
    """The questions that it was told of and that closed last."""
    told = Delivery.objects.filter(contact=device.pk, kind=Kind.NOTICE, attempts__gt=0)
    closed = Elicitation.objects.filter(pk__in=told.values("elicitation"), closed_at__isnull=False)
    return list(closed.order_by("-closed_at").values_list("pk", flat=True)[:_MOST_CLOSED])


def _notice(questions: list[Elicitation], waiting: int, *, hides_text: bool) -> Notification:
    newest = sorted(questions, key=lambda question: question.id, reverse=True)[:_LISTED]
    cards = [_card(question) for question in newest]
    if len(cards) == 1:
        return notification.single(cards[0], hides_text=hides_text)
    return notification.several(cards, max(waiting, len(questions)), hides_text=hides_text)


def _card(question: Elicitation) -> Card:
    with isolated(question.id):
        return payloads.card(question)
    return plain_cards.of(question)


def _seconds_to_keep(question: Elicitation) -> int:
    """How long the push service keeps a message for a device that is off. No notice outlasts its question."""
    if not (question.is_pending and question.expires_at):
        return _KEPT_SECONDS
    left = (question.expires_at - timezone.now()).total_seconds()
    # Microsoft refuses 0.
    return max(1, min(int(left), _KEPT_SECONDS))
