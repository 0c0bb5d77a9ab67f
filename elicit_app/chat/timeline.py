"""A chat's history as HTML items: a message, or the card that stands on it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.template.loader import render_to_string

from elicit_app.cards import attached
from elicit_app.cards.parts import Attachments
from elicit_app.chat import folding
from elicit_app.chat.cards import CardView, Viewer
from elicit_app.core import closing, queries
from elicit_app.core.events import Notice
from elicit_app.core.isolation import isolated
from elicit_app.models import Elicitation, Message, Step
from elicit_app.models.prepared import prepared

PAGE = 40
# On each side of a search result that is older than the first page.
_NEIGHBOURS = 5
# A page of large items ends early, once it has this many characters.
_PAGE_LENGTH = 1_000_000


@dataclass
class Item:
    message: Message
    card: CardView | None
    steps: list[Step]
    is_own: bool

    @property
    def attachments(self) -> Attachments | None:
        return None if self.message.deleted_at else attached.part(attached.records(self.message.attachments))

    @cached_property
    def html(self) -> str:
        with isolated(self.message.id):
            return render_to_string("elicit/item.html", {"item": self})
        return render_to_string("elicit/broken_item.html", {"item": self})


class Page(NamedTuple):
    items: list[Item]
    # The calls among them that are folded. They take no item's place.
    ruled: list[folding.Ruled]
    # Where the next page ends, or 0 if there is none.
    before: int


def items(viewer: Viewer, messages: list[Message]) -> list[Item]:
    """For messages that this person is known to have access to."""
    ids = [message.id for message in messages]
    cards = {row.placeholder_id: CardView(closing.current(row), viewer) for row in _questions_on(ids)}
    steps: dict[str, list[Step]] = {}
    for step in _steps_of(ids):
        card = cards.get(step.message_id)
        # Beside a card, only the card's own status may say how things stand.
        if not card or (card.question.is_pending and step.status == Step.Status.RUNNING):
            steps.setdefault(step.message_id, []).append(step)
    user_id = viewer.person.user_id
    return [Item(one, cards.get(one.id), steps.get(one.id, []), one.user_id == user_id) for one in messages]


def items_about(viewer: Viewer, notice: Notice) -> list[Item]:
    """The one that an event changed, unless it has been erased."""
    found = _placeholder_of(notice.elicitation_id) if notice.elicitation_id else _message(notice.message_id)
    return items(viewer, found)


def history(viewer: Viewer, chat_id: str, before: int, wanted: str = "") -> Page:
    """The page before a sequence number. The question `wanted` is an item even if a rule decided it."""
    newest = _newest(chat_id, before, wanted)
    page: list[Item] = []
    length = 0
    for item in items(viewer, newest[:PAGE]):
        page.insert(0, item)
        length += len(item.html)
        if length > _PAGE_LENGTH:
            break
    start = page[0].message.seq if len(newest) > len(page) else 0
    ruled = folding.latest(viewer.person, chat_id, start, before)
    if len(ruled) == folding.MOST_ON_A_PAGE:
        start = ruled[-1].seq
    return Page([item for item in page if item.message.seq >= start], ruled, start)


def still_waiting(viewer: Viewer, chat_id: str, before: int, wanted: str, found: str = "") -> list[Item]:
    """From before the first page: pending cards, the question `wanted`, and what is around `found`."""
    pending = queries.pending().filter(chat=chat_id, placeholder__seq__lt=before).order_by("id")
    ids = [*pending.values_list("placeholder", flat=True)[:PAGE]]
    ids += Elicitation.objects.filter(pk=wanted, chat=chat_id).values_list("placeholder", flat=True)
    ids += _with_neighbours(chat_id, found) if found else []
    return items(viewer, list(Message.objects.filter(pk__in=ids, seq__lt=before).order_by("seq")))


def _with_neighbours(chat_id: str, message_id: str) -> list[str]:
    seq = Message.objects.filter(pk=message_id, chat=chat_id).values_list("seq", flat=True).first()
    if seq is None:
        return []
    shown = queries.messages(chat_id).filter(folding.HOLDS_NO_FOLDED_CALL, about=None)
    ids = shown.values_list("id", flat=True)
    return [*ids.filter(seq__lt=seq).reverse()[:_NEIGHBOURS], *ids.filter(seq__gte=seq)[: _NEIGHBOURS + 1]]


@prepared
def _newest(chat_id: str, before: int, wanted: str) -> QuerySet[Message]:
    is_item = folding.HOLDS_NO_FOLDED_CALL | Q(elicitation=wanted)
    return queries.messages(chat_id).filter(is_item, about=None, seq__lt=before).order_by("-seq")[: PAGE + 1]


@prepared
def _message(message_id: str | None) -> QuerySet[Message]:
    return Message.objects.filter(pk=message_id)


@prepared
def _placeholder_of(question_id: str) -> QuerySet[Message]:
    return Message.objects.filter(elicitation=question_id)


@prepared
def _questions_on(message_ids: list[str]) -> QuerySet[Elicitation]:
    return Elicitation.objects.select_related("agent").filter(placeholder__in=message_ids)


@prepared
def _steps_of(message_ids: list[str]) -> QuerySet[Step]:
    return Step.objects.filter(message__in=message_ids)
