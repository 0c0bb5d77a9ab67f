"""The bot's messages: a card, the prompt for typing its answer, and what an agent wrote on it."""

import html
import re

from elicit_app.cards.card import Card
from elicit_app.cards.parts import Alert
from elicit_app.integrations import wording
from elicit_app.integrations.telegram import api, body, buttons, markup
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.models import Message
from elicit_app.protocol import JSONObject

_ASKS, _WARNS, PROMPTS = "❓", "🚨", "✍"
_OWN_MESSAGE = re.compile(rf"[{_ASKS}{_WARNS}{PROMPTS}].*/questions/(\w+)", re.DOTALL)
_READ_THE_REST = "<i>Open the question to read all of it.</i>"
_FOR_OTHERS = buttons.Controls("<i>This now waits for other people.</i>", [])


def card(offer: Offer, shown: TelegramMessage, reader: str, *, may_answer: bool = True) -> JSONObject:
    """As the person named `reader` has it, with the ticks and the step that `shown` holds."""
    top = f"{_heading(offer)}\n\n{offer.body or _summary(offer.card)}"
    if not offer.card.is_pending:
        return message(_closed(offer.card, top), reply_markup={"inline_keyboard": []})
    hint, rows = buttons.controls(offer, shown, reader) if may_answer else _FOR_OTHERS
    footer = "\n".join(filter(None, (_deadline(offer.card), hint, _link(offer.card))))
    keyboard = [[{"text": one.label, "callback_data": one.data(offer.card)} for one in row] for row in rows]
    return message(f"{top}\n\n{footer}", reply_markup={"inline_keyboard": keyboard})


def prompt(offer: Offer) -> JSONObject:
    """A message of its own, since Telegram cannot edit one that forces a reply."""
    assert offer.field
    text = f"{PROMPTS} Your answer to: {markup.line(offer.card.gist, 100)}\n{_link(offer.card)}"
    placeholder = wording.line(offer.field.label, 64) or "Answer"
    reply_markup = {"force_reply": True, "input_field_placeholder": placeholder}
    return message(text, reply_markup=reply_markup, disable_notification=True)


def remark(about: Card, said: Message, shown: TelegramMessage) -> JSONObject:
    """What the agent wrote on a card. It is no card itself, so a reply to it answers nothing."""
    words = markup.rich(said.text, said.text_format)
    if not body.fits(words):
        words = f"{markup.line(said.text, 300)}\n{_READ_THE_REST}"
    text = f"💬 <b>{markup.line(said.author, 60)}</b> wrote:\n\n{words}\n\n{_link(about)}"
    return _under(shown, text)


def reminder(about: Card, why: str, shown: TelegramMessage) -> JSONObject:
    """For someone who has the card already. An edit of it would make no sound."""
    return _under(shown, f"⏰ {markup.line(why, 200)}\n\n{markup.line(about.gist, 200)}\n{_link(about)}")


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


def _heading(offer: Offer) -> str:
    card, chat_title = offer.card, offer.question.chat.title
    mark = f"{_WARNS} <b>DANGER</b> ·" if card.danger else _ASKS
    if card.priority_label:
        mark += f" <b>{card.priority_label.upper()}</b> ·"
    heading = f"{mark} <b>{markup.line(card.agent, 60)}</b> asks"
    if chat_title != card.agent:
        heading += f" in {markup.line(chat_title, 60)}"
    return " · ".join([heading, *(markup.line(origin, 40) for origin in card.origins)])


def _summary(card: Card) -> str:
    """For a card that is to be read by its link."""
    alerts = body.whole([part for part in card.question if isinstance(part, Alert)], {})
    return "\n\n".join(filter(None, (alerts, markup.line(card.gist, 500))))


def _closed(card: Card, top: str) -> str:
    assert card.outcome
    text = "\n\n".join([top, "\n".join(body.lines(card.outcome, {}))])
    sequel = body.whole(filter(None, (*card.outcome.parts, card.afterwards)), {})
    if sequel == "":
        return f"{text}\n{_link(card)}"
    in_full = f"{text}\n\n{sequel}\n{_link(card)}"
    if sequel and body.fits(in_full, api.MAX_TEXT):
        return in_full
    return f"{text}\n{_READ_THE_REST}\n{_link(card)}"


def _deadline(card: Card) -> str:
    return f"Expires {card.expires_at:%d %b, %H:%M:%S} UTC." if card.expires_at else ""


def _link(card: Card) -> str:
    # Not a button: Telegram refuses one that leads to a local address.
    return html.escape(card.link)
