"""Tie a person to an outside account that answers as them, by a one-time code that they carry to it."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from elicit_app.core import outbox, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Contact, LinkCode
from elicit_app.protocol.errors import Conflict, NotFound

CODE_MINUTES = 10
_CAUGHT_UP = 10


class AlreadyLinked(Conflict):
    """The outside account answers as someone already."""


def new_code(person: Caller, channel: str) -> str:
    """It replaces any earlier one. This is the only time that it exists on the server."""
    code = secrets.token_hex(12)
    columns = {"digest": _digest(code), "until": timezone.now() + timedelta(minutes=CODE_MINUTES)}
    LinkCode.objects.update_or_create(**person.party, channel=channel, defaults=columns)
    return code


@transaction.atomic
def link(channel: str, code: str, *, address: str, label: str) -> Contact:
    """Use the code up, and make this the one account of its owner on the channel."""
    if earlier := _linked(channel, address).first():
        raise AlreadyLinked(f"This account is linked to {earlier.user}.")
    usable = LinkCode.objects.filter(channel=channel, until__gt=timezone.now(), user__is_active=True)
    found = usable.filter(digest=_digest(code)).first()
    if found is None or not LinkCode.objects.filter(pk=found.pk).delete()[0]:
        raise NotFound("This code is wrong, used or out of date. Get a new one on your settings page.")
    Contact.objects.filter(user=found.user, channel=channel).delete()
    return Contact.objects.create(
        user=found.user, channel=channel, address=address, label=label, can_answer=True
    )


def catch_up(contact: Contact) -> None:
    """Send a new contact the newest of what already waits, oldest first."""
    waiting = list(queries.inbox(Caller.person(contact.user)).order_by("-id")[:_CAUGHT_UP])
    outbox.add(outbox.notice(contact, question) for question in reversed(waiting))


def unlink(channel: str, address: str) -> None:
    _linked(channel, address).delete()


def person(channel: str, address: str) -> Caller | None:
    """Whom this outside account answers as."""
    contact = _linked(channel, address).filter(user__is_active=True).select_related("user").first()
    return Caller.person(contact.user, channel) if contact else None


def _linked(channel: str, address: str) -> QuerySet[Contact]:
    return Contact.objects.filter(channel=channel, address=address, can_answer=True)


def _digest(code: str) -> str:
    return hashlib.sha256(code.strip().lower().encode(errors="replace")).hexdigest()
