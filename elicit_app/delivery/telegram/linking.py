"""Tie a person to their Telegram account, with a one-time code that they take from one to the other."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from elicit_app.core import outbox, queries
from elicit_app.core.caller import Caller
from elicit_app.delivery import wording
from elicit_app.models import Delivery, Profile
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Conflict, NotFound

CHANNEL = "telegram"
CODE_MINUTES = 10
_CAUGHT_UP = 10


def new_code(person: Caller) -> str:
    code = secrets.token_hex(12)
    until = timezone.now() + timedelta(minutes=CODE_MINUTES)
    columns = {"link_code_digest": _digest(code), "link_code_until": until}
    Profile.objects.update_or_create(**person.party, defaults=columns)
    return code


def link(code: str, account: JSONObject) -> None:
    """Inside a transaction. Tells the person, and sends them the newest of what already waits."""
    if earlier := Profile.objects.filter(telegram_id=account["id"]).first():
        raise Conflict(
            f"This Telegram account is linked to {earlier.user}. To change that, send /unlink first."
        )
    profile = Profile.objects.filter(
        link_code_digest=_digest(code), link_code_until__gt=timezone.now(), user__is_active=True
    ).first()
    if profile is None:
        raise NotFound("This code is wrong, used or out of date. Get a new one on your settings page.")
    name = f"@{account['username']}" if account.get("username") else account.get("first_name", "")
    Profile.objects.filter(pk=profile.pk).update(
        telegram_id=account["id"],
        telegram_name=wording.line(name, 100),
        notify_by_telegram=True,
        link_code_digest="",
        link_code_until=None,
    )
    greeting = f"Linked. Questions for {profile.user} will come here. Send /help to see how to answer."
    outbox.add([outbox.to_person(Delivery.Kind.TELEGRAM_NOTE, profile.user_id, body=greeting)])
    waiting = list(queries.inbox(Caller.person(profile.user)).order_by("-id")[:_CAUGHT_UP])
    outbox.add(
        outbox.to_person(Delivery.Kind.TELEGRAM, profile.user_id, elicitation=one)
        for one in reversed(waiting)
    )


def unlink(**whose: int) -> None:
    Profile.objects.filter(**whose).update(telegram_id=None, telegram_name="", notify_by_telegram=False)


def person(account_id: int) -> Caller | None:
    profile = Profile.objects.filter(telegram_id=account_id, user__is_active=True).first()
    return Caller.person(profile.user, CHANNEL) if profile else None


def _digest(code: str) -> str:
    return hashlib.sha256(code.strip().lower().encode(errors="replace")).hexdigest()
