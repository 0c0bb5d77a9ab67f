"""A press of a button. Its data comes from the person's device, so nothing in it is trusted."""

from datetime import datetime
from functools import partial

from django.db.models import Q

from elicit_app.core import answering, policy
from elicit_app.core.caller import Caller
from elicit_app.integrations.messengers import buttons
from elicit_app.integrations.messengers.offer import Offer
from elicit_app.integrations.messengers.shown import READING_TIME, Shown
from elicit_app.protocol import Action
from elicit_app.protocol.errors import Conflict

STALE = "That button is out of date. Look at the message again."
JUST_ARRIVED = "Nothing was sent: that question had only just arrived."


def act(person: Caller, press: buttons.Press, tapped_at: datetime, offer: Offer, shown: Shown) -> str:
    verb, number, two_step = press.verb, press.number, offer.card.two_step
    # A finger that was on its way to the old button lands on the new one.
    revision = min(press.revision, shown.revision_read_by(tapped_at))
    is_armed = shown.is_armed_at(revision)
    respond = partial(answering.respond, offer.question, by=person, revision=revision, understood=is_armed)
    is_one_pick = offer.kind in ("boolean", "choice")
    # A button that confirms carries the ticks that were on screen with it.
    is_as_seen = offer.kind not in ("form", "link") and number == buttons.mask(shown.picks)
    _check_aim(shown, tapped_at)
    if verb in ("pick", "arm", "go"):
        policy.require_current(offer.question, revision)
    said = ""
    match verb:
        case "decline" | "cancel" if _has_just_approved(person, offer, tapped_at):
            raise Conflict("Your approval was just counted, so this tap was ignored. To refuse, tap again.")
        case "counted":
            raise Conflict("Your approval is counted already.")
        case "decline" | "cancel":
            respond(Action(verb))
        case "on" | "off" if offer.kind == "multi" and number in offer.labels:
            shown.picks = sorted({*shown.picks, number} if verb == "on" else {*shown.picks} - {number})
            shown.is_armed = False
        case "pick" if is_one_pick and number in offer.labels and two_step:
            shown.picks = [number]
            shown.arm(revision)
        case "pick" if is_one_pick and number in offer.labels:
            respond(Action.ACCEPT, content=offer.picked([number]))
        case "arm" if is_as_seen and two_step and not is_one_pick:
            shown.arm(revision)
        case "locked":
            first = "Pick an option" if is_one_pick else "Press “I understand”"
            raise Conflict(f"This takes two steps. {first} first.")
        case "back":
            shown.is_armed = False
            # It is where "I understand" was, so it may be the second half of a double tap.
            said = "Back at the first step. Nothing was sent."
        case "go" if is_as_seen and (is_armed if two_step else not is_one_pick):
            respond(Action.ACCEPT, content=offer.picked(shown.picks))
        case _:
            raise Conflict(STALE)
    shown.save(update_fields=["picks", "is_armed", "armed_revision"])
    return said


def _has_just_approved(person: Caller, offer: Offer, tapped_at: datetime) -> bool:
    """The vote adds a line to the message, which can move Decline to where the finger is."""
    mine = policy.counted_votes(offer.question).filter(user=person.user_id, vote=Action.ACCEPT)
    return mine.filter(voted_at__gt=tapped_at - READING_TIME).exists()


def _check_aim(shown: Shown, tapped_at: datetime) -> None:
    """A card that arrives, or that loses its buttons, puts other buttons under the finger."""
    others = shown.others_in_mind(tapped_at)
    just_now = (tapped_at - READING_TIME, tapped_at)
    if shown.arrived_at > just_now[0] and others.exists():
        raise Conflict(f"{JUST_ARRIVED} Read it, then tap again.")
    if others.filter(Q(elicitation__closed_at__range=just_now) | Q(sent_at__range=just_now)).exists():
        raise Conflict("Nothing was sent: the messages had just moved. Check the question, then tap again.")
