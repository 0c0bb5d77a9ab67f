"""What a person does to a question: respond, vote, snooze."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from elicit_app.core import closing, edits, events, files, messages, payloads, policy, queries, votes
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, Participant
from elicit_app.protocol import Action, JSONObject, jsontext
from elicit_app.protocol.errors import ElicitError, Invalid
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.schema import answers, validate
from elicit_app.schema.compile import compile_form
from elicit_app.schema.fields import Field

# A snooze ends at least this long before the deadline, which leaves time to answer.
_LAST_CALL = timedelta(minutes=5)


class _Response(NamedTuple):
    action: Action
    content: Any
    comment: str
    launch: str
    revision: int | None
    edit: edits.Edit | None


class _Asks(NamedTuple):
    """What a valid answer asks for, besides being stored."""

    handoff: JSONObject | None = None
    kept_files: files.Named = ()


def respond(
    elicitation: Elicitation,
    action: Action,
    *,
    by: Caller,
    content: Any = None,
    arguments: Any = None,
    comment: str = "",
    launch: str = "direct",
    revision: int | None = None,
    understood: bool = False,
) -> ElicitationRecord:
    """Answer, decline or cancel, updating `elicitation`. The same person may repeat the same response.

    `arguments` are all of a call's, as they edited them.
    `revision` is that of the card that they saw, and `understood` says that they took the first of two steps.
    """
    policy.require_answerer(elicitation, by)
    edit = None
    if action is Action.ACCEPT:
        edit = None if arguments is None else edits.checked(elicitation, arguments)
        is_risky_edit = bool(edit and edit.risks)
        policy.require_first_step(elicitation, by, understood=understood, is_risky_edit=is_risky_edit)
        content = {} if content is None else content
    elif content not in (None, {}) or arguments is not None:
        field = "content" if arguments is None else "arguments"
        raise Invalid.field(field, f"Only 'accept' carries {field}. To explain a {action}, use 'comment'.")
    else:
        content = None
    response = _Response(action, content, comment, launch, revision, edit)
    if closing.current(elicitation).is_pending:
        asks = _check_content(elicitation, content, launch) if action is Action.ACCEPT else _Asks()
        with events.writing(elicitation.chat_id):
            queries.require_member(by, elicitation.chat_id)
            # Again, now that no group can change and nobody can hand it over.
            policy.require_answerer(elicitation, by)
            if record := _settle(elicitation, response, by, asks):
                return record
    error = closing.already_closed(elicitation)
    if not _is_repeat(elicitation, response, by):
        raise error
    return payloads.elicitation(elicitation)


def respond_to_all(
    ids: Sequence[str],
    action: Action,
    *,
    by: Caller,
    comment: str = "",
    revisions: Mapping[str, int] | None = None,
) -> list[ElicitationRecord | ElicitError]:
    """A result for each id, in order. Each stands alone: one that fails undoes no other."""
    policy.require_person(by)
    results: list[ElicitationRecord | ElicitError] = []
    for place, one in enumerate(ids):
        try:
            # Or a short request could have one large record sent back hundreds of times.
            if one in ids[:place]:
                raise Invalid.field("ids", "This id comes earlier in the list.")
            question = queries.elicitation(by, one)
            if action is Action.ACCEPT:
                policy.require_plain_yes(question)
            revision = (revisions or {}).get(one)
            results.append(respond(question, action, by=by, comment=comment, revision=revision))
        except ElicitError as error:
            results.append(error)
    return results


@transaction.atomic
def snooze(elicitation: Elicitation, until: datetime | None, *, by: Caller) -> None:
    """Hide it from this person's inbox until then, or with `None` bring it back. It answers nothing."""
    policy.require_answerer(elicitation, by)
    if until and until <= timezone.now():
        raise Invalid.field("until", "Choose a time in the future.")
    if not closing.current(elicitation).is_pending:
        raise closing.already_closed(elicitation)
    if until:
        until = _in_time(until, elicitation.expires_at, by)
    Participant.objects.update_or_create(
        elicitation=elicitation, **by.party, defaults={"snoozed_until": until}
    )
    until_text = until and until.isoformat()
    events.record(
        events.Type.SNOOZED, None, by, elicitation_id=elicitation.id, user_id=by.user_id, until=until_text
    )


