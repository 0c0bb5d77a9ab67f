"""The outbox rows that Telegram adds to the notices."""

from elicit_app.core import outbox
from elicit_app.integrations.telegram import NAME
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.models import Delivery, Elicitation, Message

Kind = Delivery.Kind


def holders(question: Elicitation) -> set[int]:
    """The people who have this question in Telegram."""
    return set(TelegramMessage.objects.filter(elicitation=question).values_list("user", flat=True))


def redraw(question: Elicitation, user_id: int) -> Delivery:
    # Backdated, so that it goes ahead of the newer questions that are queued for this person.
    return outbox.to_person(NAME, Kind.UPDATE, user_id, question.created_at, elicitation=question)


def fresh_redraws(question: Elicitation, user_ids: set[int]) -> list[Delivery]:
    """In place of those that still wait, so that a stream of edits does not become a backlog."""
    if user_ids:
        waiting = question.deliveries.filter(channel=NAME, kind=Kind.UPDATE, user__in=user_ids)
        waiting.filter(state=Delivery.State.QUEUED, attempts=0).delete()
    return [redraw(question, user_id) for user_id in user_ids]


def note(user_id: int, text: str) -> Delivery:
    """The bot's own words."""
    return outbox.to_person(NAME, Kind.NOTE, user_id, body=text)


def remark(question: Elicitation, user_id: int, said: Message) -> Delivery:
    """What an agent wrote on a card. An edit makes no sound, so this goes as a message of its own."""
    return outbox.to_person(NAME, Kind.NOTE, user_id, elicitation=question, body=said.id)
