"""Asking for a client that repeats a request without a key, and makes its own placeholders."""

from collections.abc import Callable

from django.db.models import QuerySet

from elicit_app.core import asking, events, messages, queries
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.models import Elicitation, Message

IsTwin = Callable[[Elicitation], bool]


def ask_once(
    chat_id: str,
    question: Question,
    *,
    by: Caller,
    is_twin: IsTwin | None,
    placeholder: Message | None,
    is_disposable: bool,
) -> Elicitation:
    """A repeat finds this agent's pending question, and never an old answer.

    An identical question is a repeat, and so is one in the same words that `is_twin` recognises.
    `is_disposable` says that the placeholder was made for this question alone.
    """
    with events.writing(chat_id):
        queries.require_member(by, chat_id)
        twin = next(filter(is_twin, _in_the_same_words(chat_id, question, by)), None) if is_twin else None
        if twin is None:
            asked = asking.ask(chat_id, question, by=by, reuse_pending=True, placeholder=placeholder)
            return asked.elicitation
        if placeholder and is_disposable:
            # Nothing will stand on it, or clean it up.
            messages.discard_unless_it_holds_a_card(placeholder, by=by)
        return twin


def _in_the_same_words(chat_id: str, question: Question, by: Caller) -> QuerySet[Elicitation]:
    return queries.pending().filter(
        chat=chat_id,
        agent=by.agent_id,
        dialect=question.dialect,
        message=question.message,
        url=question.url,
        tool_name=question.tool_name,
    )
