"""The outbox rows that a messenger adds to the notices."""

from collections.abc import Sequence

from django.utils import timezone

from elicit_app.core import events, outbox, queries
from elicit_app.integrations.messengers.shown import Shown
from elicit_app.models import Delivery, Elicitation, Message

Kind = Delivery.Kind


def redraw(channel: str, question: Elicitation, user_id: int) -> Delivery:
    # Backdated, so that it goes ahead of the newer questions that are queued for this person.
    return outbox.to_person(channel, Kind.UPDATE, user_id, question.created_at, elicitation=question)


def fresh_redraws(shown: type[Shown], questions: Sequence[Elicitation]) -> list[Delivery]:
    """One for each person who has one of these in that messenger.

    They take the place of those that still wait, so that a stream of edits does not become a backlog.
    """
    held = set(shown.objects.filter(elicitation__in=questions).values_list("elicitation", "user"))
    if held:
        waiting = Delivery.objects.filter(elicitation__in=questions, channel=shown.channel, kind=Kind.UPDATE)
        waiting.filter(state=Delivery.State.QUEUED, attempts=0).delete()
    by_id = {question.id: question for question in questions}
    return [redraw(shown.channel, by_id[question_id], user_id) for question_id, user_id in held]


def record_sent(row: Shown, revision: int) -> None:
    """Store a message that was drawn from this revision of its question."""
    row.sent_at = timezone.now()
    with events.writing(row.elicitation.chat_id):
        # A quick press may have recorded it already.
        type(row).objects.bulk_create([row], ignore_conflicts=True)
        # If it closed or changed while the message was on its way, there was nothing to edit then.
        if not queries.pending().filter(pk=row.elicitation_id, revision=revision).exists():
            outbox.add([redraw(row.channel, row.elicitation, row.user_id)])


def note(channel: str, user_id: int, text: str) -> Delivery:
    """The bot's own words."""
    return outbox.to_person(channel, Kind.NOTE, user_id, body=text)


def remark(channel: str, question: Elicitation, user_id: int, said: Message) -> Delivery:
    """What an agent wrote on a card. An edit makes no sound, so this goes as a message of its own."""
    return outbox.to_person(channel, Kind.NOTE, user_id, elicitation=question, body=said.id)
