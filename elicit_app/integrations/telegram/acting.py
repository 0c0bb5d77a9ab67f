"""What a tap and a typed reply share: finding the message, checking the person, and drawing it afresh."""

from collections.abc import Callable

from elicit_app.core import closing, events, outbox, policy, queries
from elicit_app.core.caller import Caller
from elicit_app.integrations.telegram import api, queueing
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.protocol.errors import ElicitError, NotFound

# Gives what to tell the person, or raises an error that says it.
Act = Callable[[Offer, TelegramMessage], str]


def on_message(
    person: Caller, question_id: str, place: dict[str, int], act: Act, *, is_prompt: bool = False
) -> str:
    """`place` is the `chat_id` and `message_id` of the bot's message that the person acted on."""
    assert person.user_id
    question = queries.elicitation(person, question_id)
    offer = Offer(question)
    first = {"elicitation": question, "user_id": person.user_id, "picks": offer.first_picks}
    with events.writing(question.chat_id):
        # It has no row if the server was killed between sending it and recording that.
        shown, is_new = TelegramMessage.objects.get_or_create(
            bot_id=api.bot_id(), **place, defaults={**first, "is_prompt": is_prompt}
        )
        if (shown.elicitation_id, shown.user_id) != (question.id, person.user_id):
            raise NotFound("There is no such question.")
        try:
            policy.require_answerer(question, person)
            if not question.is_pending:
                raise closing.already_closed(question)
            said = act(offer, shown)
        except ElicitError as error:
            said = " ".join(problem.message for problem in error.problems) or error.message
        # If this closed it, an edit is queued already for the messages that were known.
        if question.is_pending or is_new or said:
            outbox.add([queueing.redraw(question, person.user_id)])
    return said
