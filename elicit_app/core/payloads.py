"""Rows as the typed records that the API, the sockets, the webhooks and the cards are made from."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from elicit_app import dialects
from elicit_app.calls import summary
from elicit_app.calls.call import Call
from elicit_app.cards import describing
from elicit_app.cards.card import Card
from elicit_app.cards.gist import gist as gist_of
from elicit_app.core import policy, presence
from elicit_app.core.history import History
from elicit_app.core.isolation import isolated
from elicit_app.core.question import Question
from elicit_app.models import Agent, Chat, Elicitation, File, Message, Participant, Rule, Template
from elicit_app.models.prepared import prepared
from elicit_app.protocol import Action, JSONObject, Status
from elicit_app.protocol.recording import replaced
from elicit_app.protocol.records import (
    ChatRecord,
    ElicitationRecord,
    EscalationRecord,
    FileRecord,
    MessageRecord,
    ReassignmentRecord,
    RiskMarkRecord,
    RuleRecord,
    StepRecord,
    TemplateRecord,
    VoteRecord,
    WordingRecord,
)
from elicit_app.schema.changes import changes
from elicit_app.schema.compile import compile_form


def elicitation(row: Elicitation) -> ElicitationRecord:
    participants = list(row.participants.select_related("user").order_by("id")) if row.is_shared else []
    two_step, changed = True, []
    # Every list, and expiry, needs the record of even a question whose schema cannot be read.
    with isolated(row.id):
        two_step = policy.takes_two_steps(row)
        if row.schema is not None and row.content is not None:
            changed = changes(compile_form(row.schema), row.content)
    history = History(row)
    now = _wording(history, row.revision)
    agent = presence.of(row)
    marks = [RiskMarkRecord(**mark) for mark in row.risks or ()]
    steps = [{**step, "to": [to["name"] for to in step["to"]]} for step in row.escalation or ()]
    record = ElicitationRecord(
        id=row.id,
        chat_id=row.chat_id,
        message_id=row.placeholder_id,
        link=settings.ELICIT_PUBLIC_URL + row.get_absolute_url(),
        agent=row.agent.name,
        mode=row.mode,
        status=Status(row.status),
        message=row.message,
        text_format=row.text_format,
        schema=summary.as_confirmation(Call.of(row.call)) if row.call else row.schema,
        url=row.url or None,
        attachments=_files(row.attachments),
        call=row.call,
        session=row.session,
        risks=list(dict.fromkeys(mark.reason for mark in marks)),
        risk_marks=marks,
        offered_rules=[{"agent": row.agent.name, **scope} for scope in row.offers or ()],
        tool_name=row.tool_name or None,
        danger=row.danger,
        two_step=two_step,
        metadata=row.metadata,
        template=row.template or None,
        callback_url=row.callback_url or None,
        assignees=_assignees(row, participants),
        priority=row.shown_priority,
        escalate=list(map(StepRecord.from_json, steps)),
        escalations=[EscalationRecord.from_json(step) for step in steps if "at" in step],
        escalates_at=row.escalates_at if row.is_pending else None,
        reassignments=list(map(ReassignmentRecord.from_json, row.reassignments or ())),
        stranded_at=row.stranded_at,
        agent_removed_at=row.agent_removed_at,
        quorum=row.quorum,
        approvals=policy.approvals(row),
        votes=_votes(row, participants, history),
        revision=row.revision,
        placeholder_text=now.placeholder_text,
        thread=now.thread,
        shown=None if row.is_pending else _wording(history, row.closed_revision or 0),
        replaces=row.replaces or None,
        replaced_by=row.replaced_by or None,
        content=row.content,
        files=_files(row.files),
        arguments=approved_arguments(row),
        rule_id=row.rule_id,
        answered_elsewhere_at=row.answered_elsewhere_at,
        comment=row.comment or None,
        changes=changed,
        handoff=row.handoff,
        responded_by=row.closed_by if row.responded_by_id else None,
        responded_at=row.closed_at if row.responded_by_id else None,
        closed_by=row.closed_by or None,
        channel=row.channel or None,
        created_at=row.created_at,
        expires_at=row.expires_at,
        closed_at=row.closed_at,
        agent_waiting=agent.waiting,
        agent_seen_at=agent.seen_at,
        collected_at=agent.collected_at,
        dialect=row.dialect or None,
    )
    if row.dialect and not row.is_pending:
        # Callers act on the result of an acceptance, so there its absence must be an error.
        with nullcontext() if row.status == Status.ACCEPTED else isolated(row.id):
            return replaced(record, result=dialects.result(row.dialect, row.origin, record))
    return record


def approved_arguments(row: Elicitation) -> JSONObject | None:
    if not row.call or row.status != Status.ACCEPTED:
        return None
    return row.call["arguments"] if row.arguments is None else row.arguments


def _assignees(row: Elicitation, participants: list[Participant]) -> list[str]:
    placed = [(one.place or 0, one.user.username) for one in participants if one.assigned]
    if row.has_groups:
        placed += [(group.place, str(group)) for group in row.assigned_groups.all()]
    # A deleted group and a later one of the same name are listed once.
    return list(dict.fromkeys(name for _, name in sorted(placed, key=lambda pair: pair[0])))


def _wording(history: History, revision: int) -> WordingRecord:
    return WordingRecord(
        revision=revision,
        placeholder_text=history.placeholder_text(revision),
        thread=[message(one, None) for one in history.thread(revision)],
    )


def _votes(row: Elicitation, participants: list[Participant], history: History) -> list[VoteRecord]:
    counted = list(policy.counted_votes(row)) if row.quorum > 1 else []
    votes = [
        VoteRecord(
            user=voter.user.username,
            action=voter.vote,
            comment=voter.comment or None,
            channel=voter.channel,
            at=voter.voted_at,
            counts=voter in counted,
            shown=_wording(history, voter.voted_revision or 0),
        )
        for voter in participants
        if voter.voted_at
    ]
    return sorted(votes, key=lambda vote: vote.at)


def card(row: Elicitation) -> Card:
    return describing.card(elicitation(row))


def draft_card(question: Question) -> Card:
    """The card that a checked question would have. Nothing is stored."""
    return card(Elicitation(agent=Agent(), **question.columns()))


def gist(row: Elicitation) -> str:
    """The card's `gist`, with no query."""
    return gist_of(row.message, row.text_format, row.url, row.schema, row.call)


