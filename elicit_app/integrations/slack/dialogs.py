"""The modal views: a card's form, the comment on a decline, and a word on what was ignored."""

import html
import json
from typing import NamedTuple

from elicit_app.cards.parts import Input
from elicit_app.integrations.messengers import body, drawing, markup
from elicit_app.integrations.slack import blocks, fields
from elicit_app.integrations.slack.offer import Offer
from elicit_app.protocol import Action, JSONObject

COMMENT = "comment"
_CHANGED = "⚠️ <b>Nothing was sent: the words on this card have changed. Read it again.</b>\n\n"


class Purpose(NamedTuple):
    """What submitting a view does. Slack keeps it with the view."""

    action: str
    question_id: str
    revision: int
    # When its words changed under the person, in seconds since 1970.
    changed_at: float = 0

    @classmethod
    def of(cls, view: JSONObject) -> "Purpose":
        return cls(*json.loads(view["private_metadata"]))


def form(offer: Offer, *, changed_at: float = 0) -> JSONObject:
    """It shows all of the card again, since it covers the message."""
    card = offer.card
    words = body.whole([part for part in card.parts if not isinstance(part, Input)], {})
    warning = _CHANGED if changed_at else ""
    content = [blocks.rich(f"{warning}{drawing.heading(offer)}\n\n{words}\n\n", card.link)]
    for field in card.inputs:
        content += fields.draw(field, offer.markers)
    if card.two_step:
        tick = fields.checkbox("I understand")
        content.append(fields.box(first_step(card.revision), "First of two steps", tick, optional=False))
    purpose = Purpose(Action.ACCEPT, card.id, card.revision, changed_at)
    return _view(
        "Answer", content, submit=blocks.plain(card.accept_label), private_metadata=json.dumps(purpose)
    )


def first_step(revision: int) -> str:
    """The name of its tick. Slack keeps what an input holds by name, so new words must bring a new one."""
    return f"understood-{revision}"


def decline(offer: Offer, revision: int) -> JSONObject:
    card = offer.card
    about = blocks.rich(f"{drawing.heading(offer)}\n\n{markup.line(card.gist, 500)}")
    text_box = {"type": "plain_text_input", "multiline": True}
    content = [about, fields.box(COMMENT, "Comment", text_box, hint=card.comment_fate)]
    purpose = Purpose(Action.DECLINE, card.id, revision)
    return _view("Decline", content, submit=blocks.plain("Decline"), private_metadata=json.dumps(purpose))


def alert(text: str, link: str = "") -> JSONObject:
    return _view("Elicit", [blocks.rich(f"{html.escape(text)}\n", link)])


def _view(title: str, content: list[JSONObject], **extra: object) -> JSONObject:
    # Not "Cancel", which on a card is an answer.
    return {
        "type": "modal",
        "title": blocks.plain(title),
        "close": blocks.plain("Close"),
        "blocks": content,
        **extra,
    }
