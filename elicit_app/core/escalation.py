"""Timed steps, each of which tells more people. None takes a right to answer, and none answers."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.contrib.auth.models import Group
from django.db.models import Min, QuerySet
from django.utils import timezone

from elicit_app.core import assigning, events, outbox, queries, stranding
from elicit_app.core.assigning import Directory, Named
from elicit_app.core.caller import SERVER
from elicit_app.models import Elicitation
from elicit_app.protocol import JSONObject

# Each round takes a few from each chat, so that one chat's backlog holds up no other.
_CHATS, _FOR_A_CHAT = 20, 5


def step(after: float, named: Sequence[Named]) -> JSONObject:
    """As it is stored. Firing adds `at` and `told`."""
    return {"after": after, "to": [one._asdict() for one in named]}


def next_due(question: Elicitation) -> datetime | None:
    """A step at or after the deadline never is."""
    waiting = [_due(question, one) for one in question.escalation or () if "at" not in one]
    deadline = question.expires_at
    return waiting[0] if waiting and not (deadline and deadline <= waiting[0]) else None


def fire_due() -> datetime | None:
    """Fire a batch of what is due. Gives when the next is."""
    chats = _due_now().values("chat").annotate(since=Min("escalates_at")).order_by("since")
    for chat_id in chats.values_list("chat", flat=True)[:_CHATS]:
        with events.writing(chat_id):
            # Read under the lock: another process may have fired one, or an answer closed it.
            for question in _due_now().filter(chat=chat_id).order_by("escalates_at")[:_FOR_A_CHAT]:
                _fire(question)
    upcoming = queries.pending().filter(escalates_at__isnull=False).order_by("escalates_at")
    return upcoming.values_list("escalates_at", flat=True).first()


def yet_to_reach(group: Group) -> list[Elicitation]:
    """The pending questions with a step to come that names it."""
    with_steps = queries.pending().filter(escalates_at__isnull=False).only("chat", "escalation")
    return [question for question in with_steps if _mentions(question, group)]


def restate(group: Group, named: Named, *, chat_ids: Collection[str]) -> None:
    """Inside `events.writing` for these chats: what their steps to come say for this group."""
    questions = [question for question in yet_to_reach(group) if question.chat_id in chat_ids]
    for question in questions:
        for mention in _mentions(question, group):
            mention |= named._asdict()
    Elicitation.objects.bulk_update(questions, ["escalation"], batch_size=events.BATCH)


def _mentions(question: Elicitation, group: Group) -> list[JSONObject]:
    to_come = (one for one in question.escalation if "at" not in one)
    return [named for one in to_come for named in one["to"] if named["group_id"] == group.pk]


def _due_now() -> QuerySet[Elicitation]:
    return queries.pending().filter(escalates_at__lte=timezone.now())


def _due(question: Elicitation, one: JSONObject) -> datetime:
    return question.created_at + timedelta(seconds=one["after"])


def _fire(question: Elicitation) -> None:
    """Every step that is due, in order. After downtime, a person whom several name is told once."""
    now, directory = timezone.now(), Directory(question.chat_id)
    everyone: dict[int, str] = {}
    for one in question.escalation:
        if "at" in one or _due(question, one) > now:
            continue
        named = [Named(**to) for to in one["to"]]
        if question.has_assignees:
            assigning.add(question, named, directory)
        told = assigning.yet_to_vote(question, directory.reached_by(named))
        everyone |= told
        one |= {"at": now.isoformat(), "told": sorted(told.values())}
        data = {"to": [to.name for to in named], "told": one["told"]}
        events.record(events.Type.ESCALATED, question.chat_id, SERVER, elicitation_id=question.id, **data)
    question.escalates_at = next_due(question)
    question.save(update_fields=["escalation", "escalates_at"])
    assigning.call([question], list(everyone), why="This is still unanswered, and was escalated to you.")
    if question.stranded_at:
        stranding.review(queries.pending().filter(pk=question.id), by=SERVER)
    outbox.changed(question)