def message(row: Message, elicitation_id: str | None) -> MessageRecord:
    return MessageRecord(
        id=row.id,
        chat_id=row.chat_id,
        seq=row.seq,
        role=row.role,
        author=row.author,
        text="" if row.deleted_at else row.text,
        text_format=row.text_format,
        attachments=[] if row.deleted_at else _files(row.attachments),
        elicitation_id=elicitation_id,
        about=row.about_id,
        deleted=row.deleted_at is not None,
        created_at=row.created_at,
        edited_at=row.edited_at,
    )


def messages(rows: Iterable[Message]) -> list[MessageRecord]:
    rows = list(rows)
    cards = dict(_cards_on([row.id for row in rows]))
    return [message(row, cards.get(row.id)) for row in rows]


@prepared
def _cards_on(message_ids: list[str]) -> QuerySet[Any, Any]:
    return Elicitation.objects.filter(placeholder__in=message_ids).values_list("placeholder", "id")


def file(row: File) -> FileRecord:
    return FileRecord(**{name: getattr(row, name) for name in FileRecord.__annotations__})


def _files(stored: list[JSONObject] | None) -> list[FileRecord]:
    return list(map(FileRecord.from_json, stored or ()))


def chat(row: Chat) -> ChatRecord:
    members = list(row.members.all())
    return ChatRecord(
        id=row.id,
        title=row.title,
        link=settings.ELICIT_PUBLIC_URL + row.get_absolute_url(),
        people=sorted(member.user.username for member in members if member.user),
        agents=sorted(member.agent.name for member in members if member.agent),
        last_seq=row.last_seq,
        created_at=row.created_at,
    )


def rule(row: Rule) -> RuleRecord:
    return RuleRecord(
        id=row.id,
        author=row.author.username,
        agent=row.agent.name,
        action="accept" if row.action == Action.ACCEPT else "decline",
        tool=row.tool,
        command=row.command or None,
        exact=row.exact,
        under=row.under or None,
        host=row.host or None,
        session=row.session or None,
        reason=row.reason or None,
        covers=row.scope.words,
        created_at=row.created_at,
        expires_at=row.expires_at,
        uses=row.uses,
        last_used_at=row.last_used_at,
    )


def template(row: Template) -> TemplateRecord:
    return TemplateRecord(**{name: getattr(row, name) for name in TemplateRecord.__annotations__})
