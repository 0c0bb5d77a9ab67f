"""A person's devices: adding one, following it through sign-ins and new subscriptions, and removing it."""

from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Max, Q, QuerySet

from elicit_app.core import health, outbox
from elicit_app.core.caller import Caller
from elicit_app.integrations.push import NAME
from elicit_app.integrations.push.models import Device, Lapse
from elicit_app.models import Contact, Delivery
from elicit_app.protocol.errors import Unauthenticated
from elicit_app.runtime import credentials

_BETWEEN_TESTS = timedelta(seconds=5)


class Subscription(NamedTuple):
    endpoint: str
    public_key: str
    auth_secret: str
    # The endpoint that the browser had before, if it says.
    replaces: str


def of(person: Caller) -> QuerySet[Device]:
    return Device.objects.filter(contact__user=person.user_id).select_related("contact").order_by("pk")


def is_signed_in(device: Device) -> bool:
    """Asked before each push, which covers every way in which a sign-in can end."""
    try:
        return credentials.Session(device.session_key).identify().user_id == device.contact.user_id
    except Unauthenticated:
        return False


@transaction.atomic
def add(person: Caller, session_key: str, subscription: Subscription, *, label: str) -> None:
    Lapse.objects.filter(session=session_key).delete()
    if not _take_over(person, session_key, subscription):
        contact = Contact.objects.create(
            **person.party, channel=NAME, address=subscription.endpoint, label=label
        )
        Device.objects.create(contact=contact, **_columns(session_key, subscription))


def follow(person: Caller, session_key: str, subscription: Subscription) -> bool:
    """Bring a device up to date with its browser. False if the person has no such device: none is added."""
    current = of(person).filter(contact__address=subscription.endpoint, **_columns(session_key, subscription))
    return current.exists() or _take_over(person, session_key, subscription)


def remove(chosen: QuerySet[Device]) -> None:
    Contact.objects.filter(pk__in=list(chosen.values_list("pk", flat=True))).delete()


@transaction.atomic
def lapse(device: Device) -> None:
    """Remove a device whose subscription has ended, unless the browser has just given a new one."""
    if Contact.objects.filter(pk=device.pk, address=device.contact.address).delete()[0]:
        for session in Session.objects.filter(pk=device.session_key):
            Lapse.objects.get_or_create(session=session)


def has_lapsed(session_key: str) -> bool:
    return Lapse.objects.filter(session=session_key).exists()


@transaction.atomic
def send_test(device: Device) -> None:
    tests = Delivery.objects.filter(user=device.contact.user_id, channel=NAME, kind=Delivery.Kind.NOTE)
    tests.filter(contact=device.pk, state=Delivery.State.QUEUED).delete()
    # A browser chose the address, so the button must not be a way to flood it.
    last = tests.aggregate(at=Max("finished_at"))["at"]
    test = outbox.to_contact(device.contact, Delivery.Kind.NOTE, last and last + _BETWEEN_TESTS)
    # The usual lane rests after a notice.
    test.lane += ":test"
    outbox.add([test])


@transaction.atomic
def _take_over(person: Caller, session_key: str, subscription: Subscription) -> bool:
    """Leave this browser with one device at most, which is this person's. False if it has none."""
    # Two tabs may report at once.
    User.objects.select_for_update(no_key=True).get(pk=person.user_id or 0)
    endpoints = (subscription.endpoint, subscription.replaces)
    own = Q(contact__user=person.user_id, contact__address__in=endpoints)
    # Its push service knows an endpoint too, but only the browser has the secret.
    proved = Q(contact__address=subscription.endpoint, auth_secret=subscription.auth_secret)
    in_this_browser = Device.objects.filter(Q(session_key=session_key) | own | proved)
    kept = in_this_browser.filter(contact__user=person.user_id).select_related("contact").first()
    remove(in_this_browser.exclude(pk=kept.pk) if kept else in_this_browser)
    if kept is None:
        return False
    Contact.objects.filter(pk=kept.pk).update(address=subscription.endpoint)
    Device.objects.filter(pk=kept.pk).update(**_columns(session_key, subscription))
    health.contact_works(kept.contact)
    return True


def _columns(session_key: str, subscription: Subscription) -> dict[str, str]:
    keys = {"public_key": subscription.public_key, "auth_secret": subscription.auth_secret}
    return {"session_key": session_key, **keys}
