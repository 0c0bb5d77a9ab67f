"""What to promise a person about their comment: some tools' results have no room for one."""

from elicit_app.protocol import JSONObject
from elicit_app.protocol.records import ElicitationRecord

ALWAYS = "Goes to the agent with whatever you decide"
REFUSALS = "Goes to the agent only if you decline or cancel"
DECLINES = "Goes to the agent only if you decline"
NEVER = "Stays on this card: this agent cannot receive it"


def fate(
    dialect: str | None, metadata: JSONObject, schema: JSONObject | None, call: JSONObject | None = None
) -> str:
    match dialect:
        case "unique":
            return NEVER
        case "claude-code":
            # Cancel interrupts, and Claude Code then drops the message.
            return NEVER if metadata.get("hook_event_name") == "Elicitation" else DECLINES
        case "omnis" if schema and "selected" not in schema["properties"]:
            return REFUSALS
    return REFUSALS if call and not call.get("comment_on_approval", True) else ALWAYS


def of_person(elicitation: ElicitationRecord) -> str:
    """Empty if the comment is only the agent's own reason for withdrawing."""
    return elicitation.comment if elicitation.comment and elicitation.responded_by else ""
