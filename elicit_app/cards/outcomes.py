"""How a question ended, in words."""

from collections.abc import Iterator

from elicit_app.cards import attached, tool_calls
from elicit_app.cards.parts import Alert, Code, Note, Outcome, Part, Reference, RuleLink
from elicit_app.dialects import claude_reports
from elicit_app.protocol import Status
from elicit_app.protocol.records import ElicitationRecord, is_edited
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
    "rule": "by a rule",
    "server": "",
    "": "",
}
_TOO_LATE = "It ran as first asked, approved in the agent’s own prompt. The decision here came too late."
_UNREPORTED = (
    "If Claude Code’s own prompt was answered first, that answer counted. "
    "Its hooks were too old to tell; “elicit hooks --install” updates them."
)


def via(channel: str) -> str:
    """Any name that is not one of our own doors is a messaging service's."""
    return _DOORS.get(channel, f"on {channel.title()}")


def reference(text: str, question_id: str, record: ElicitationRecord) -> Reference:
    return Reference(text, question_id, record.link.removesuffix(record.id) + question_id)


def outcome(record: ElicitationRecord, form: Field) -> Outcome | None:
    if record.closed_at is None:
        return None
    verdict, sentence = _verdict(record), _sentence(record)
    if record.answered_elsewhere_at and _is_overtaken(record):
        verdict, sentence = "Ran anyway", f"It ran anyway. Too late: {sentence[0].lower()}{sentence[1:]}"
    elif record.answered_elsewhere_at:
        verdict, sentence = "Answered elsewhere", "Approved in the agent’s own prompt, and it ran"
        sentence = sentence if record.call else "Answered in the agent’s own prompt"
    lines = [] if record.content is None else summary.summarize(form, record.content)
    files = attached.FieldFiles(record.id, record.files)
    return Outcome(
        status=record.status,
        verdict=verdict,
        sentence=sentence,
        at=record.closed_at,
        answers=tuple(summary.with_files_named(lines, [*record.files, *record.attachments])),
        comment=record.comment or "",
        parts=(*_of_a_call(record), *_sequel(record)),
        ran_elsewhere=record.answered_elsewhere_at is not None,
        attachments=files.answered(form, record.content) if record.content and form.has_files else None,
    )


def _sentence(record: ElicitationRecord) -> str:
    if record.status is Status.EXPIRED:
        return "Nobody answered in time, so nothing was decided"
    if record.channel == "rule":
        deed = "Allowed" if record.status is Status.ACCEPTED else "Refused"
        return f"{deed} by a rule that {record.responded_by} made"
    deed = "Edited and confirmed" if is_edited(record) else _verdict(record)
    return f"{deed} by {record.closed_by} {via(record.channel or '')}".strip()


def _is_overtaken(record: ElicitationRecord) -> bool:
    """Whether it ran though something else was decided here. Its agent's own withdrawal decides nothing."""
    is_withdrawn = record.status is Status.CANCELLED and not record.responded_by
    return record.answered_elsewhere_at is not None and not (
        is_withdrawn and record.closed_by == record.agent
    )


def _of_a_call(record: ElicitationRecord) -> Iterator[Part]:
    if _is_overtaken(record):
        yield Alert(_TOO_LATE)
    is_refused = record.status is not Status.ACCEPTED or is_edited(record)
    has_waited = record.closed_at != record.created_at
    if is_refused and has_waited and claude_reports.may_have_gone_unreported(record):
        yield Note(_UNREPORTED)
    if record.call and record.arguments is not None and is_edited(record):
        risks = tool_calls.risks_in(record, edited=True)
        yield from tool_calls.edit(record.call, record.arguments, risks)
    if record.rule_id:
        yield RuleLink(record.link.removesuffix(f"/questions/{record.id}"), f"/rules#{record.rule_id}")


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
