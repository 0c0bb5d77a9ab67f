"""What follows for pending questions when people or agents come and go."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import Group
from django.db.models import Q, QuerySet

from elicit_app.core import assigning, escalation, events, policy, queries, stranding, sweeping
from elicit_app.core.assigning import Named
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
            for gained in sweeping.batches(after - before[person]):
                assigning.call(gained, [person])
        _announce(changed, by)
        stranding.review(pending, by=by)


def follow_name(group: Group, *, by: Caller) -> None:
    """Pending questions take a group's new name. Closed ones keep the one that they had."""
    chats = {one.id: one.chat_id for one in escalation.yet_to_reach(group)}
    chats |= dict(queries.pending().filter(assigned_groups__group=group).values_list("pk", "chat"))
    with events.writing(*chats.values()):
        AssignedGroup.objects.filter(group=group, elicitation__in=queries.pending()).update(name=group.name)
        escalation.restate(group, Named(f"@{group.name}", group_id=group.pk), chat_ids=set(chats.values()))
        _announce(chats.keys() & queries.pending().values_list("pk", flat=True), by)


def forget(group: Group) -> None:
    """Before it is deleted. Steps keep only its name: after a restore, its id could be another's."""
    chat_ids = {one.chat_id for one in escalation.yet_to_reach(group)}
    with events.writing(*chat_ids):
        escalation.restate(group, Named(f"@{group.name}"), chat_ids=chat_ids)


def _theirs(pending: QuerySet[Elicitation], person: int) -> set[str]:
    """What they may answer, of the questions where it matters who in particular can."""
    particular = Q(has_assignees=True) | Q(quorum__gt=1) | Q(stranded_at__isnull=False)
    chats = Member.objects.filter(user=person, user__is_active=True).values("chat")
    return set(pending.filter(particular, policy.is_for(person), chat__in=chats).values_list("pk", flat=True))


def _announce(question_ids: Collection[str], by: Caller) -> None:
    for batch in sweeping.batches(question_ids):
        sweeping.announce(events.Type.ANSWERERS_CHANGED, batch, by)
