"""Who is told of a question, and when."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import F
from django.utils import timezone

from elicit_app.core import channels, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Contact, Elicitation
from elicit_app.models.accounts import DEFAULT_NOTIFY_DELAY


def contacts_of(people: Iterable[User | int]) -> list[Contact]:
    contacts = Contact.objects.filter(channel__in=channels.reaching_people(), is_on=True, user__in=people)
    return list(contacts.annotate(chosen_delay=F("user__profile__notify_delay")))


def delay(contact: Contact, question: Elicitation) -> timedelta:
    """How long a person has to answer in the browser before they are told. For one of `contacts_of`."""
    if question.is_urgent:
        return timedelta()
    chosen = vars(contact)["chosen_delay"]
    digest = channels.reaching_people()[contact.channel].digest
    seconds = DEFAULT_NOTIFY_DELAY if chosen is None else chosen
    return timedelta(seconds=max(seconds, digest.gather_seconds if digest else 0))


def is_listening(contact: Contact) -> bool:
    return contact.is_on and contact.user.is_active


def still_due(contact: Contact, question_ids: Collection[str]) -> dict[str, datetime]:
    """When to tell of each of these now that its delay is over. One that no longer waits is left out."""
    person = Caller.person(contact.user)
    waiting = queries.inbox(person).filter(pk__in=question_ids).values_list("pk", flat=True)
    snoozed = queries.snoozed(person).filter(elicitation__in=question_ids)
    due = dict.fromkeys(waiting, timezone.now())
    for participant in snoozed:
        assert participant.snoozed_until
        due[participant.elicitation_id] = participant.snoozed_until
    return due
