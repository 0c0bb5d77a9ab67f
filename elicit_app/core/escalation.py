"""Timed steps, each of which tells more people. None takes a right to answer, and none answers."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from elicit_app.core import assigning, events, outbox, queries, stranding
from elicit_app.core.assigning import Directory, Named
from elicit_app.core.caller import SERVER
from elicit_app.models import Elicitation, rows
from elicit_app.protocol import JSONObject

_BATCH = 50
_NEAR = timedelta(seconds=1)


def step(after: float, named: Sequence[Named]) -> JSONObject:
    """As it is stored. Firing adds `at` and `told`."""
    return {"after": after, "to": [one._asdict() for one in named]}


def next_due(question: Elicitation) -> datetime | None:
    """A step at or after the deadline never is."""
    waiting = [_due(question, one) for one in question.escalation or () if "at" not in one]
    deadline = question.expires_at
    return waiting[0] if waiting and not (deadline and deadline <= waiting[0]) else None


def fire_due() -> datetime | None:
    """Fire a batch of what is due. Gives when to do so again, if that is soon."""
    # Every process asks this twice a second, so the usual answer must be cheap.
    is_near = "SELECT 1 FROM elicit_elicitation WHERE closed_at IS NULL AND escalates_at <= %s LIMIT 1"
    if not rows.first(is_near, timezone.now() + _NEAR):
        return None
    upcoming = queries.pending().filter(escalates_at__isnull=False).order_by("escalates_at")
    due = upcoming.filter(escalates_at__lte=timezone.now())
    for question_id, chat_id in due.values_list("pk", "chat")[:_BATCH]:
        with events.writing(chat_id):
            # Read under the lock: another process may have fired it, or an answer closed it.
            if question := queries.pending().filter(pk=question_id, escalates_at__lte=timezone.now()).first():
                _fire(question)
    return upcoming.values_list("escalates_at", flat=True).first()


def rename_group(question: Elicitation, group_id: int, name: str) -> None:
    """In the steps that are still to come."""
    for one in question.escalation or ():
        for named in one["to"]:
            if named["group_id"] == group_id and "at" not in one:
                named["name"] = f"@{name}"
    question.save(update_fields=["escalation"])


def names_group(question: Elicitation, group_id: int) -> bool:
    return any(named["group_id"] == group_id for one in question.escalation for named in one["to"])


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
    stranding.review(queries.pending().filter(pk=question.id), by=SERVER)
    outbox.changed(question)
