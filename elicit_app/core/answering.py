"""What a person does to a question: respond, vote, snooze."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from elicit_app.core import closing, events, messages, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, Participant
from elicit_app.protocol import Action, JSONObject, jsontext
from elicit_app.protocol.errors import Forbidden, Invalid
from elicit_app.schema import summary, validate
from elicit_app.schema.compile import compile_form


def respond(
    elicitation: Elicitation,
    action: Action,
    *,
    by: Caller,
    content: Any = None,
    comment: str = "",
    launch: str = "direct",
) -> None:
    """Answer, decline or cancel, updating `elicitation`. The same person may repeat the same response."""
    require_answerer(elicitation, by)
    if action is Action.ACCEPT:
        content = {} if content is None else content
    elif content not in (None, {}):
        raise Invalid.field(
            "content", f"Only 'accept' carries content. To explain a {action}, use 'comment'."
        )
    else:
        content = None
    if closing.current(elicitation).is_pending:
        handoff = _check_content(elicitation, content, launch) if action is Action.ACCEPT else None
        with events.writing(elicitation.chat_id):
            queries.require_member(by, elicitation.chat_id)
            if _settle(elicitation, action, by, content, comment, handoff):
                return
    error = closing.already_closed(elicitation)
    if not _is_repeat(elicitation, action, by, content, comment, launch):
        raise error


def require_person(caller: Caller) -> None:
    if not caller.user_id:
        raise Forbidden("An agent key cannot answer. This needs a personal key, or a signed-in person.")


def require_answerer(elicitation: Elicitation, caller: Caller) -> None:
    require_person(caller)
    if (
        elicitation.has_assignees
        and not elicitation.participants.filter(user=caller.user_id, assigned=True).exists()
    ):
        raise Forbidden("This question is assigned to other people.")


@transaction.atomic
def snooze(elicitation: Elicitation, until: datetime | None, *, by: Caller) -> None:
    """Hide it from this person's inbox until then, or with `None` bring it back. It answers nothing."""
    require_answerer(elicitation, by)
    if until and until <= timezone.now():
        raise Invalid.field("until", "Choose a time in the future.")
    if not closing.current(elicitation).is_pending:
        raise closing.already_closed(elicitation)
    Participant.objects.update_or_create(
        elicitation=elicitation, **by.party, defaults={"snoozed_until": until}
    )
    until_text = until and until.isoformat()
    events.record(
        events.Type.SNOOZED, None, by, elicitation_id=elicitation.id, user_id=by.user_id, until=until_text
    )


def _check_content(elicitation: Elicitation, content: Any, launch: str) -> JSONObject | None:
    """Validate an answer, and give the handoff that it asks for, if any."""
    if elicitation.url:
        if content != {}:
            raise Invalid.field("content", "A question in URL mode takes no content.")
        return None
    form = compile_form(elicitation.schema)
    if problems := validate.problems(elicitation.schema, form, content):
        raise Invalid(problems)
    actions = [option.hints for option in summary.picked_options(form, content) if "action" in option.hints]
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
    elicitation: Elicitation,
    action: Action,
    by: Caller,
    content: Any,
    comment: str,
    handoff: JSONObject | None,
) -> bool:
    """Inside the transaction: false if someone or something else closed it first."""
    if elicitation.quorum > 1:
        if not queries.pending().filter(pk=elicitation.id).exists():
            return False
        if _vote(elicitation, action, by, comment) < elicitation.quorum and action is Action.ACCEPT:
            return True
    answer = {"content": content, "comment": comment, "handoff": handoff}
    who = {"responded_by_id": by.user_id, "responded_key_id": by.key_id}
    if not closing.close(elicitation, action.status, by=by, **answer, **who):
        return False
    if handoff and handoff["action"] == "new_session":
        messages.post(elicitation.chat_id, handoff["prefill"], by=by, text_format="plain")
    return True


def _vote(elicitation: Elicitation, action: Action, by: Caller, comment: str) -> int:
    """Record a vote, and count the approvals of people who can still answer."""
    participant, _ = Participant.objects.get_or_create(elicitation=elicitation, **by.party)
    if participant.vote != action or comment not in ("", participant.comment):
        participant.vote, participant.comment, participant.channel, participant.voted_at = (
            action,
            comment,
            by.channel,
            timezone.now(),
        )
        participant.save()
        events.record(
            events.Type.VOTED, elicitation.chat_id, by, elicitation_id=elicitation.id, action=action
        )
    return queries.standing_votes(elicitation).filter(vote=Action.ACCEPT).count()


def _is_repeat(
    elicitation: Elicitation, action: Action, by: Caller, content: Any, comment: str, launch: str
) -> bool:
    """A 200 says that the response stands, so one that adds or changes anything is no repeat."""
    if elicitation.status != action.status or not jsontext.same(elicitation.content, content):
        return False
    if elicitation.responded_by_id == by.user_id:
        return (
            comment in ("", elicitation.comment)
            and (elicitation.handoff or {}).get("launch", launch) == launch
        )
    vote = (
        elicitation.participants.filter(user=by.user_id, vote=action).first()
        if elicitation.quorum > 1
        else None
    )
    return vote is not None and comment in ("", vote.comment)
