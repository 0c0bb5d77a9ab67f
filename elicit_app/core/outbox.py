"""Queue what a change must send, in the change's own transaction. With nothing set up, this is free."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from elicit_app import addresses
from elicit_app.models import Delivery, Elicitation, Message, Profile, TelegramMessage
from elicit_app.protocol import JSONObject, jsontext

Kind = Delivery.Kind

# These tell a person of a question, and are pointless once it no longer waits for them.
NOTICES = (Kind.EMAIL, Kind.TELEGRAM)
# Even with no delay, mail waits this long for the rest of a burst.
_GATHER_SECONDS = 3

# Called after a commit that queued something, on the committing thread.
listeners: list[Callable[[], None]] = []


def asked(elicitation: Elicitation, assignees: list[int]) -> None:
    if not (settings.EMAIL_HOST or settings.ELICIT_TELEGRAM_TOKEN):
        return
    people = Profile.objects.filter(
        Q(notify_by_email=True) | Q(notify_by_telegram=True), user__member__chat=elicitation.chat_id
    )
    rows = []
    for profile in people.filter(user__in=assignees) if assignees else people:
        for kind in [kind for kind in NOTICES if wants(profile, kind)]:
            delay = max(profile.notify_delay, _GATHER_SECONDS if kind == Kind.EMAIL else 0)
            due_at = elicitation.created_at + timedelta(seconds=delay)
            rows.append(to_person(kind, profile.user_id, due_at, elicitation=elicitation))
    add(rows)


def closed(elicitation: Elicitation, payload: JSONObject) -> None:
    rows = []
    if url := elicitation.callback_url or elicitation.agent.callback_url:
        rows.append(_webhook(elicitation, url, payload))
    if settings.EMAIL_HOST or settings.ELICIT_TELEGRAM_TOKEN:
        elicitation.deliveries.filter(kind__in=NOTICES, state=Delivery.State.QUEUED, attempts=0).delete()
    add([*rows, *(telegram_edit(elicitation, user_id) for user_id in _has_in_telegram(elicitation))])


def agent_wrote(elicitation: Elicitation, message: Message) -> None:
    """Pass an agent's message on a card to those who have that card in Telegram."""
    about = {"elicitation": elicitation, "body": message.id}
    add([to_person(Kind.TELEGRAM_NOTE, user_id, None, **about) for user_id in _has_in_telegram(elicitation)])


def wants(profile: Profile, kind: str) -> bool:
    if kind == Kind.EMAIL:
        return bool(settings.EMAIL_HOST and profile.notify_by_email)
    return bool(settings.ELICIT_TELEGRAM_TOKEN and profile.notify_by_telegram and profile.telegram_id)


def to_person(kind: str, user_id: int, due_at: datetime | None = None, **columns: Any) -> Delivery:
    receiver = "email" if kind == Kind.EMAIL else "telegram"
    route = {"receiver": receiver, "lane": f"{receiver}:{user_id}"}
    return Delivery(kind=kind, user_id=user_id, due_at=due_at or timezone.now(), **route, **columns)


def telegram_edit(elicitation: Elicitation, user_id: int) -> Delivery:
    # Backdated, so that it goes ahead of the newer questions that are queued for this person.
    return to_person(Kind.TELEGRAM_EDIT, user_id, elicitation.created_at, elicitation=elicitation)


def add(rows: Iterable[Delivery]) -> None:
    if Delivery.objects.bulk_create(rows):
        announce()


def announce() -> None:
    for listener in listeners:
        transaction.on_commit(listener, robust=True)


def _has_in_telegram(elicitation: Elicitation) -> set[int]:
    if not settings.ELICIT_TELEGRAM_TOKEN:
        return set()
    return set(TelegramMessage.objects.filter(elicitation=elicitation).values_list("user", flat=True))


def _webhook(elicitation: Elicitation, url: str, payload: JSONObject) -> Delivery:
    event = {"type": "elicitation.closed", "timestamp": payload["closed_at"], "data": payload}
    row = Delivery(kind=Kind.WEBHOOK, elicitation=elicitation, url=url, body=jsontext.dumps(event))
    row.lane, row.due_at = row.id, row.created_at
    try:
        row.receiver = "{}:{}".format(*addresses.endpoint(url))
    except ValueError:
        # A URL that was stored unchecked must fail as a delivery, not stop the answer.
        row.receiver = "unknown"
    return row
