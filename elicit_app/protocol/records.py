"""What the API gives, typed. The server's payloads, the OpenAPI document and the client all come from these.

A field's help, in `Annotated`, goes into the OpenAPI document.
"""

from datetime import datetime
from typing import Annotated, Literal

from elicit_app.protocol import JSONObject, Priority, Status, jsontext
from elicit_app.protocol.recording import Record


class CreatedAgentRecord(Record):
    name: str
    key: Annotated[str, "Its agent key, which is never given again."]
    chat_id: Annotated[str, "Its chat with you."]


class ChatRecord(Record):
    id: str
    title: str
    link: str
    people: list[str]
    agents: list[str]
    last_seq: int
    created_at: datetime


class FileRecord(Record):
    id: str
    name: str
    size: Annotated[int, "In bytes."]
    media_type: Annotated[str, "From its content, whatever its name or its sender says."]
    sha256: str
    width: Annotated[int | None, "In pixels. Set only for an image that a page may show."] = None
    height: int | None = None
    preview: Annotated[str | None, "How a text file begins. It ends in … if there is more."] = None


class MessageRecord(Record):
    id: str
    chat_id: str
    seq: int
    role: Literal["user", "assistant"]
    author: str
    text: str
    text_format: str
    attachments: list[FileRecord] = []
    elicitation_id: Annotated[str | None, "The question that this message is the placeholder of."]
    about: Annotated[str | None, "The question on whose card this was written."]
    deleted: bool
    created_at: datetime
    edited_at: datetime | None


class WordingRecord(Record):
    """The words on a card that can change, as they stood at one revision."""

    revision: int
    placeholder_text: str | None
    thread: list[MessageRecord]


class VoteRecord(Record):
    user: str
    action: str
    comment: str | None
    channel: str
    at: datetime
    counts: Annotated[bool, "False if this person lost the right to answer after voting."]
    shown: Annotated[WordingRecord, "What was on the card when they voted."]


class RiskMarkRecord(Record):
    """The part of a call that has a risk, in characters of one of its arguments."""

    reason: str
    argument: Annotated[str, "Empty if the risk is in no one argument."]
    start: int
    end: int
    edited: Annotated[bool, "Whether this is in the edited `arguments`, and not in the call as asked."]


class StepRecord(Record):
    after: Annotated[float, "Seconds after the question was asked."]
    to: list[str]


class EscalationRecord(StepRecord):
    """A step that has fired."""

    at: datetime
    told: Annotated[list[str], "Those of its people who were in the chat, and had not voted."]


class ReassignmentRecord(Record):
    by: str
    giver: Annotated[str | None, "Who gave up their right to answer. Null if staff added an assignee."]
    to: str
    comment: str | None
    at: datetime


class ElicitationRecord(Record):
    id: str
    chat_id: str
    message_id: str
    link: Annotated[str, "The card, in the browser."]
    agent: str
    mode: Literal["FORM", "URL"]
    status: Annotated[Status, "Only ACCEPTED is consent."]
    message: str
    text_format: str
    schema: JSONObject | None
    url: str | None
    attachments: list[FileRecord] = []
    call: Annotated[JSONObject | None, "The tool call, as it was asked. Run `arguments`, not these."]
    session: JSONObject | None
    risks: Annotated[list[str], "Why a call is dangerous. An empty list does not mean that it is safe."]
    risk_marks: list[RiskMarkRecord]
    offered_rules: Annotated[list[JSONObject], "Bodies for POST /rules, less `expires_in` and `session`."]
    tool_name: str | None
    danger: bool
    # The default is for a server too old to say.
    two_step: Annotated[bool, "Whether a page or a prompt must take two steps to accept it."] = True
    metadata: JSONObject
    template: str | None
    callback_url: str | None
    assignees: Annotated[list[str], "User names and `@group`s, with those that steps have added."]
    priority: Priority = "normal"
    escalate: Annotated[list[StepRecord], "All of its steps, earliest first."]
    escalations: Annotated[list[EscalationRecord], "Those that have fired."]
    escalates_at: Annotated[datetime | None, "When the next one will."]
    reassignments: list[ReassignmentRecord]
    stranded_at: Annotated[datetime | None, "Set while fewer people can answer than `quorum`."]
    agent_removed_at: Annotated[datetime | None, "Set while its agent is inactive, or out of the chat."]
    quorum: int
    approvals: Annotated[int, "The votes to accept that count."]
    votes: list[VoteRecord]
    revision: Annotated[int, "Grows whenever `placeholder_text` or `thread` changes."]
    placeholder_text: Annotated[str | None, "What its placeholder says, where that is not the question."]
    thread: list[MessageRecord]
    shown: Annotated[WordingRecord | None, "What was on the card when it closed."]
    replaces: str | None
    replaced_by: str | None
    content: Annotated[JSONObject | None, "The validated answer. Null unless ACCEPTED."]
    files: Annotated[list[FileRecord], "Those whose ids are in the `file-id` fields of `content`."] = []
    arguments: Annotated[JSONObject | None, "What a call may run with. Null unless ACCEPTED."]
    rule_id: Annotated[str | None, "The rule that decided it."]
    answered_elsewhere_at: Annotated[
        datetime | None, "Set if the call ran as asked on an approval elsewhere, whatever `status` says."
    ]
    comment: Annotated[str | None, "The person's comment, or the reason for a withdrawal."]
    changes: Annotated[list[JSONObject], "Where the answer differs from the defaults."]
    handoff: JSONObject | None
    responded_by: str | None
    responded_at: datetime | None
    closed_by: Annotated[str | None, "The person, agent or member of staff who closed it."]
    channel: str | None
    created_at: datetime
    expires_at: datetime | None
    closed_at: datetime | None
    agent_waiting: bool
    agent_seen_at: datetime | None
    collected_at: datetime | None
    dialect: str | None
    result: Annotated[JSONObject | None, "The dialect's own result, once closed."] = None


class RuleRecord(Record):
    id: str
    author: str
    agent: str
    action: Literal["accept", "decline"]
    tool: str
    command: str | None
    exact: bool
    under: str | None
    host: str | None
    session: str | None
    reason: Annotated[str | None, "What the agent is told when this declines a call."]
    covers: Annotated[str, "The calls that it covers, in words."]
    created_at: datetime
    expires_at: Annotated[datetime, "When it ends, or ended."]
    uses: int
    last_used_at: datetime | None


class TemplateRecord(Record):
    name: str
    format: str
    message: str
    form: JSONObject
    danger: bool
    slots: list[str]
    example_slots: dict[str, str]


def is_edited(question: ElicitationRecord) -> bool:
    """Whether it is a call that was approved with other arguments than it asked for."""
    if not question.call or question.arguments is None:
        return False
    return not jsontext.same(question.arguments, question.call["arguments"])


def why_stranded(question: ElicitationRecord) -> str:
    """Empty unless it is pending, and too few can answer it."""
    if question.status != Status.PENDING or not question.stranded_at:
        return ""
    if question.quorum == 1:
        return "Nobody is left who can answer this question."
    return f"Too few people are left to give this question its {question.quorum} approvals."


def unheard(question: ElicitationRecord, after: str | None) -> list[MessageRecord]:
    """What people wrote on the card after the message `after`, or else after the asker's last reply."""
    found: list[MessageRecord] = []
    for message in question.thread:
        is_askers = message.role == "assistant" and message.author == question.agent
        if message.id == after or (is_askers and not after):
            found = []
        elif message.role == "user":
            found.append(message)
    return found
