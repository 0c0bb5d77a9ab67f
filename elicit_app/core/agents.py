"""Writes to an agent, and to the people that it is granted."""

from collections.abc import Collection, Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from elicit_app.core import keys, rosters
from elicit_app.core.caller import Caller
from elicit_app.models import Agent, SearchSweep
from elicit_app.models.accounts import new_signing_secret

# What an open socket or wait was let in on, or records its changes under.
_PROOF = {"is_active", "name"}


def add(agent: Agent) -> None:
    agent.save(force_insert=True)


@transaction.atomic
def update(agent: Agent, columns: Collection[str], *, by: Caller) -> None:
    """Store only these columns: the rest may be stale, such as a signing secret that was just rotated."""
    with rosters.changing(rosters.chats_of(agents=[agent.pk] if "is_active" in columns else []), [], by=by):
        agent.save(update_fields=columns)
    if "name" in columns:
        SearchSweep.objects.create(agent=agent)
    if _PROOF.intersection(columns):
        keys.access_changed(by=by, agent_id=agent.pk)


def rotate_secret(agent: Agent) -> None:
    Agent.objects.filter(pk=agent.pk).update(
        old_signing_secret=F("signing_secret"), signing_secret=new_signing_secret(), rotated_at=timezone.now()
    )
    agent.refresh_from_db()


def grant_people(agent: Agent, people: Iterable[User]) -> None:
    """These, and no others, are the people that it may start a chat with."""
    agent.people.set(people)


def grant_person(person: User, *, to: Iterable[Agent], no_longer_to: Iterable[Agent] = ()) -> None:
    with transaction.atomic():
        person.agents.remove(*no_longer_to)
        person.agents.add(*to)
