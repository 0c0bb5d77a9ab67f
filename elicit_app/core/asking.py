"""What an agent does to a question: ask it, revise it, withdraw it, report on its handoff."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import IntegrityError
from django.utils import timezone

from elicit_app.calls.call import Call
from elicit_app.core import (
    assigning,
    closing,
    escalation,
    events,
    files,
    messages,
    outbox,
    payloads,
    policy,
    queries,
    routing,
    ruling,
    sessions,
)
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.models import Elicitation, Message, rows
from elicit_app.protocol import JSONObject, Status
from elicit_app.protocol.errors import (
    Conflict,
    IdempotencyConflict,
    NotFound,
    Problem,
    RateLimited,
    TooManyPending,
)
from elicit_app.protocol.records import ElicitationRecord, why_stranded


class Asked(NamedTuple):
    elicitation: Elicitation
    record: ElicitationRecord
    is_new: bool
    warnings: list[str]


def ask(
    chat_id: str,
    question: Question,
    *,
    by: Caller,
    key: str | None = None,
    reuse_pending: bool = False,
    placeholder: Message | None = None,
) -> Asked:
    """Store a question and show it.

    A repeated `key` gives the first question again. For callers that retry without a key, `reuse_pending`
    gives this agent's identical question while that is still pending, and never one that was answered.
    """
    policy.require_agent(by)
    warnings = question.check()
    key = by.scoped(key)
    fingerprints = question.fingerprints(chat_id)
    # Reading a long command takes time, which must not be spent under the lock.
    columns = {**question.columns(), "idempotency_key": key, "fingerprint": fingerprints[0]}
    try:
        with events.writing(chat_id):
            asker = queries.asker(by, chat_id)
            earlier = _earlier(by, key, fingerprints) if key else None
            if reuse_pending and not key:
                own = queries.pending().filter(chat=chat_id, agent=by.agent_id)
                earlier = own.filter(fingerprint__in=fingerprints).first()
            if earlier is None:
                _check_quota(by)
                route = routing.of(question, chat_id, has_people=asker.has_people)
                created, record = _create(chat_id, question, columns, route, by, asker, placeholder)
                return Asked(created, record, True, warnings + route.warnings)
    except IntegrityError:
        # The same key, used in another chat at the same moment.
        if not key or (earlier := _earlier(by, key, fingerprints)) is None:
            raise
    record = payloads.elicitation(closing.current(earlier))
    # As at the first asking, a client takes `stranded_at` here for something that it was warned of.
    if why := why_stranded(record):
        warnings.append(why)
    return Asked(earlier, record, False, warnings)


def withdraw(elicitation: Elicitation, *, by: Caller, reason: str = "") -> None:
    policy.require_asker(elicitation, by)
    closing.cancel(elicitation, by=by, reason=reason)


def report_handoff(elicitation: Elicitation, *, by: Caller, status: str, error: str = "") -> None:
    policy.require_asker(elicitation, by)
    with events.writing(elicitation.chat_id):
        elicitation.refresh_from_db(fields=["handoff"])
        if (elicitation.handoff or {}).get("action") != "new_session":
            raise Conflict("The answer to this question did not start a new session.")
        handoff = {**elicitation.handoff, "status": status, "error": error or None}
        if handoff != elicitation.handoff:
            elicitation.handoff = handoff
            elicitation.save(update_fields=["handoff"])
            events.record(
                events.Type.HANDOFF, elicitation.chat_id, by, elicitation_id=elicitation.id, status=status
            )


def _earlier(by: Caller, key: str, fingerprints: list[str]) -> Elicitation | None:
    sql = "SELECT id FROM elicit_elicitation WHERE agent_id = %s AND idempotency_key = %s"
    if not (found := rows.first(sql, by.agent_id, key)):
        return None
    earlier = Elicitation.objects.get(pk=found[0])
    if earlier.fingerprint not in fingerprints:
        raise IdempotencyConflict("This Idempotency-Key was used for a different question.")
    return earlier


def _check_quota(by: Caller) -> None:
    limits = settings.ELICIT_LIMITS
    asked = "SELECT 1 FROM elicit_elicitation WHERE key_id = %s"
    if rows.first(f"{asked} AND closed_at IS NULL LIMIT 1 OFFSET %s", by.key_id, limits.pending - 1):
        raise TooManyPending(f"This key is at the limit of {limits.pending} pending questions.")
    since, most = timezone.now() - timedelta(minutes=1), limits.creates_per_minute
    if most and rows.first(f"{asked} AND created_at > %s LIMIT 1 OFFSET %s", by.key_id, since, most - 1):
        oldest = Elicitation.objects.filter(key=by.key_id).order_by("-created_at")[most - 1].created_at
        message = f"This key is at the rate limit of {most} questions a minute."
        raise RateLimited(message, retry_after=int((oldest - since).total_seconds()) + 1)


def _create(
    chat_id: str,
    question: Question,
    columns: JSONObject,
    route: routing.Route,
    by: Caller,
    asker: queries.Asker,
    placeholder: Message | None,
) -> tuple[Elicitation, ElicitationRecord]:
    now = timezone.now()
    elicitation = rows.new(
        Elicitation,
        chat_id=chat_id,
        key_id=by.key_id,
        has_assignees=bool(route.assignees),
        has_groups=any(one.group_id for one in route.assignees) or None,
        escalation=route.steps or None,
        stranded_at=now if route.is_stranded else None,
        created_at=now,
        expires_at=now + timedelta(seconds=question.expires_in) if question.expires_in else None,
        **columns,
    )
    elicitation.agent = asker.agent
    elicitation.escalates_at = escalation.next_due(elicitation)
    elicitation.attachments = files.attachments(chat_id, question.attachments)
    if question.replaces:
        _supersede(question.replaces, elicitation, by)
    seq = None
    if placeholder is None or not _is_free(placeholder, chat_id, by):
        words = {"text": elicitation.message, "text_format": elicitation.text_format}
        placeholder = messages.insert(chat_id, by=by, **words)
        seq = placeholder.seq
    elicitation.placeholder = placeholder
    decider = _apply_rules(elicitation, question.tool_call, route.answerers) if question.tool_call else None
    rows.insert(elicitation)
    files.keep(elicitation.attachments, elicitation_id=elicitation.id)
    if question.session:
        sessions.note_question(elicitation)
    if route.assignees:
        assigning.store(elicitation, route.assignees)
    record = payloads.elicitation(elicitation)
    subject = events.Subject(record, payloads.message(placeholder, elicitation.id))
    ids = {"elicitation_id": elicitation.id, "message_id": placeholder.id}
    events.record(events.Type.ASKED, chat_id, by, seq=seq, subject=subject, **ids)
    if decider:
        closing.announce(elicitation, record, by=decider)
    else:
        outbox.asked(elicitation, record, has_contacts=asker.has_contacts)
    return elicitation, record


def _apply_rules(elicitation: Elicitation, call: Call, answerers: list[int] | None) -> Caller | None:
    """Close it and say whose rule that was, or else note the rules that its card offers."""
    if found := ruling.decide(elicitation, call, among=answerers):
        elicitation.agent.callback_url = found.rules[0].callback_url
        closing.close_unstored(elicitation, found.status, by=found.by, **found.columns)
        return found.by
    elicitation.offers = [scope.to_json() for scope in ruling.offers(elicitation, call, among=answerers)]
    return None


def _is_free(placeholder: Message, chat_id: str, by: Caller) -> bool:
    """Read again under the lock: words that it gained meanwhile would be on the card, but on no record."""
    own = Message.objects.filter(pk=placeholder.id, chat=chat_id, agent=by.agent_id)
    return own.filter(text="", attachments=None, about=None, deleted_at=None, elicitation=None).exists()


def _supersede(old_id: str, new: Elicitation, by: Caller) -> None:
    old = Elicitation.objects.filter(pk=old_id, chat=new.chat_id).first()
    if old is None:
        raise NotFound("There is no such question in this chat.", [Problem("replaces", "No such question.")])
    policy.require_asker(old, by)
    new.original = old.original or old.id
    if not closing.close(
        old, Status.CANCELLED, by=by, comment="Replaced by a revised question.", replaced_by=new.id
    ):
        raise closing.already_closed(old)
