"""Results as a model reads them: what happened, and what to do next."""

from elicit_app.protocol import JSONObject, Status
from elicit_app.protocol.records import ElicitationRecord, MessageRecord, is_edited, why_stranded
from elicit_app.schema.compile import compile_form

_ALWAYS = ("id", "status", "content", "link")
_IF_ANY = (
    "comment",
    "responded_by",
    "expires_at",
    "changes",
    "handoff",
    "votes",
    "replaced_by",
    "risks",
    "rule_id",
    "escalations",
    "reassignments",
    "stranded_at",
)

_CONFIRMED = "The person confirmed. Go on as you described, and heed any `comment`."
_ONCE = "Heed any `comment`. To run it again, or with other arguments, ask again."
_APPROVED = f"Approved. Make the call once, with exactly these `arguments`. {_ONCE}"
_EDITED = (
    "The person edited the call, and approved only their version. Do not run what you asked for. Make the "
    f"call once, with exactly these `arguments`, which replace all of yours. {_ONCE}"
)
_RAN = "It has already run as asked, on an approval given elsewhere. Do not run it again."
_RULED_OUT = "A person's rule declines such calls. Do not run it or work around it. Heed `comment`."
_CLOSED = {
    Status.ACCEPTED: "The person answered. Do as `content` and any `comment` say: the answer may be a no.",
    Status.DECLINED: "The person said no. Do not go ahead or ask the same again. Heed any `comment`.",
    Status.CANCELLED: "It was closed without a decision. That is not approval.",
    Status.EXPIRED: "Nobody answered in time. That is not approval, and no default applies.",
}


def question(elicitation: ElicitationRecord, *, has_news: bool, after: str) -> JSONObject:
    raw = elicitation.to_json()
    thread = [{name: one[name] for name in ("id", "role", "author", "text")} for one in raw["thread"]]
    # A model pays for each token, and has the thread already.
    raw["votes"] = [{name: vote[name] for name in vote if name != "shown"} for vote in raw["votes"]]
    return {
        **{name: raw[name] for name in _ALWAYS},
        **(
            {"arguments": elicitation.arguments, "edited": is_edited(elicitation)} if elicitation.call else {}
        ),
        **{name: raw[name] for name in _IF_ANY if raw[name]},
        **({"thread": thread} if thread else {}),
        "next": _next(elicitation, has_news, after),
    }


def sent(message: MessageRecord) -> JSONObject:
    advice = "Nobody is asked to reply. For a reply, use ask_user."
    if message.about:
        advice = "It is on the question's card. While that is open, go on with wait_for_answer."
    return {"id": message.id, "status": "SENT", "content": {"text": message.text}, "next": advice}


def _next(elicitation: ElicitationRecord, has_news: bool, after: str) -> str:
    id = elicitation.id
    if elicitation.replaced_by:
        return f"It was replaced by a revised question. Call {_wait(elicitation.replaced_by)}."
    if (elicitation.handoff or {}).get("action") == "end_turn":
        return "The person chose to end the turn. Stop here."
    if elicitation.answered_elsewhere_at:
        return _RAN
    if elicitation.status == Status.ACCEPTED and elicitation.call:
        return _EDITED if is_edited(elicitation) else _APPROVED
    if elicitation.rule_id:
        return _RULED_OUT
    if elicitation.status == Status.ACCEPTED and _is_confirmation(elicitation.schema):
        return _CONFIRMED
    if elicitation.status != Status.PENDING:
        return _CLOSED[elicitation.status]
    if has_news:
        # Naming the last message seen means that one written during the agent's reply still wakes it.
        again = _wait(id, elicitation.thread[-1].id)
        return (
            "Not answered yet: the person wrote to you in `thread`. "
            f'Reply with send_message(about="{id}"), then call {again}. '
            f'If the question must change, ask again with replaces="{id}" instead.'
        )
    if why := why_stranded(elicitation):
        return (
            f"{why} That is no answer, so do not go ahead. It stays open until staff or a step add someone: "
            f'call {_wait(id, after)} to wait for that, ask other people with replaces="{id}", '
            "or withdraw it with cancel_question."
        )
    return (
        "Not answered yet, so do not go ahead or assume an answer. "
        f"The question stays open: call {_wait(id, after)}, as often as it takes."
    )


def _is_confirmation(schema: JSONObject | None) -> bool:
    return compile_form(schema or {}).asks_nothing


def _wait(id: str, after: str = "") -> str:
    return f'wait_for_answer(id="{id}", after="{after}")' if after else f'wait_for_answer(id="{id}")'
