"""The buttons under a pending card, the hint that goes with them, and what a press sends back."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from elicit_app.cards.card import Card
from elicit_app.integrations.messengers import markup
from elicit_app.integrations.messengers.offer import Offer
from elicit_app.integrations.messengers.shown import Shown
from elicit_app.schema.controls import text_of

# Buttons that the first release sent have no revision, and some have no number.
_DATA = re.compile(r"(\w+) ([a-z]+)(?: ([0-9]{1,18}))?(?: r([0-9]{1,18}))?", re.ASCII)


class Button(NamedTuple):
    label: str
    verb: str
    # An option's place, or the mask of the ticks that are on screen.
    number: int = 0

    def data(self, card: Card) -> str:
        return f"{card.id} {self.verb} {self.number} r{card.revision}"


class Press(NamedTuple):
    question_id: str
    verb: str
    number: int
    revision: int


class Controls(NamedTuple):
    hint: str
    rows: list[list[Button]]


_DECLINE, _CANCEL = Button("Decline", "decline"), Button("Cancel", "cancel")
_COMMENT = Button("Decline with a comment…", "comment")
_COUNTED = Button("✓ Counted", "counted")


def read(data: str) -> Press | None:
    found = _DATA.fullmatch(data)
    return Press(found[1], found[2], int(found[3] or 0), int(found[4] or 0)) if found else None


def mask(places: Iterable[int]) -> int:
    return sum(1 << place for place in places)


def controls(offer: Offer, shown: Shown, reader: str) -> Controls:
    votes = offer.card.votes.votes if offer.card.votes else ()
    if any(vote.person == reader and vote.is_approval and vote.counts for vote in votes):
        # The grid stays, so that a second tap on the approving button cannot land on Decline.
        rows = _open_controls(offer, shown).rows or [[_DECLINE]]
        spent = [[one if one in _refusals(offer) else _COUNTED for one in row] for row in rows]
        return Controls("<b>Yours is counted.</b>", spent)
    return _open_controls(offer, shown)


def _open_controls(offer: Offer, shown: Shown) -> Controls:
    card = offer.card
    if offer.kind == "link":
        hint = "<i>This one cannot be shown whole here. Open it to answer:</i>"
        return Controls(hint, [_refusals(offer)] if offer.has_dialogs else [])
    if offer.kind == "form":
        # Both of two steps are taken in the dialog.
        return Controls("", [[Button("Answer…", "form")], _refusals(offer)])
    ticks = mask(shown.picks)
    if not card.two_step:
        return _first_step(offer, shown, Button(card.accept_label, "go", ticks))
    # Both steps have the same grid, and the approving button has a row of its own, which is locked in the
    # first. So a doubled or late tap on any other button cannot land on it.
    if not shown.is_armed_at(card.revision):
        _, rows = _first_step(offer, shown, Button("I understand", "arm", ticks))
        return Controls(_first_hint(offer), [*rows, [Button(f"🔒 {card.accept_label}", "locked")]])
    _, rows = _first_step(offer, shown, Button("Back", "back"))
    label = f"🚨 {card.accept_label}" if card.danger else card.accept_label
    return Controls(_last_hint(offer, shown), [*rows, [Button(label, "go", ticks)]])


def _refusals(offer: Offer) -> list[Button]:
    return [_DECLINE, _COMMENT, _CANCEL] if offer.has_dialogs else [_DECLINE, _CANCEL]


def _first_step(offer: Offer, shown: Shown, onward: Button) -> Controls:
    refusals = _refusals(offer)
    match offer.kind:
        case "confirm":
            return Controls("", [[onward], refusals])
        case "typed":
            default = [[Button("Use the default", "go")]] if offer.field and text_of(offer.field) else []
            return Controls("<i>Reply with your answer.</i>", [*default, refusals])
        case "multi":
            toggles = [_toggle(offer, place, is_on=place in shown.picks) for place in offer.labels]
            return Controls("<i>Tick all that apply.</i>", [*_grid(toggles), [onward], refusals])
    picks = [Button(_label(offer, place), "pick", place) for place in offer.labels]
    hint = "<i>Or reply to this message with your own answer.</i>" if offer.takes_own_words else ""
    more = [[Button("Answer in a form…", "form")]] if offer.form_adds_more else []
    return Controls(hint, [*_grid(picks), *more, refusals])


def _first_hint(offer: Offer) -> str:
    """As many lines as the last hint has, so that the buttons stay where they are."""
    hint = "<i>First of two steps.</i>"
    if not offer.labels:
        return hint
    return f"{hint}\n<i>{'Tick all that apply' if offer.kind == 'multi' else 'Pick an option'}.</i>"


def _last_hint(offer: Offer, shown: Shown) -> str:
    hint = "<b>Last step. This is your approval.</b>"
    if not offer.labels:
        return hint
    chosen = ", ".join(f"{offer.marker(place)} {offer.labels[place]}" for place in shown.picks)
    return f"{hint}\nYou chose {markup.line(chosen or 'nothing', 300)}"


def _toggle(offer: Offer, place: int, *, is_on: bool) -> Button:
    label = _label(offer, place)
    return Button(f"✅ {label}", "off", place) if is_on else Button(f"⬜ {label}", "on", place)


def _label(offer: Offer, place: int) -> str:
    label = offer.labels[place]
    short = offer.shorten(label)
    # Labels that are cut short could look alike.
    return short if short == label else f"{offer.marker(place)} {short}"


def _grid(buttons: list[Button]) -> list[list[Button]]:
    width = 2 if all(len(button.label) <= 16 for button in buttons) else 1
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]
