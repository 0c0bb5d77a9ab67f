"""What follows for pending questions when people or agents come and go."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import Group
from django.db.models import Q, QuerySet

from elicit_app.core import assigning, escalation, events, outbox, policy, queries, stranding
from elicit_app.core.caller import Caller
from elicit_app.models import AssignedGroup, Elicitation, Member


def chats_of(*, people: Collection[int] = (), agents: Collection[int] = ()) -> list[str]:
    members = Member.objects.filter(Q(user__in=people) | Q(agent__in=agents))
    return list(members.values_list("chat", flat=True).distinct())


@contextmanager
def changing(chat_ids: Collection[str], people: Collection[int], *, by: Caller) -> Iterator[None]:
    """Around a change to who is in these chats, or to what these people may answer in them.

    It locks the chats, so an answer comes wholly before the change or wholly after it.
    """
    with events.writing(*chat_ids):
        pending = queries.pending().filter(chat__in=chat_ids)
        if not pending.exists():
            yield
            return
        before = {person: _theirs(pending, person) for person in people}
        yield
        changed: set[str] = set()
        for person in people:
            after = _theirs(pending, person)
            changed |= after ^ before[person]
            if gained := after - before[person]:
                assigning.call(list(Elicitation.objects.in_bulk(gained).values()), [person])
        _announce(list(Elicitation.objects.in_bulk(changed).values()), by)
        stranding.review(pending, by=by)


def follow_name(group: Group, *, by: Caller) -> None:
    """Pending questions take a group's new name. Closed ones keep the one that they had."""
    with_steps = queries.pending().filter(escalates_at__isnull=False)
    chats = {one.id: one.chat_id for one in with_steps if escalation.names_group(one, group.pk)}
    chats |= dict(queries.pending().filter(assigned_groups__group=group).values_list("pk", "chat"))
    with events.writing(*chats.values()):
        AssignedGroup.objects.filter(group=group, elicitation__in=queries.pending()).update(name=group.name)
        questions = list(queries.pending().in_bulk(chats).values())
        for question in questions:
            escalation.rename_group(question, group.pk, group.name)
        _announce(questions, by)


def _theirs(pending: QuerySet[Elicitation], person: int) -> set[str]:
    """What they may answer, of the questions where it matters who in particular can."""
    particular = Q(has_assignees=True) | Q(quorum__gt=1) | Q(stranded_at__isnull=False)
    chats = Member.objects.filter(user=person, user__is_active=True).values("chat")
    return set(pending.filter(particular, policy.is_for(person), chat__in=chats).values_list("pk", flat=True))


def _announce(questions: list[Elicitation], by: Caller) -> None:
    events.record_each(events.Type.ANSWERERS_CHANGED, questions, by)
    for question in questions:
        outbox.changed(question)
