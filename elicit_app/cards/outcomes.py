"""How a question ended, in words."""

from collections.abc import Iterator

from elicit_app.cards.parts import Alert, Code, Note, Outcome, Part, Reference
from elicit_app.protocol import Status
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.schema import summary
from elicit_app.schema.fields import Field

_DOORS = {
    "web": "in the browser",
    "api": "through the API",
    "cli": "from the command line",
    "terminal": "in a terminal",
    "admin": "in the admin",
    "unique": "through Unique’s API",
    "mcp": "over MCP",
    "command": "by a management command",
    "server": "",
    "": "",
}


def via(channel: str) -> str:
    """Any name that is not one of our own doors is a messaging service's."""
    return _DOORS.get(channel, f"on {channel.title()}")


def reference(text: str, question_id: str, record: ElicitationRecord) -> Reference:
    return Reference(text, question_id, record.link.removesuffix(record.id) + question_id)


def outcome(record: ElicitationRecord, form: Field) -> Outcome | None:
    if record.closed_at is None:
        return None
    verdict = _verdict(record)
    sentence = f"{verdict} by {record.closed_by} {via(record.channel or '')}".strip()
    return Outcome(
        status=record.status,
        verdict=verdict,
        sentence="Nobody answered in time, so nothing was decided" if verdict == "Expired" else sentence,
        at=record.closed_at,
        answers=() if record.content is None else tuple(summary.summarize(form, record.content)),
        comment=record.comment or "",
        parts=tuple(_sequel(record)),
    )


def _verdict(record: ElicitationRecord) -> str:
    match record.status:
        case Status.ACCEPTED:
            return "Answered" if record.content else "Confirmed"
        case Status.DECLINED:
            return "Refused"
        case Status.EXPIRED:
            return "Expired"
    if record.replaced_by:
        return "Replaced"
    return "Dismissed" if record.responded_by else "Withdrawn"


def _sequel(record: ElicitationRecord) -> Iterator[Part]:
    if record.replaced_by:
        yield reference("Go to the revised question", record.replaced_by, record)
    if not (handoff := record.handoff):
        return
    if handoff["action"] == "end_turn":
        yield Note("The agent was told to end its turn.")
        return
    caption = f"{handoff['status'].capitalize()} {handoff['launch']} →"
    if handoff["status"] == "failed":
        caption = "The new session did not start. Its message was:"
    yield Code(handoff["prefill"], "prefill", caption)
    if handoff["error"]:
        yield Alert(handoff["error"])
