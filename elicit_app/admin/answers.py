"""What was approved and by whom, and a question's history, in plain language."""

from typing import NamedTuple

from django.db.models import Q

from elicit_app.calls.call import Call
from elicit_app.core.history import History
from elicit_app.core.isolation import isolated
from elicit_app.models import Elicitation, Event
from elicit_app.protocol import Action, Status
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.schema import top_level

# An agent that polls can add events without end.
TIMELINE_LENGTH = 200
# So can one that edits, and each of those has its text.
PAGE_MOMENTS, PAGE_CHARACTERS = 500, 500_000

_VOTES = {"accept": "Voted to approve", "decline": "Voted to decline", "cancel": "Voted to cancel"}


class Moment(NamedTuple):
    event: Event
    what: str
    said: str = ""


class Timeline(NamedTuple):
    moments: list[Moment]
    # Whether some comings and goings of the agent are left out.
    is_abridged: bool
    start: int
    next_start: int | None


def command(record: ElicitationRecord) -> str | None:
    """In full. A call's is the one that was approved, if that was an edit."""
    if not record.call:
        return top_level.command(record.schema)
    call = record.call if record.arguments is None else {**record.call, "arguments": record.arguments}
    return Call.of(call).command


def approvers(record: ElicitationRecord) -> list[str]:
    """Those whose yes accepted it. For a rule, that is its author."""
    if record.status is not Status.ACCEPTED:
        return []
    voters = [vote.user for vote in record.votes if vote.counts and vote.action == Action.ACCEPT]
    return voters or [record.responded_by or ""]


def timeline(question: Elicitation, start: int = 0) -> Timeline:
    """A page of its events, oldest first, from the one at the place `start`."""
    steps = Q(message=question.placeholder_id, type=Event.Type.MESSAGE_UPDATED)
    events = Event.objects.filter(Q(elicitation=question) | steps)
    is_presence = Q(type__in=(Event.Type.AGENT_WAITING, Event.Type.AGENT_LEFT))
    presence = list(
        events.filter(is_presence).order_by("-id").values_list("id", flat=True)[: TIMELINE_LENGTH + 1]
    )
    shown = events.filter(~is_presence | Q(pk__in=presence[:TIMELINE_LENGTH])).order_by("id")
    is_abridged = len(presence) > TIMELINE_LENGTH
    history = History(question)
    moments: list[Moment] = []
    characters = 0
    for event in shown.select_related("key")[start : start + PAGE_MOMENTS + 1]:
        if len(moments) == PAGE_MOMENTS or characters > PAGE_CHARACTERS:
            return Timeline(moments, is_abridged, start, start + len(moments))
        moments.append(Moment(event, event.get_type_display()))
        with isolated(question.id):
            moments[-1] = _moment(event, question, history)
        characters += len(moments[-1].said)
    return Timeline(moments, is_abridged, start, None)


def _moment(event: Event, question: Elicitation, history: History) -> Moment:
    noun = "Placeholder" if event.message_id == question.placeholder_id else "Message"
    match event.type:
        case Event.Type.CLOSED:
            return Moment(event, event.data["status"].title())
        case Event.Type.VOTED:
            return Moment(event, _VOTES[event.data["action"]], event.data.get("comment", ""))
        case Event.Type.ESCALATED:
            told = ", ".join(event.data["told"]) or "nobody"
            return Moment(event, f"Escalated to {', '.join(event.data['to'])}", f"It told {told}.")
        case Event.Type.REASSIGNED:
            return Moment(event, f"Reassigned to {event.data['to']}", event.data["comment"])
        case Event.Type.HANDOFF:
            return Moment(event, f"Handoff reported as {event.data['status']}")
        case Event.Type.SNOOZED if not event.data.get("until"):
            return Moment(event, "Brought back from snooze")
        case Event.Type.MESSAGE_CREATED:
            said = [history.text_after(event), *(f"Attached: {name}" for name in history.file_names(event))]
            return Moment(event, "Message posted", "\n".join(filter(None, said)))
        case Event.Type.MESSAGE_UPDATED if "step" in event.data:
            return Moment(event, "Progress reported", event.data.get("step_text", ""))
        case Event.Type.MESSAGE_UPDATED:
            return Moment(event, f"{noun} edited", history.text_after(event))
        case Event.Type.MESSAGE_DELETED:
            return Moment(event, f"{noun} deleted", history.text_after(event))
    return Moment(event, event.get_type_display())
