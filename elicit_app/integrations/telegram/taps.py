"""A press of a button."""

from datetime import datetime
from functools import partial

from elicit_app.core import queries
from elicit_app.integrations.messengers import acting, buttons, pressing
from elicit_app.integrations.telegram import accounts, api
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Conflict, Forbidden


def handle(tap: JSONObject, tapped_at: datetime) -> str:
    """Gives what to show in an alert, if anything."""
    message, account_id = tap.get("message"), tap["from"]["id"]
    person = accounts.person(account_id)
    if not (person and message and message["chat"]["id"] == account_id):
        raise Forbidden("This Telegram account is not linked to anyone who can answer this.")
    if not (press := buttons.read(tap.get("data", ""))):
        raise Conflict(pressing.STALE)
    offer = Offer(queries.elicitation(person, press.question_id))
    place = {"bot_id": api.bot_id(), "chat_id": account_id, "message_id": message["message_id"]}
    act = partial(pressing.act, person, press, tapped_at, offer)
    return acting.on_message(person, offer, TelegramMessage, place, act)
