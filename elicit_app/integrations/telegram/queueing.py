"""The outbox rows that Telegram adds to the notices."""

from collections.abc import Sequence

from elicit_app.core import outbox
from elicit_app.integrations.telegram import NAME
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.models import Delivery, Elicitation, Message

Kind = Delivery.Kind


def redraw(question: Elicitation, user_id: int) -> Delivery:
    # Backdated, so that it goes ahead of the newer questions that are queued for this person.
    return outbox.to_person(NAME, Kind.UPDATE, user_id, question.created_at, elicitation=question)


def fresh_redraws(questions: Sequence[Elicitation]) -> list[Delivery]:
    """One for each person who has one of these in Telegram.

    They take the place of those that still wait, so that a stream of edits does not become a backlog.
    """
    held = set(TelegramMessage.objects.filter(elicitation__in=questions).values_list("elicitation", "user"))
    if held:
        waiting = Delivery.objects.filter(elicitation__in=questions, channel=NAME, kind=Kind.UPDATE)
        waiting.filter(state=Delivery.State.QUEUED, attempts=0).delete()
    by_id = {question.id: question for question in questions}
    return [redraw(by_id[question_id], user_id) for question_id, user_id in held]


def note(user_id: int, text: str) -> Delivery:
    """The bot's own words."""
    return outbox.to_person(NAME, Kind.NOTE, user_id, body=text)


def remark(question: Elicitation, user_id: int, said: Message) -> Delivery:
    """What an agent wrote on a card. An edit makes no sound, so this goes as a message of its own."""
    return outbox.to_person(NAME, Kind.NOTE, user_id, elicitation=question, body=said.id)
