"""A press of a button. Its data comes from the person's device, so nothing in it is trusted."""

import re
from functools import partial

from elicit_app.core import answering
from elicit_app.core.caller import Caller
from elicit_app.integrations.telegram import accounts, acting, drawing
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.protocol import Action, JSONObject
from elicit_app.protocol.errors import Conflict, Forbidden

_DATA = re.compile(r"(\w+) ([a-z]+)(?: ([0-9]+))?", re.ASCII)
_STALE = "That button is out of date. Look at the message again."


def handle(tap: JSONObject) -> str:
    """Gives what to show in an alert, if anything."""
    message, account_id = tap.get("message"), tap["from"]["id"]
    person = accounts.person(account_id)
    if not (person and message and message["chat"]["id"] == account_id):
        raise Forbidden("This Telegram account is not linked to anyone who can answer this.")
    if not (data := _DATA.fullmatch(tap.get("data", ""))):
        raise Conflict(_STALE)
    place = {"chat_id": account_id, "message_id": message["message_id"]}
    return acting.on_message(person, data[1], place, partial(_press, person, data[2], int(data[3] or 0)))


def _press(person: Caller, verb: str, number: int, offer: Offer, shown: TelegramMessage) -> str:
    is_one_pick = offer.kind in ("boolean", "choice")
    # A button that confirms carries the ticks that were on screen with it.
    is_as_seen = offer.kind != "link" and number == drawing.mask(shown.picks)
    match verb:
        case "decline" | "cancel":
            answering.respond(offer.question, Action(verb), by=person)
        case "on" | "off" if offer.kind == "multi" and number in offer.labels:
            shown.picks = sorted({*shown.picks, number} if verb == "on" else {*shown.picks} - {number})
            shown.is_armed = False
        case "pick" if is_one_pick and number in offer.labels and offer.two_step:
            shown.picks, shown.is_armed = [number], True
        case "pick" if is_one_pick and number in offer.labels:
            answering.respond(offer.question, Action.ACCEPT, by=person, content=offer.picked([number]))
        case "arm" if is_as_seen and offer.two_step and not is_one_pick:
            shown.is_armed = True
        case "locked":
            first = "Pick an option" if is_one_pick else "Press “I understand”"
            raise Conflict(f"This takes two steps. {first} first.")
        case "back":
            shown.is_armed = False
        case "go" if is_as_seen and (shown.is_armed if offer.two_step else not is_one_pick):
            answering.respond(
                offer.question,
                Action.ACCEPT,
                by=person,
                content=offer.picked(shown.picks),
                understood=shown.is_armed,
            )
        case _:
            raise Conflict(_STALE)
    shown.save(update_fields=["picks", "is_armed"])
    return ""
