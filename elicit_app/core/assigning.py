"""The names that a question is assigned or escalated to: whom they mean, and storing them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.contrib.auth.models import Group, User
from django.db.models import Max
from django.utils import timezone

from elicit_app.core import outbox, policy, votes
from elicit_app.models import AssignedGroup, Elicitation, Participant
from elicit_app.protocol.errors import Problem

_ONCE = ["elicitation", "user"]


class Named(NamedTuple):
    """A person or a group. The id still means them after a change of name."""

    name: str
    user_id: int | None = None
    group_id: int | None = None


@dataclass
class Directory:
    """A chat's active people as they are now, and the groups that they are in."""

    chat_id: str
    people: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        self.people = dict(policy.people_in(self.chat_id).values_list("username", "pk"))

    def find(self, names: Iterable[str], field: str) -> tuple[list[Named], list[Problem]]:
        """A user name may itself begin with `@`, and then means that person."""
        names = list(dict.fromkeys(names))
        wanted = [name[1:] for name in names if name.startswith("@") and name not in self.people]
        groups = {f"@{group.name}": group.pk for group in Group.objects.filter(name__in=wanted)}
        found, problems = [], []
        for name in names:
            if name in self.people:
                found.append(Named(name, user_id=self.people[name]))
            elif name in groups:
                found.append(Named(name, group_id=groups[name]))
            elif name.startswith("@"):
                problems.append(Problem(field, f"There is no group '{name}'."))
            else:
                problems.append(Problem(field, f"'{name}' is not a person in this chat."))
        return found, problems

    def reached_by(self, named: Sequence[Named]) -> dict[int, str]:
        """The ids and names of the people that these mean."""
        ids = {one.user_id for one in named}
        if groups := [one.group_id for one in named if one.group_id]:
            ids.update(User.objects.filter(groups__in=groups).values_list("pk", flat=True))
        return {user_id: name for name, user_id in self.people.items() if user_id in ids}


def store(question: Elicitation, named: Sequence[Named], *, first_place: int = 0) -> None:
    """Make assignees of these, who are not yet."""
    placed = list(enumerate(named, first_place))
    people = [
        Participant(elicitation=question, user_id=one.user_id, assigned=True, place=place)
        for place, one in placed
        if one.user_id
    ]
    Participant.objects.bulk_create(
        people, update_conflicts=True, update_fields=["assigned", "place"], unique_fields=_ONCE
    )
    AssignedGroup.objects.bulk_create(
        AssignedGroup(elicitation=question, group_id=one.group_id, name=one.name[1:], place=place)
        for place, one in placed
        if one.group_id
    )


def add(question: Elicitation, named: Sequence[Named], directory: Directory) -> None:
    """Inside `events.writing`: let these answer too. A person or a group that has gone is passed over."""
    # Whoever voted and then left is asked afresh: their old vote must not come back with them.
    votes.lapse_absent(question)
    reached = directory.reached_by(named)
    assigned = question.participants.filter(assigned=True)
    new_people = reached.keys() - assigned.values_list("user", flat=True)
    wanted = Group.objects.filter(pk__in=[one.group_id for one in named if one.group_id])
    held = question.assigned_groups.values_list("group", flat=True)
    new_groups = set(wanted.values_list("pk", flat=True)).difference(held)
    new = [one for one in named if one.user_id in new_people or one.group_id in new_groups]
    places = (rows.aggregate(last=Max("place"))["last"] or 0 for rows in (assigned, question.assigned_groups))
    store(question, new, first_place=max(places) + 1)
    question.participants.filter(user__in=reached).update(handed_over_at=None)
    if new_groups:
        question.has_groups = True
        question.save(update_fields=["has_groups"])


def call(questions: Sequence[Elicitation], user_ids: Sequence[int], *, why: str = "") -> None:
    """Bring these to the notice of these people afresh, which ends a snooze. See `outbox.called`."""
    now = timezone.now()
    parts = [
        Participant(elicitation=question, user_id=user_id, called_at=now)
        for question in questions
        for user_id in user_ids
    ]
    Participant.objects.bulk_create(
        parts, update_conflicts=True, update_fields=["called_at", "snoozed_until"], unique_fields=_ONCE
    )
    outbox.called(questions, user_ids, why=why)


def yet_to_vote(question: Elicitation, people: dict[int, str]) -> dict[int, str]:
    voters = set(policy.counted_votes(question).values_list("user", flat=True))
    return {user_id: name for user_id, name in people.items() if user_id not in voters}
