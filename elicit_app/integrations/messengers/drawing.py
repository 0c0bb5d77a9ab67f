"""A messenger's messages, as `markup`. Each is to be followed by its card's link."""

from typing import NamedTuple

from elicit_app.cards import attached
from elicit_app.cards.card import Card
from elicit_app.cards.parts import Alert
from elicit_app.integrations.messengers import body, buttons, markup
from elicit_app.integrations.messengers.offer import Offer
from elicit_app.integrations.messengers.shown import Shown
from elicit_app.models import Message

ASKS, WARNS = "❓", "🚨"
BARRED = "You no longer have access to this question."
_READ_THE_REST = "<i>Open the question to read all of it.</i>"
_FOR_OTHERS = buttons.Controls("<i>This now waits for other people.</i>", [])


class Drawn(NamedTuple):
    text: str
    rows: list[list[buttons.Button]]


def card(offer: Offer, shown: Shown, reader: str, *, may_answer: bool = True) -> Drawn:
    """As the person named `reader` has it, with the ticks and the step that `shown` holds."""
    top = f"{heading(offer)}\n\n{offer.body or _summary(offer.card)}"
    if not offer.card.is_pending:
        return Drawn(_closed(offer.card, top), [])
    hint, rows = buttons.controls(offer, shown, reader) if may_answer else _FOR_OTHERS
    footer = "".join(f"{line}\n" for line in (_deadline(offer.card), hint) if line)
    return Drawn(f"{top}\n\n{footer}", rows)


def remark(said: Message) -> str:
    """What the agent wrote on a card."""
    words = markup.rich(said.text, said.text_format)
    if not body.fits(words):
        words = f"{markup.line(said.text, 300)}\n{_READ_THE_REST}"
    if files := attached.part(attached.records(said.attachments)):
        words = f"{words}\n{body.named_files(files.files)}".lstrip()
    return f"💬 <b>{markup.line(said.author, 60)}</b> wrote:\n\n{words}\n\n"


def reminder(about: Card, why: str) -> str:
    """For someone who has the card already. An edit of it would make no sound."""
    return f"⏰ {markup.line(why, 200)}\n\n{markup.line(about.gist, 200)}\n"


def heading(offer: Offer) -> str:
    card, chat_title = offer.card, offer.question.chat.title
    mark = f"{WARNS} <b>DANGER</b> ·" if card.danger else ASKS
    if card.priority_label:
        mark += f" <b>{card.priority_label.upper()}</b> ·"
    heading = f"{mark} <b>{markup.line(card.agent, 60)}</b> asks"
    if chat_title != card.agent:
        heading += f" in {markup.line(chat_title, 60)}"
    return " · ".join([heading, *(markup.line(origin, 40) for origin in card.origins)])


def _summary(card: Card) -> str:
    """For a card that is to be read by its link."""
    alerts = body.whole([part for part in card.question if isinstance(part, Alert)], {})
    files = body.named_files(card.files) if card.files else ""
    return "\n\n".join(filter(None, (alerts, markup.line(card.gist, 500), files)))


def _closed(card: Card, top: str) -> str:
    assert card.outcome
    text = "\n\n".join([top, "\n".join(body.lines(card.outcome, {}))])
    sequel = body.whole(filter(None, (*card.outcome.parts, card.afterwards)), {})
    if sequel == "":
        return f"{text}\n"
    in_full = f"{text}\n\n{sequel}\n"
    if sequel and body.fits(in_full, markup.MAX_TEXT - len(card.link)):
        return in_full
    return f"{text}\n{_READ_THE_REST}\n"


def _deadline(card: Card) -> str:
    return f"Expires {card.expires_at:%d %b, %H:%M:%S} UTC." if card.expires_at else ""
