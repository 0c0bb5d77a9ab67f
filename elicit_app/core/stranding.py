"""Pending questions that too few people are left to answer, or whose agent is gone."""

from collections.abc import Collection, Mapping
from functools import reduce
from operator import or_
from typing import NamedTuple

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from elicit_app.core import events, outbox, policy, queries, sweeping
from elicit_app.core.caller import SERVER, Caller
from elicit_app.models import Agent, Elicitation, Member


class _Turn(NamedTuple):
    """A mark that must be set or cleared, and the event that says so."""

    event: str
    condition: Q
    column: str
    is_set: bool


_IS_SHORT, _IS_STRANDED = Q(answerers__lt=F("quorum")), Q(stranded_at__isnull=False)
_HAS_AGENT, _LOST_AGENT = Q(has_agent=True), Q(agent_removed_at__isnull=False)
_TURNS = (
    _Turn(events.Type.STRANDED, _IS_SHORT & ~_IS_STRANDED, "stranded_at", True),
    _Turn(events.Type.UNSTRANDED, ~_IS_SHORT & _IS_STRANDED, "stranded_at", False),
    _Turn(events.Type.AGENT_REMOVED, ~_HAS_AGENT & ~_LOST_AGENT, "agent_removed_at", True),
    _Turn(events.Type.AGENT_RESTORED, _HAS_AGENT & _LOST_AGENT, "agent_removed_at", False),
)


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
        newly = reduce(or_, (turn.condition for turn in _TURNS if turn.is_set))
        found = _with_counts(queries.pending()).filter(newly).select_related("agent", "chat").order_by("id")
        losses = [Loss(one, _reason(one.quorum, one.answerers)) for one in found]
        transaction.set_rollback(True)
    return losses


def review(questions: QuerySet[Elicitation], *, by: Caller) -> None:
    """Inside `events.writing`: set and clear the marks of these, each with its event."""
    now = timezone.now()
    for event, condition, column, is_set in _TURNS:
        for batch in sweeping.batches(_with_counts(questions).filter(condition).values_list("pk", flat=True)):
            Elicitation.objects.filter(pk__in=[one.id for one in batch]).update(
                **{column: now if is_set else None}
            )
            sweeping.announce(event, batch, by)
            if event == events.Type.STRANDED:
                outbox.stranded(batch)


def review_all() -> None:
    """For questions from before these marks, and for members changed straight in the database."""
    is_wrong = reduce(or_, (turn.condition for turn in _TURNS))
    for chat_id in set(_with_counts(queries.pending()).filter(is_wrong).values_list("chat", flat=True)):
        with events.writing(chat_id):
            review(queries.pending().filter(chat=chat_id), by=SERVER)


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
