"""Which channels and contacts fail now. People read it in Settings, and staff in the admin and metrics."""

from typing import Any

from django.db.models import Q, QuerySet

from elicit_app.core import channels
from elicit_app.core.caller import Caller
from elicit_app.models import Contact, Trouble
from elicit_app.models.prepared import prepared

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
    return list((current() & _concerning(person.user_id)).select_related("contact"))


def failing_for(person: Caller) -> list[channels.Channel]:
    """The channels of `affecting`, cheaply enough for every page."""
    names = {name for (name,) in _channel_names(person.user_id)}
    return [channel for channel in channels.configured() if channel.name in names]


@prepared
def _channel_names(user_id: int | None) -> QuerySet[Any, Any]:
    return _concerning(user_id).values_list("channel")


def _concerning(user_id: int | None) -> QuerySet[Trouble]:
    used = Contact.objects.filter(user=user_id, is_on=True)
    whole_channel = Q(contact=None, channel__in=used.values("channel"))
    return Trouble.objects.filter(Q(contact__in=used) | whole_channel)


def _note(reason: str, advice: str, **which: Any) -> None:
    words = {"reason": reason[:_LONGEST_REASON].replace("\x00", ""), "advice": advice}
    Trouble.objects.update_or_create(**which, defaults=words)
