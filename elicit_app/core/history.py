"""A card's placeholder and thread as they stood at any revision, read back from the event log.

A message keeps its row when it is deleted, and each edit's event keeps the text that it replaced.
"""

from copy import copy
from functools import cached_property

from django.db.models import Max, Q

from elicit_app.models import Elicitation, Event, Message

_CHANGES = (Event.Type.MESSAGE_UPDATED, Event.Type.MESSAGE_DELETED)


class History:
    """Reads nothing for a card that never changed, and edits only where some came later."""

    def __init__(self, question: Elicitation) -> None:
        self._question = question

    def placeholder_text(self, revision: int) -> str | None:
        """`None` where it adds nothing to the question."""
        for message in self._standing(revision):
            if not message.about_id and self._question.shows_as_placeholder(message.text):
                return message.text
        return None

    def thread(self, revision: int) -> list[Message]:
        return [message for message in self._standing(revision) if message.about_id]

    def text_after(self, event: Event) -> str:
        """What the event's message said once the event had happened."""
        return self._as_at(self._messages[event.message_id or ""], event.seq or 0).text

    def file_names(self, event: Event) -> list[str]:
        """Of the event's message."""
        return [file["name"] for file in self._messages[event.message_id or ""].attachments or ()]

    def _standing(self, revision: int) -> list[Message]:
        if not revision:
            return []
        written = [message for message in self._messages.values() if message.seq <= revision]
        # Read after the messages, since an edit may have come after the question's row was read.
        if self._last_change > revision:
            written = [self._as_at(message, revision) for message in written]
        return [message for message in written if not message.deleted_at]

    def _as_at(self, message: Message, revision: int) -> Message:
        """A copy with every later change undone, newest first."""
        then = copy(message)
        then.deleted_at = then.edited_at = None
        for event in self._changes.get(message.id, ()):
            has_happened = (event.seq or 0) <= revision
            if not has_happened:
                then.text = event.data.get("previous_text", then.text)
            elif event.type == Event.Type.MESSAGE_DELETED:
                then.deleted_at = event.at
            elif event.data.get("previous_text"):
                then.edited_at = then.edited_at or event.at
        return then

    @cached_property
    def _messages(self) -> dict[str, Message]:
        on_card = Q(about=self._question.id) | Q(pk=self._question.placeholder_id)
        return {message.id: message for message in Message.objects.filter(on_card).order_by("seq")}

    @cached_property
    def _last_change(self) -> int:
        return self._question.events.filter(type__in=_CHANGES).aggregate(seq=Max("seq"))["seq"] or 0

    @cached_property
    def _changes(self) -> dict[str | None, list[Event]]:
        """Each message's edits and deletions, newest first."""
        found: dict[str | None, list[Event]] = {}
        for event in self._question.events.filter(type__in=_CHANGES).order_by("-id"):
            found.setdefault(event.message_id, []).append(event)
        return found
