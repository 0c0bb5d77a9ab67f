"""How much may gather on one card or under one message, all of which every view of it draws."""

from typing import Any

from django.conf import settings
from django.db.models import Count, Expression, QuerySet, Sum
from django.db.models.functions import Coalesce, Length

from elicit_app.core.caller import Caller
from elicit_app.models import Message
from elicit_app.protocol.errors import Invalid

_MESSAGE_LENGTH = Length("text") + Coalesce(Length("attachments"), 0)


def require_room(question_id: str, *, by: Caller, messages: int, characters: int) -> None:
    """Agents and people each have their own room, so no agent can keep a person from asking back.

    A deleted message counts, since the record keeps it. So do files' records, with their previews.
    """
    written = Message.objects.filter(about=question_id, agent__isnull=not by.agent_id)
    if limit := _passed(written, messages, characters, _MESSAGE_LENGTH):
        advice = "Ask a new question" if by.agent_id else "You can still answer it, or write in the chat"
        raise Invalid.field("", f"This card has no room for that: its thread limit is {limit}. {advice}.")


def require_room_for_step(message: Message, *, steps: int, characters: int) -> None:
    if limit := _passed(message.steps.all(), steps, characters, Length("text")):
        raise Invalid.field("text", f"This message has no room for that step: its thread limit is {limit}.")


def _passed(written: QuerySet[Any], messages: int, characters: int, length: Expression) -> str:
    """The limit that so much more would pass, if any."""
    if not messages and characters <= 0:
        return ""
    limits = settings.ELICIT_LIMITS
    used = written.aggregate(messages=Count("pk"), characters=Sum(length, default=0))
    if messages and used["messages"] + messages > limits.thread_messages:
        return f"{limits.thread_messages} messages"
    if used["characters"] + characters > limits.thread_characters:
        return f"{limits.thread_characters} characters"
    return ""
