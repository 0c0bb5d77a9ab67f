"""Who is told of a question, and when."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F
from django.utils import timezone

from elicit_app.core import channels, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Contact, Elicitation
from elicit_app.models.accounts import DEFAULT_NOTIFY_DELAY


class Recipient(NamedTuple):
    contact: Contact
    due_at: datetime


def recipients(question: Elicitation) -> list[Recipient]:
    """Each contact to tell of a new question, and when. With no channel set up, this makes no query."""
    reaching = channels.reaching_people()
    if not reaching:
        return []
    contacts = Contact.objects.filter(channel__in=reaching, is_on=True, user__member__chat=question.chat_id)
    if question.has_assignees:
        contacts = contacts.filter(user__in=question.participants.filter(assigned=True).values("user"))
    found = []
    for contact in contacts.annotate(chosen_delay=F("user__profile__notify_delay")):
        delay = DEFAULT_NOTIFY_DELAY if contact.chosen_delay is None else contact.chosen_delay
        if digest := reaching[contact.channel].digest:
            delay = max(delay, digest.gather_seconds)
        found.append(Recipient(contact, question.created_at + timedelta(seconds=delay)))
    return found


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
