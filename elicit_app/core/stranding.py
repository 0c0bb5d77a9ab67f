"""Pending questions that too few people are left to answer, or whose agent is gone."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from elicit_app.core import policy, queries
from elicit_app.models import Agent, Elicitation, Member


class Loss(NamedTuple):
    question: Elicitation
    # Such as "Nobody would be left to answer it."
    reason: str


def foresee(
    *,
    removed: Collection[Member] = (),
    added: Collection[Member] = (),
    deactivated: Collection[User | Agent] = (),
    members: Mapping[Group, Collection[User]] | None = None,
    groups: Mapping[User, Collection[Group]] | None = None,
) -> list[Loss]:
    """What a change would strand or leave without its agent, oldest first. Nothing is stored.

    `added` are unsaved. `members` gives a group all its new members, which is none if it is to be deleted.
    `groups` gives a person all their new groups.
    """
    # Trying the change keeps one definition of who may answer.
    with transaction.atomic():
        Member.objects.filter(pk__in=[one.pk for one in removed]).delete()
        copies = [Member(chat_id=one.chat_id, user_id=one.user_id, agent_id=one.agent_id) for one in added]
        Member.objects.bulk_create(copies, ignore_conflicts=True)
        for party in deactivated:
            type(party).objects.filter(pk=party.pk).update(is_active=False)
        for group, people in (members or {}).items():
            group.user_set.set(people)
        for person, theirs in (groups or {}).items():
            person.groups.set(theirs)
        newly = (_IS_SHORT & Q(stranded_at=None)) | Q(has_agent=False, agent_removed_at=None)
        found = _with_counts(queries.pending()).filter(newly).select_related("agent", "chat").order_by("id")
        losses = [Loss(one, _reason(one.quorum, one.answerers)) for one in found]
        transaction.set_rollback(True)
    return losses


_IS_SHORT = Q(answerers__lt=F("quorum"))


def _with_counts(questions: QuerySet[Elicitation]) -> QuerySet:
    members = Member.objects.filter(chat=OuterRef("chat"))
    people = members.filter(user__is_active=True)
    assigned = people.filter(policy.is_assigned(OuterRef(OuterRef("pk")), OuterRef("user")))
    return questions.annotate(
        answerers=Case(When(has_assignees=True, then=_count(assigned)), default=_count(people)),
        has_agent=Exists(members.filter(agent=OuterRef("agent"), agent__is_active=True)),
    )


def _count(members: QuerySet[Member]) -> Coalesce:
    return Coalesce(Subquery(members.values("chat").annotate(count=Count("pk")).values("count")), 0)


def _reason(quorum: int, answerers: int) -> str:
    if not answerers:
        return "Nobody would be left to answer it."
    if answerers < quorum:
        return f"It needs {quorum} approvals, and only {answerers} could answer."
    return "Its agent could not collect the answer."
