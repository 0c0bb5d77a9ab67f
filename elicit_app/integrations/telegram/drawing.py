"""The bot's messages: a card, the prompt for typing its answer, and what an agent wrote on it."""

import html
import re

from elicit_app.cards.card import Card
from elicit_app.integrations import wording
from elicit_app.integrations.messengers import drawing, markup
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.models import Message
from elicit_app.protocol import JSONObject

PROMPTS = "✍"
_OWN_MESSAGE = re.compile(rf"[{drawing.ASKS}{drawing.WARNS}{PROMPTS}].*/questions/(\w+)", re.DOTALL)


def card(offer: Offer, shown: TelegramMessage, reader: str, *, may_answer: bool = True) -> JSONObject:
    text, rows = drawing.card(offer, shown, reader, may_answer=may_answer)
    keyboard = [[{"text": one.label, "callback_data": one.data(offer.card)} for one in row] for row in rows]
    return message(text + _link(offer.card), reply_markup={"inline_keyboard": keyboard})


def prompt(offer: Offer) -> JSONObject:
    """A message of its own, since Telegram cannot edit one that forces a reply."""
    assert offer.field
    text = f"{PROMPTS} Your answer to: {markup.line(offer.card.gist, 100)}\n{_link(offer.card)}"
    placeholder = wording.line(offer.field.label, 64) or "Answer"
    reply_markup = {"force_reply": True, "input_field_placeholder": placeholder}
    return message(text, reply_markup=reply_markup, disable_notification=True)


def remark(about: Card, said: Message, shown: TelegramMessage) -> JSONObject:
    """What the agent wrote on a card. It is no card itself, so a reply to it answers nothing."""
    return _under(shown, drawing.remark(said) + _link(about))


def reminder(about: Card, why: str, shown: TelegramMessage) -> JSONObject:
    return _under(shown, drawing.reminder(about, why) + _link(about))


def _under(shown: TelegramMessage, text: str) -> JSONObject:
    quoted = {"message_id": shown.message_id, "allow_sending_without_reply": True}
    return message(text, reply_parameters=quoted)


def message(text: str, **extra: object) -> JSONObject:
    # A preview would have Telegram fetch links that an agent wrote.
    return {"text": text, "parse_mode": "HTML", "link_preview_options": {"is_disabled": True}, **extra}


def question_in(text: str) -> str | None:
    """The question that a card or a prompt is about. Each ends with its link."""
    found = _OWN_MESSAGE.fullmatch(text)
    return found[1] if found else None


def _link(card: Card) -> str:
    # Not a button: Telegram refuses one that leads to a local address.
    return html.escape(card.link)
