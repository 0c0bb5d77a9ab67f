"""The lines on a card that say whether its agent hears the person."""

from typing import NamedTuple

from elicit_app.core import presence
from elicit_app.protocol.records import ElicitationRecord, unheard


class Receipt(NamedTuple):
    text: str
    tone: str = ""


def hearing(record: ElicitationRecord, agent: presence.State) -> Receipt:
    """Whether an ask-back will reach the agent, or has."""
    unanswered = unheard(record, None)
    if agent.waiting and agent.listens:
        sequel = "It has yet to reply." if unanswered else "It gets what you ask at once."
        return Receipt(f"The agent is listening. {sequel}", "heard")
    if unanswered and agent.listens and agent.seen_at and agent.seen_at >= unanswered[-1].created_at:
        return Receipt("The agent was given the message. It has yet to reply.", "heard")
    subject = "Posted, but the agent" if unanswered else "The agent"
    state = "is not listening for messages" if agent.waiting else "is not listening now"
    return Receipt(f"{subject} {state}, so a reply may never come.")


def collection(agent: presence.State) -> Receipt:
    if agent.collected_at:
        return Receipt("Collected by the agent", "collected")
    return Receipt("The agent has yet to pick this up")