def _in_time(until: datetime, deadline: datetime | None, by: Caller) -> datetime | None:
    """No question expires while it is snoozed. `None` if too little time is left to hide it at all."""
    if deadline is None or until <= deadline - _LAST_CALL:
        return until
    now = timezone.now()
    # A person can choose again. A program may snooze a whole inbox, and must not fail on one question.
    if by.channel in ("web", "terminal"):
        left = _in_words(deadline - now)
        why = (
            "it would expire first"
            if until >= deadline
            else f"it would come back with under {_in_words(_LAST_CALL)} left"
        )
        raise Invalid.field("until", f"Not snoozed: {why}. Its deadline is in {left}.")
    last_call = deadline - _LAST_CALL
    return last_call if last_call > now else None


def _in_words(span: timedelta) -> str:
    seconds = max(1, int(span.total_seconds()))
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"{seconds // length} {unit}"
    return "a second"


def _check_content(elicitation: Elicitation, content: Any, launch: str) -> _Asks:
    if elicitation.url:
        if content != {}:
            raise Invalid.field("content", "A question in URL mode takes no content.")
        return _Asks()
    if elicitation.call and content != {}:
        raise Invalid.field("content", "A call takes no content. Send an edit of it as 'arguments'.")
    form = compile_form(elicitation.schema)
    if problems := validate.problems(elicitation.schema, form, content):
        raise Invalid(problems)
    return _Asks(_handoff(form, content, launch), files.named_in(form, content))


def _handoff(form: Field, content: JSONObject, launch: str) -> JSONObject | None:
    actions = [option.hints for option in answers.picked_options(form, content) if "action" in option.hints]
    if len(actions) > 1:
        raise Invalid.field("content", "Pick only one option that ends the turn or starts a new session.")
    if not actions:
        return None
    if actions[0]["action"] == "end_turn":
        return {"action": "end_turn"}
    return {
        "action": "new_session",
        "prefill": actions[0]["prefill"],
        "launch": launch,
        "status": "queued",
        "error": None,
    }


def _settle(
    elicitation: Elicitation, response: _Response, by: Caller, asks: _Asks
) -> ElicitationRecord | None:
    """Inside the transaction: `None` if someone or something else closed it first."""
    action, revision, handoff = response.action, response.revision, asks.handoff
    is_vote = elicitation.quorum > 1
    # Closing reads the revision for itself, so the usual answer needs no query here.
    if (is_vote or revision is not None) and not _catch_up(elicitation):
        return None
    if action is Action.ACCEPT:
        policy.require_current(elicitation, revision)
    if revision is not None:
        revision = min(revision, elicitation.revision)
    if is_vote:
        votes.cast(elicitation, action, by=by, comment=response.comment, revision=revision)
        if action is Action.ACCEPT and policy.approvals(elicitation) < elicitation.quorum:
            return payloads.elicitation(elicitation)
    answer = {"content": response.content, "comment": response.comment, "handoff": handoff}
    if answered_with := files.records(elicitation.chat_id, asks.kept_files):
        answer["files"] = answered_with
    if response.edit:
        answer |= edits.columns(elicitation, response.edit)
    who = {"responded_by_id": by.user_id, "responded_key_id": by.key_id}
    closed = closing.close(elicitation, action.status, by=by, revision=revision, **answer, **who)
    if closed:
        files.keep(answered_with, elicitation_id=elicitation.id)
    if closed and handoff and handoff["action"] == "new_session":
        messages.post(elicitation.chat_id, handoff["prefill"], by=by, text_format="plain")
    return closed


def _catch_up(elicitation: Elicitation) -> bool:
    """Read its revision again, now that its chat is locked. False if it is no longer pending."""
    latest = queries.pending().filter(pk=elicitation.id).values_list("revision", flat=True).first()
    if latest is not None:
        elicitation.revision = latest
    return latest is not None


def _is_repeat(elicitation: Elicitation, response: _Response, by: Caller) -> bool:
    """A 200 says that the response stands, so one that adds or changes anything is no repeat."""
    stored = [elicitation.content, elicitation.arguments]
    sent = [response.content, response.edit and response.edit.arguments]
    if elicitation.status != response.action.status or not jsontext.same(stored, sent):
        return False
    # Nor does one that the call has overtaken, by running on an approval elsewhere.
    if elicitation.answered_elsewhere_at:
        return False
    if elicitation.responded_by_id == by.user_id:
        launch = (elicitation.handoff or {}).get("launch", response.launch)
        return response.comment in ("", elicitation.comment) and launch == response.launch
    vote = policy.counted_votes(elicitation).filter(user=by.user_id, vote=response.action).first()
    return vote is not None and response.comment in ("", vote.comment)
