"""What a person types: a command, an answer, a short reply, or a question back to the agent."""

import re
from datetime import UTC, datetime
from functools import partial

from elicit_app.core import answering, messages, outbox, queries
from elicit_app.core.caller import Caller
from elicit_app.integrations import wording
from elicit_app.integrations.messengers import acting, queueing
from elicit_app.integrations.telegram import NAME, accounts, aim, api, drawing, typed
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.protocol import Action, JSONObject, jsontext
from elicit_app.protocol.errors import Conflict, ElicitError
from elicit_app.schema import short_replies

# Only these: an answer may well begin with a slash.
_COMMAND = re.compile(r"/(start|help|unlink|cancel|decline)(?:@\w+)?(?:\s+(.*))?", re.DOTALL | re.IGNORECASE)

_HELP = (
    "Tap a button, or reply to a question's message:\n"
    "• y, n, 2 or 1,3 answers a simple one\n"
    "• /decline or /cancel closes it, with a reason if you add one\n"
    "• other text is your answer where one is asked for, and otherwise goes to the agent\n"
    "/unlink stops questions from coming here."
)
_NOT_LINKED = "This account is not linked. Open Settings in Elicit, and choose Link Telegram."


def handle(message: JSONObject) -> str:
    """Gives a reply for someone who is not linked. Replies to a linked person go through the outbox."""
    account, text = message["from"], message.get("text", "")
    found = _COMMAND.fullmatch(text.strip())
    command, rest = (found[1].lower(), found[2] or "") if found else ("", "")
    if command == "start" and rest:
        accounts.link(rest, account)
        return ""
    if command == "unlink":
        accounts.unlink(account["id"])
        return "Unlinked. No more questions will come here."
    if not (person := accounts.person(account["id"])):
        return _NOT_LINKED
    try:
        jsontext.check(text)
        said = _HELP if command in ("start", "help") else _answer(person, message, command, rest)
    except ElicitError as error:
        said = error.message
    if said and person.user_id:
        body = said if said == _HELP else f"› {wording.line(said, 1000)}"
        outbox.add([queueing.note(NAME, person.user_id, body)])
    return ""


def _answer(person: Caller, message: JSONObject, command: str, reason: str) -> str:
    text = message.get("text", "")
    if not text:
        return "Only text can be read here."
    typed_at = datetime.fromtimestamp(message["date"], UTC)
    known = TelegramMessage.objects.filter(bot_id=api.bot_id(), chat_id=message["chat"]["id"])
    if quoted := message.get("reply_to_message"):
        message_id = quoted["message_id"]
        row = known.filter(message_id=message_id).first()
        if row and row.is_prompt:
            aim.check_forced(person, row, typed_at, text)
        question_id = row.elicitation_id if row else None
        if not question_id and quoted.get("from", {}).get("id") == api.bot_id():
            question_id = drawing.question_in(quoted.get("text", ""))
    else:
        last = known.filter(message_id__lt=message["message_id"]).order_by("message_id").last()
        if last is None:
            return aim.WHICH
        aim.check_bare(person, last, typed_at)
        question_id, message_id = last.elicitation_id, last.message_id
    if not question_id:
        return aim.WHICH
    offer = Offer(queries.elicitation(person, question_id))
    if offer.card.is_pending and (command or offer.kind != "link"):
        typed.require_whole(person, message, reason if command else text, typed_at, offer.card.link)
    place = {"bot_id": api.bot_id(), "chat_id": message["chat"]["id"], "message_id": message_id}
    if not known.filter(message_id=message_id).exists():
        place["is_prompt"] = (quoted or {}).get("text", "").startswith(drawing.PROMPTS)
    act = (
        partial(_refuse, person, typed_at, Action(command), reason, offer)
        if command
        else partial(_read, person, typed_at, text, bool(quoted), offer)
    )
    return acting.on_message(person, offer, TelegramMessage, place, act)


def _revision_read(shown: TelegramMessage, typed_at: datetime) -> int:
    """A prompt holds none of the card, so a reply to one goes by the card that it follows."""
    if shown.is_prompt:
        in_chat = TelegramMessage.objects.filter(bot_id=shown.bot_id, chat_id=shown.chat_id)
        cards = in_chat.filter(elicitation=shown.elicitation_id, is_prompt=False)
        shown = cards.order_by("message_id").last() or shown
    return shown.revision_read_by(typed_at)


def _refuse(
    person: Caller, typed_at: datetime, action: Action, reason: str, offer: Offer, shown: TelegramMessage
) -> str:
    answering.respond(
        offer.question, action, by=person, comment=reason, revision=_revision_read(shown, typed_at)
    )
    return ""


def _read(
    person: Caller, typed_at: datetime, text: str, is_quoting: bool, offer: Offer, shown: TelegramMessage
) -> str:
    question = offer.question
    if offer.kind == "link":
        raise Conflict("This question cannot be answered here. Open its link, or send /decline.")
    try:
        reply = short_replies.read(
            question.schema, offer.card.form, text, two_step=offer.card.two_step, message=question.message
        )
    except short_replies.NoSuchOption:
        if not offer.own_words:
            raise
        reply = None
    respond = partial(answering.respond, question, by=person, revision=_revision_read(shown, typed_at))
    if reply:
        respond(reply.action, content=reply.content)
    elif not is_quoting:
        return aim.WHICH
    elif offer.kind == "typed" or offer.own_words:
        respond(Action.ACCEPT, content=offer.typed(text))
    else:
        messages.post(question.chat_id, text, by=person, text_format="plain", about=question)
        return (
            "Added to the card. The question is still open. An agent that is not listening may never reply."
        )
    return ""
