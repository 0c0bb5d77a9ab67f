"""Which channels and contacts fail now. People read it in Settings, and staff in the admin and metrics."""

from typing import Any

from django.db.models import Q, QuerySet

from elicit_app.core import channels
from elicit_app.core.caller import Caller
from elicit_app.models import Contact, Trouble

Part = Trouble.Part

_LONGEST_REASON = 500


def channel_fails(channel: str, part: Part, reason: str, *, advice: str) -> None:
    """Only staff read `reason` and `advice`. Neither may hold a secret."""
    _note(reason, advice, channel=channel, part=part, contact=None)


def channel_works(channel: str, part: Part) -> bool:
    """True if it was failing."""
    return bool(Trouble.objects.filter(channel=channel, part=part, contact=None).delete()[0])


def contact_fails(contact: Contact, reason: str, *, advice: str) -> None:
    """Its owner reads `reason` and `advice`. It still gets notices, and one that arrives clears this."""
    # They may have removed or corrected the address while the attempt was under way.
    if Contact.objects.filter(pk=contact.pk, address=contact.address).exists():
        _note(reason, advice, channel=contact.channel, part=Part.CONTACT, contact=contact)


def contact_works(contact: Contact) -> None:
    Trouble.objects.filter(contact=contact).delete()


def current() -> QuerySet[Trouble]:
    """Oldest first. What is turned off, or no longer set up, is nobody's trouble."""
    of_a_person = Q(contact__is_on=True, contact__user__is_active=True)
    matters = Q(contact=None, agent=None) | of_a_person | Q(agent__is_active=True)
    names = [channel.name for channel in channels.configured()]
    return Trouble.objects.filter(matters, channel__in=names).order_by("since")


def affecting(person: Caller) -> list[Trouble]:
    """Those of their own contacts, and of the channels that they use."""
    used = Contact.objects.filter(**person.party, is_on=True).values("channel")
    theirs = Q(contact__user=person.user_id) | Q(contact=None, channel__in=used)
    return list(current().filter(theirs).select_related("contact"))


def _note(reason: str, advice: str, **which: Any) -> None:
    words = {"reason": reason[:_LONGEST_REASON].replace("\x00", ""), "advice": advice}
    Trouble.objects.update_or_create(**which, defaults=words)
