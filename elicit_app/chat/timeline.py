"""A chat's history as HTML items: a message, or the card that stands on it."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet
from django.template.loader import render_to_string

from elicit_app.chat.cards import CardView, Viewer
from elicit_app.core import closing, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, Message, Step
from elicit_app.protocol import JSONObject

PAGE = 40


@dataclass
class Item:
    message: Message
    card: CardView | None
    steps: list[Step]
    is_own: bool

    def render(self) -> str:
        return render_to_string("elicit/item.html", {"item": self})


def items(person: Caller, messages: Iterable[Message]) -> list[Item]:
    """For messages that this person is known to have access to."""
    rows = list(messages)
    viewer = Viewer(person)
    questions = Elicitation.objects.select_related("agent").filter(placeholder__in=rows)
    cards = {row.placeholder_id: CardView(closing.current(row), viewer) for row in questions}
    steps: dict[str, list[Step]] = {}
    for step in Step.objects.filter(message__in=rows):
        card = cards.get(step.message_id)
        # Beside a card, only the card's own status may say how things stand.
        if not card or (card.question.is_pending and step.status == Step.Status.RUNNING):
            steps.setdefault(step.message_id, []).append(step)
    return [
        Item(row, cards.get(row.id), steps.get(row.id, []), row.user_id == person.user_id) for row in rows
    ]


def history(chat_id: str, before: int) -> tuple[list[Message], int]:
    """The page of messages before a sequence number, and where the next page ends (0 if there is none)."""
    newest = list(_top_level(chat_id).filter(seq__lt=before).order_by("-seq")[: PAGE + 1])
    return newest[:PAGE][::-1], newest[PAGE - 1].seq if len(newest) > PAGE else 0


def still_waiting(chat_id: str, shown: list[Message], wanted: str) -> list[Message]:
    """Placeholders from before the first page: of pending questions, and of the question `wanted`."""
    pending = queries.pending().filter(chat=chat_id).exclude(placeholder__in=shown).order_by("id")
    ids = [*pending.values_list("placeholder", flat=True)[:PAGE]]
    ids += Elicitation.objects.filter(pk=wanted, chat=chat_id).values_list("placeholder", flat=True)
    earlier = Message.objects.filter(pk__in=set(ids) - {message.id for message in shown})
    return list(earlier.order_by("seq"))


def add_html(person: Caller, frames: list[JSONObject]) -> None:
    """Give the last frame about each item that item's HTML, which is empty if the item is gone."""
    last = {}
    for frame in frames:
        if "elicitation" in frame or "message" in frame:
            last[frame["elicitation"]["message_id"] if "elicitation" in frame else frame["message"]["id"]] = (
                frame
            )
    for item in items(person, Message.objects.filter(pk__in=last)):
        is_gone = item.message.deleted_at and not item.card
        last[item.message.id]["item"] = {"id": item.message.id, "html": "" if is_gone else item.render()}


def _top_level(chat_id: str) -> QuerySet[Message]:
    return queries.messages(chat_id).filter(about=None)
