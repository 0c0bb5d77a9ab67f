"""What a person sets for themselves."""

from collections.abc import Callable, Iterable

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.db import transaction

from elicit_app.core import people
from elicit_app.core.caller import Caller
from elicit_app.models import Profile


def of(person: Caller) -> Profile:
    """The defaults, unsaved, for someone who has chosen nothing."""
    return Profile.objects.filter(**person.party).first() or Profile(**person.party)


def set_keyboard_mode(person: Caller, *, is_on: bool) -> None:
    Profile.objects.update_or_create(**person.party, defaults={"keyboard_mode": is_on})


def set_hides_text(person: Caller, *, is_on: bool) -> None:
    Profile.objects.update_or_create(**person.party, defaults={"hides_text": is_on})


@transaction.atomic
def set_notifications(person: Caller, delay: int, channel_choices: Iterable[Callable[[], None]]) -> None:
    """Store the delay in seconds, and have each channel store its own choices: all of them, or none."""
    Profile.objects.update_or_create(**person.party, defaults={"notify_delay": delay})
    for store in channel_choices:
        store()


def set_account_address(person: Caller, address: str) -> None:
    """The address that staff see on their account."""
    User.objects.filter(pk=person.user_id or 0).update(email=address)


def set_password(user: User, password: str, *, by: Caller, knew_the_old: bool) -> None:
    """It goes in their History, beside any link that staff made for them."""
    user.set_password(password)
    note = "Changed their password." if knew_the_old else "Set a password without giving an old one."
    with transaction.atomic():
        people.update(user, ["password"], by=by)
        LogEntry.objects.log_actions(user.pk, [user], CHANGE, note)
