"""Results as a model reads them: what happened, and what to do next."""

from elicit_app.protocol import JSONObject, Status
from elicit_app.protocol.files import carried_id
from elicit_app.protocol.records import ElicitationRecord, FileRecord, MessageRecord, is_edited, why_stranded
from elicit_app.schema import files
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
_FILES = " The person sent files. Read each with get_file."
_RULED_OUT = "A person's rule declines such calls. Do not run it or work around it. Heed `comment`."
_CLOSED = {
    Status.ACCEPTED: "The person answered. Do as `content` and any `comment` say: the answer may be a no.",
    Status.DECLINED: "The person said no. Do not go ahead or ask the same again. Heed any `comment`.",
    Status.CANCELLED: "It was closed without a decision. That is not approval.",
    Status.EXPIRED: "Nobody answered in time. That is not approval, and no default applies.",
}


def question(elicitation: ElicitationRecord, *, has_news: bool, after: str) -> JSONObject:
    raw = elicitation.to_json()
    thread = list(map(_remark, elicitation.thread))
    sent_files = list(map(_file, elicitation.files))
    if carried := files.data_urls(elicitation.schema, elicitation.content):
        sent_files += _carried(elicitation.id, carried)
        raw |= {name: files.abridged(raw[name]) for name in ("content", "changes")}
    has_files = sent_files or any(one.attachments for one in elicitation.thread if one.role == "user")
    # A model pays for each token, and has the thread already.
    raw["votes"] = [{name: vote[name] for name in vote if name != "shown"} for vote in raw["votes"]]
    return {
        **{name: raw[name] for name in _ALWAYS},
        **(
            {"arguments": elicitation.arguments, "edited": is_edited(elicitation)} if elicitation.call else {}
        ),
        **{name: raw[name] for name in _IF_ANY if raw[name]},
        **({"thread": thread} if thread else {}),
        **({"files": sent_files} if sent_files else {}),
        "next": _next(elicitation, has_news, after) + (_FILES if has_files else ""),
    }


def _remark(message: MessageRecord) -> JSONObject:
    attached = {"attachments": list(map(_file, message.attachments))} if message.attachments else {}
    return {name: getattr(message, name) for name in ("id", "role", "author", "text")} | attached


def _file(file: FileRecord) -> JSONObject:
    return {name: getattr(file, name) for name in ("id", "name", "size", "media_type")}


def _carried(question_id: str, data_urls: list[str]) -> list[JSONObject]:
    """One data URL could fill a model's context, so each is only named until it is asked for."""
    return [
        {
            "id": carried_id(question_id, place),
            "name": file.name,
            "size": len(file.content),
            "media_type": file.media_type,
        }
        for place, file in enumerate(filter(None, map(files.embedded, data_urls)))
    ]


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
