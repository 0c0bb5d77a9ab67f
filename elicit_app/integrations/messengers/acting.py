"""What every act on a message shares: finding its row, checking the person, and drawing it afresh."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from elicit_app.core import closing, events, outbox, policy
from elicit_app.core.caller import Caller
from elicit_app.integrations.messengers import queueing
from elicit_app.integrations.messengers.offer import Offer
from elicit_app.integrations.messengers.shown import Shown
from elicit_app.protocol.errors import ElicitError, NotFound

S = TypeVar("S", bound=Shown)


def on_message(
    person: Caller, offer: Offer, table: type[S], place: Mapping[str, object], act: Callable[[S], str]
) -> str:
    """`place` has the columns that name the bot's message. `act` says, or raises, what to tell the person."""
    assert person.user_id
    question = offer.question
    first = {"elicitation": question, "user_id": person.user_id, "picks": offer.first_picks}
    with events.writing(question.chat_id):
        # It has no row if the server was killed between sending it and recording that.
        shown, is_new = table.objects.get_or_create(defaults=first, **place)
        if (shown.elicitation_id, shown.user_id) != (question.id, person.user_id):
            raise NotFound("There is no such question.")
        try:
            policy.require_answerer(question, person)
            if not question.is_pending:
                raise closing.already_closed(question)
            said = act(shown)
        except ElicitError as error:
            said = in_words(error)
        # If this closed it, an edit is queued already for the messages that were known.
        if question.is_pending or is_new or said:
            outbox.add([queueing.redraw(table.channel, question, person.user_id)])
    return said


def in_words(error: ElicitError) -> str:
    return " ".join(problem.message for problem in error.problems) or error.message
