"""Writes to messages."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils import timezone

from elicit_app.core import events, files, outbox, payloads, policy, queries, threads
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, Message, rows
from elicit_app.protocol import jsontext
from elicit_app.protocol.errors import IdempotencyConflict, Invalid


def insert(chat_id: str, *, by: Caller, **columns: Any) -> Message:
    """Add the row, inside `events.writing`. The caller records the event, under the row's `seq`."""
    seq = events.next_seq(chat_id)
    return rows.insert(rows.new(Message, chat_id=chat_id, seq=seq, author=by.name, **by.party, **columns))


def post(
    chat_id: str,
    text: str,
    *,
    by: Caller,
    text_format: str = "markdown",
    about: Elicitation | None = None,
    key: str | None = None,
    origin: Any = None,
    attachments: Sequence[str] = (),
) -> tuple[Message, bool]:
    """Gives the message, and whether it is new."""
    key = by.scoped(key)
    with events.writing(chat_id):
        queries.require_member(by, chat_id)
        if about and about.chat_id != chat_id:
            raise Invalid.field("about", "That question is in another chat.")
        if key and (earlier := Message.objects.filter(chat=chat_id, idempotency_key=key).first()):
            has_same_words = (earlier.text, earlier.about_id) == (text, about and about.id)
            has_same_files = files.ids_of(earlier.attachments) == list(dict.fromkeys(attachments))
            if not (has_same_files and (has_same_words or earlier.edited_at)):
                raise IdempotencyConflict("This Idempotency-Key was used for a different message.")
            return earlier, False
        attached = files.attachments(chat_id, attachments)
        if about:
            characters = len(text) + (len(jsontext.dumps(attached)) if attached else 0)
            threads.require_room(about.id, by=by, messages=1, characters=characters)
        message = insert(
            chat_id,
            by=by,
            text=text,
            text_format=text_format,
            about_id=about and about.id,
            idempotency_key=key,
            origin=origin,
            attachments=attached,
        )
        files.keep(attached, message_id=message.id)
        if about:
            _revise(about, message.seq)
        events.record(
            events.Type.MESSAGE_CREATED,
            chat_id,
            by,
            seq=message.seq,
            message_id=message.id,
            elicitation_id=message.about_id,
            subject=None if about else events.Subject(message=payloads.message(message, None)),
        )
        if about:
            outbox.changed(about, message)
    return message, True


def edit(message: Message, text: str, *, by: Caller) -> None:
    """The event keeps the text that was replaced, which is what `core.history` reads."""
    with events.writing(message.chat_id):
        message.refresh_from_db()
        policy.require_editable(message, by)
        previous = message.text
        if text == previous:
            return
        if message.about_id:
            threads.require_room(message.about_id, by=by, messages=0, characters=len(text) - len(previous))
        message.text = text
        # Filling in an empty message is no edit to a reader.
        message.edited_at = timezone.now() if previous else message.edited_at
        message.save(update_fields=["text", "edited_at"])
        _record_change(message, events.Type.MESSAGE_UPDATED, by, (previous, text), previous_text=previous)


class Amendment(NamedTuple):
    # What an adapter keeps with the message. Nobody is shown that, so there is no event for it.
    origin: Any
    text: str | None = None
    # Its author is done with it as a placeholder.
    is_released: bool = False


def amend(message: Message, decide: Callable[[Message], Amendment], *, by: Caller) -> None:
    """Make a change that depends on how the message stands, while nothing else can change it."""
    with events.writing(message.chat_id):
        message.refresh_from_db()
        policy.require_editable(message, by)
        amendment = decide(message)
        if amendment.text is not None:
            edit(message, amendment.text, by=by)
        if amendment.is_released:
            discard_unless_it_holds_a_card(message, by=by)
        message.origin = amendment.origin
        message.save(update_fields=["origin"])


def discard_unless_it_holds_a_card(placeholder: Message, *, by: Caller) -> None:
    """Inside `events.writing`. A card says for itself how things stand. Without one, leave nothing."""
    if not Elicitation.objects.filter(placeholder=placeholder).exists():
        delete(placeholder, by=by)


def delete(message: Message, *, by: Caller) -> None:
    """Hide a message. Its row stays, and so does any card that stands on it. A repeat does nothing."""
    policy.require_author(message, by)
    with events.writing(message.chat_id):
        message.refresh_from_db()
        if message.deleted_at:
            return
        message.deleted_at = timezone.now()
        message.save(update_fields=["deleted_at"])
        _record_change(message, events.Type.MESSAGE_DELETED, by, (message.text, ""))


def _record_change(message: Message, type: str, by: Caller, texts: tuple[str, str], **data: Any) -> None:
    """A card that shows the message has a new revision. `texts` are what it said before, and says now."""
    seq = events.next_seq(message.chat_id)
    on_card = Q(pk=message.about_id) if message.about_id else Q(placeholder=message)
    question = Elicitation.objects.filter(on_card).first()
    if question and (message.about_id or any(map(question.shows_as_placeholder, texts))):
        _revise(question, seq)
        outbox.changed(question)
    question_id = question.id if question else None
    events.record(
        type, message.chat_id, by, seq=seq, message_id=message.id, elicitation_id=question_id, **data
    )


def _revise(question: Elicitation, seq: int) -> None:
    question.revision = seq
    question.save(update_fields=["revision"])
