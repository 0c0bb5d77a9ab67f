"""A question's answer and history in plain language."""

from typing import NamedTuple

from django.db.models import Q

from elicit_app.core.history import History
from elicit_app.models import Elicitation, Event
from elicit_app.schema import summary
from elicit_app.schema.compile import compile_form

# An agent that polls can add events without end.
TIMELINE_LENGTH = 200

_VOTES = {"accept": "Voted to approve", "decline": "Voted to decline", "cancel": "Voted to cancel"}


class Moment(NamedTuple):
    event: Event
    what: str
    said: str = ""


def lines(question: Elicitation) -> list[summary.Line]:
    if question.content is None:
        return []
    return summary.summarize(compile_form(question.schema or {}), question.content)


def in_words(question: Elicitation) -> str:
    if question.content is None:
        return ""
    return "; ".join(f"{line.label}: {line.text}" for line in lines(question)) or "Confirmed"


def timeline(question: Elicitation) -> tuple[list[Moment], bool]:
    """Its events, oldest first, and whether some comings and goings of the agent are left out."""
    steps = Q(message=question.placeholder_id, type=Event.Type.MESSAGE_UPDATED)
    events = Event.objects.filter(Q(elicitation=question) | steps).select_related("key").order_by("-id")
    is_presence = {"type__in": (Event.Type.AGENT_WAITING, Event.Type.AGENT_LEFT)}
    presence = list(events.filter(**is_presence)[: TIMELINE_LENGTH + 1])
    shown = sorted([*events.exclude(**is_presence), *presence[:TIMELINE_LENGTH]], key=lambda one: one.id)
    history = History(question)
    return [_moment(event, question, history) for event in shown], len(presence) > TIMELINE_LENGTH


def _moment(event: Event, question: Elicitation, history: History) -> Moment:
    noun = "Placeholder" if event.message_id == question.placeholder_id else "Message"
    match event.type:
        case Event.Type.CLOSED:
            return Moment(event, event.data["status"].title())
        case Event.Type.VOTED:
            return Moment(event, _VOTES[event.data["action"]], event.data.get("comment", ""))
        case Event.Type.HANDOFF:
            return Moment(event, f"Handoff reported as {event.data['status']}")
        case Event.Type.SNOOZED if not event.data.get("until"):
            return Moment(event, "Brought back from snooze")
        case Event.Type.MESSAGE_CREATED:
            return Moment(event, "Message posted", history.text_after(event))
        case Event.Type.MESSAGE_UPDATED if "step" in event.data:
            return Moment(event, "Progress reported", event.data.get("step_text", ""))
        case Event.Type.MESSAGE_UPDATED:
            return Moment(event, f"{noun} edited", history.text_after(event))
        case Event.Type.MESSAGE_DELETED:
            return Moment(event, f"{noun} deleted", history.text_after(event))
    return Moment(event, event.get_type_display())
