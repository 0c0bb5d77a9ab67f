"""A person's addresses: giving one, turning it on or off, and removing it."""

from django.db import transaction

from elicit_app.core import channels
from elicit_app.core.caller import Caller
from elicit_app.models import Contact, Trouble


def of(person: Caller, channel: str) -> Contact | None:
    """Their contact on a channel where a person has only one."""
    return Contact.objects.filter(**person.party, channel=channel).first()


@transaction.atomic
def set_address(person: Caller, channel: str, address: str, *, is_on: bool) -> None:
    """Give or change their one address on a channel that only tells. Queued notices follow it."""
    theirs = Trouble.objects.filter(contact__user=person.user_id, channel=channel)
    theirs.exclude(contact__address=address).delete()
    columns = {"address": address, "is_on": is_on}
    if not Contact.objects.filter(**person.party, channel=channel).update(**columns):
        Contact.objects.get_or_create(**person.party, channel=channel, address=address, defaults=columns)


def readdress(user_id: int, old: str, new: str) -> None:
    """Staff changed the address of a person's account, so what went to the old one follows."""
    following = Contact.objects.filter(user=user_id, address=old, can_answer=False)
    Trouble.objects.filter(contact__in=following).delete()
    following.update(address=new)


def switch(person: Caller, channel: str, *, is_on: bool) -> None:
    Contact.objects.filter(**person.party, channel=channel).update(is_on=is_on)


def remove(person: Caller, channel: str) -> None:
    Contact.objects.filter(**person.party, channel=channel).delete()


def sign_out(session_key: str | None) -> None:
    """A browser is signed out, so end whatever reached the person there."""
    if session_key:
        for channel in channels.configured():
            channel.on_sign_out(session_key)
