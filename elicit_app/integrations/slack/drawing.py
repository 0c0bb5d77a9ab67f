"""The bot's messages: a card, and notes."""

import html
from typing import NamedTuple

from elicit_app.cards.card import Card
from elicit_app.integrations.messengers import drawing
from elicit_app.integrations.messengers.buttons import Button
from elicit_app.integrations.slack import blocks
from elicit_app.integrations.slack.models import SlackMessage
from elicit_app.integrations.slack.offer import Offer
from elicit_app.protocol import JSONObject


class Stamp(NamedTuple):
    """What a card's message says of itself, for when Slack reports one that was never recorded."""

    question_id: str
    user_id: int
    account: str
    revision: int


def card(offer: Offer, shown: SlackMessage, reader: str, *, may_answer: bool = True) -> list[JSONObject]:
    text, rows = drawing.card(offer, shown, reader, may_answer=may_answer)
    stamp = Stamp(offer.card.id, shown.user_id, shown.account, offer.revision_shown)
    words = {**blocks.rich(text, offer.card.link), "block_id": " ".join(map(str, stamp))}
    return [words, *(_actions(row, offer.card) for row in rows)]


def stamp_on(message: JSONObject) -> Stamp | None:
    match [block.get("block_id", "").split() for block in message.get("blocks", ())]:
        case [[question_id, user_id, account, revision], *_]:
            return Stamp(question_id, int(user_id), account, int(revision))
    return None


def announcement(about: Card) -> str:
    return f"{'Danger: ' if about.danger else ''}{about.agent} asks: {about.gist}"


def post(content: list[JSONObject], notification: str) -> JSONObject:
    # Unfurling would have Slack fetch links that an agent wrote.
    inert = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    return {**update(content, notification), **inert}


def update(content: list[JSONObject], summary: str) -> JSONObject:
    """Slack has no way to stop an update's `text` from unfurling, so `summary` is in our own words."""
    return {"blocks": content, "text": blocks.fallback(summary), "parse": "none", "link_names": False}


def own_words(text: str) -> list[JSONObject]:
    return [blocks.rich(html.escape(text))]


def _actions(row: list[Button], about: Card) -> JSONObject:
    return {"type": "actions", "elements": [_button(one, place, about) for place, one in enumerate(row)]}


def _button(button: Button, place: int, about: Card) -> JSONObject:
    style = {"style": "danger" if about.danger else "primary"} if button.verb == "go" else {}
    return {
        "type": "button",
        "action_id": f"{button.verb}-{place}",
        "text": blocks.plain(button.label),
        "value": button.data(about),
        **style,
    }
