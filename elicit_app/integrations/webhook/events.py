"""The events that webhooks carry, as rows for the outbox."""

from elicit_app import addresses
from elicit_app.core.events import Type
from elicit_app.integrations.webhook import NAME
from elicit_app.models import Agent, Delivery, Elicitation
from elicit_app.protocol import jsontext
from elicit_app.protocol.records import ElicitationRecord

# Each event's timestamp is this field of its question.
_TIMES = {
    Type.CLOSED: "closed_at",
    Type.OVERTAKEN: "answered_elsewhere_at",
    Type.ASKED: "created_at",
    Type.STRANDED: "stranded_at",
}
TYPES = [type.value for type in _TIMES]
_RESULTS = (Type.CLOSED, Type.OVERTAKEN)


def wanted_by(agent: Agent) -> list[Type]:
    chosen = {Type.ASKED: agent.announces_new, Type.STRANDED: agent.announces_stranded}
    return [*_RESULTS, *(type for type, is_on in chosen.items() if is_on)]


def queued(type: Type, question: Elicitation, record: ElicitationRecord) -> list[Delivery]:
    kind = Delivery.Kind.RESULT if type in _RESULTS else Delivery.Kind.NEWS
    url = own_url(question, kind) or question.agent.callback_url
    if not url:
        return []
    payload = record.to_json()
    event = {"type": type.value, "timestamp": payload[_TIMES[type]], "data": payload}
    row = Delivery(channel=NAME, kind=kind, elicitation=question)
    row.url, row.receiver, row.body = url, receiver(url), jsontext.dumps(event)
    # A lane of its own, since no event waits for another.
    row.lane, row.due_at = row.id, row.created_at
    return [row]


def own_url(question: Elicitation, kind: str) -> str:
    """A question's own URL gets only its result: whatever is there may resume an agent at any call."""
    return question.callback_url if kind == Delivery.Kind.RESULT else ""


def receiver(url: str) -> str:
    try:
        host, port = addresses.endpoint(url)
    except ValueError:
        # A URL that was stored unchecked must fail as a delivery, not stop the answer.
        return "unknown"
    return f"{host}:{port}"
