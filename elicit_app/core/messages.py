"""Writes to messages, and to the steps shown under them."""

from typing import Any

from django.utils import timezone

from elicit_app.core import events, outbox, payloads
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, Message, Step, rows
from elicit_app.protocol.errors import Forbidden, IdempotencyConflict


def insert(chat_id: str, *, by: Caller, **columns: Any) -> Message:
    """Add the row, inside `events.writing`. The caller records the event, under the row's `seq`."""
    return rows.insert(
        Message(chat_id=chat_id, seq=events.next_seq(chat_id), author=by.name, **by.party, **columns)
    )


def post(
    chat_id: str,
    text: str,
    *,
    by: Caller,
    text_format: str = "markdown",
    about: Elicitation | None = None,
    key: str | None = None,
    origin: Any = None,
) -> tuple[Message, bool]:
    """Post to a chat that `by` is known to be in. Gives the message, and whether it is new."""
    key = by.scoped(key)
    with events.writing(chat_id):
        if key and (earlier := Message.objects.filter(chat=chat_id, idempotency_key=key).first()):
            if not earlier.edited_at and (earlier.text, earlier.about_id) != (text, about and about.id):
                raise IdempotencyConflict("This Idempotency-Key was used for a different message.")
            return earlier, False
        message = insert(
            chat_id,
            by=by,
            text=text,
            text_format=text_format,
            about=about,
            idempotency_key=key,
            origin=origin,
        )
        if about:
            Elicitation.objects.filter(pk=about.id).update(revision=message.seq)
            about.revision = message.seq
        events.record(
            events.Type.MESSAGE_CREATED,
            chat_id,
            by,
            seq=message.seq,
            message_id=message.id,
            elicitation_id=message.about_id,
            subject=None if about else {"message": payloads.message(message, None)},
        )
        if about:
            outbox.changed(about, message)
    return message, True


def edit(message: Message, *, by: Caller, **columns: Any) -> None:
    """Change `text` or `origin`. The event keeps the text that was replaced."""
    before = {"previous_text": message.text} if columns.get("text", message.text) != message.text else {}
    if before and message.text:
        columns["edited_at"] = timezone.now()
    _change(message, events.Type.MESSAGE_UPDATED, by, columns, before)


def annotate(message: Message, origin: Any, *, by: Caller) -> None:
    """Replace what an adapter keeps with a message. Nobody is shown that, so there is no event."""
    require_author(message, by)
    message.origin = origin
    message.save(update_fields=["origin"])


def delete(message: Message, *, by: Caller) -> None:
    """Hide a message. Its row stays, and so does any card that stands on it."""
    _change(
        message, events.Type.MESSAGE_DELETED, by, {"deleted_at": message.deleted_at or timezone.now()}, {}
    )


def save_step(step: Step, *, by: Caller) -> None:
    step.updated_at = timezone.now()
    with events.writing(step.message.chat_id):
        _change(step.message, events.Type.MESSAGE_UPDATED, by, {}, {"step": step.id})
        step.save()


def require_author(message: Message, by: Caller) -> None:
    if not by.agent_id or message.agent_id != by.agent_id:
        raise Forbidden("An agent can change only its own messages.")


def _change(message: Message, type: str, by: Caller, columns: dict[str, Any], data: dict[str, Any]) -> None:
    require_author(message, by)
    with events.writing(message.chat_id):
        for name, value in columns.items():
            setattr(message, name, value)
        message.save(update_fields=list(columns))
        events.record(
            type, message.chat_id, by, message_id=message.id, elicitation_id=message.about_id, **data
        )
