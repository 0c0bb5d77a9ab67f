"""What a device is sent. It shows a little of a card, and only opens it. `service-worker.js` reads this."""

from collections.abc import Sequence
from typing import NamedTuple, assert_never

from django.urls import reverse

from elicit_app.cards import parts
from elicit_app.cards.card import Card
from elicit_app.integrations.wording import line

# The tag of the one notification that stands for a burst. Any other question's tag is its id.
SEVERAL = "several"


class Notification(NamedTuple):
    """Its lengths keep a message well within the 3,993 bytes that every push service must take."""

    tag: str
    title: str
    body: str
    path: str
    # It sounds, and is not gathered with others that are unread.
    stands_alone: bool = False


def test() -> Notification:
    words = "Notifications work", "Questions will arrive like this."
    return Notification("test", *words, reverse("settings"), stands_alone=True)


def single(card: Card, *, hides_text: bool) -> Notification:
    is_urgent = card.priority == "urgent"
    urgent = "Urgent: " if is_urgent else ""
    path = reverse("question", args=[card.id])
    if hides_text:
        return Notification(card.id, f"{urgent}A question waits for you", "", path, is_urgent)
    title = f"{urgent}{'Danger: ' if card.danger else ''}{line(card.agent, 40)} asks"
    mentions = line(" ".join(map(_mention, card.parts)), 160)
    return Notification(card.id, title, f"{line(card.gist, 240)}\n{mentions}".strip(), path, is_urgent)


def several(newest: Sequence[Card], waiting: int, *, hides_text: bool) -> Notification:
    """It opens the inbox, so it counts all that waits there."""
    gists = "\n".join(f"{line(card.agent, 24)}: {line(card.gist, 100)}" for card in newest)
    body = "" if hides_text else gists
    return Notification(SEVERAL, f"{waiting} questions wait for you", body, reverse("inbox"))


def _mention(part: parts.Part) -> str:
    """What a person should know of this part before they open the card."""
    match part:
        case parts.Alert():
            return " ".join(part.reasons)
        case parts.Moves():
            return next((f"{move.text}." for move in reversed(part.moves) if not move.is_next), "")
        case parts.Attachments():
            return f"Attached: {', '.join(file.name for file in part.files)}"
        case parts.Votes():
            return f"It has {part.tally}."
        case parts.Reference() | parts.Prose() | parts.Note() | parts.Code() | parts.Items() | parts.Link():
            return ""
        case parts.ToolCall() | parts.Arguments() | parts.Comparison() | parts.RuleLink() | parts.Thread():
            return ""
        case parts.Input() | parts.Outcome() | parts.Afterwards():
            return ""
        case _:
            assert_never(part)
