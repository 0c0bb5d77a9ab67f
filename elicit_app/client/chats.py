"""Chats and their messages."""

import time
from collections.abc import Iterable
from typing import Literal

from elicit_app.client.connection import breather, deadline_after, given, id_of, segment
from elicit_app.client.files import Attachment, Files
from elicit_app.client.records import Chat, Elicitation, Message
from elicit_app.client.steps import Steps, operation

_EMPTY_CHAT_POLL_SECONDS = 5


class Chats(Files):
    @operation
    def chats(self, *, limit: int | None = None) -> Steps[list[Chat]]:
        return list(map(Chat, (yield from self._pages("/chats", limit=limit))))

    @operation
    def get_chat(self, chat_id: str | None = None) -> Steps[Chat]:
        return Chat((yield from self._call("GET", (yield from self._chat_path(chat_id)))))

    @operation
    def create_chat(
        self,
        title: str | None = None,
        *,
        people: list[str] | None = None,
        agents: list[str] | None = None,
        idempotency_key: str | None = None,
    ) -> Steps[Chat]:
        """Start a chat with people that you were granted. With one grant, `people` may be left out."""
        body = given(title=title, people=people, agents=agents)
        return Chat((yield from self._create("/chats", body, idempotency_key)))

    @operation
    def say(
        self,
        text: str,
        *,
        attachments: Iterable[Attachment] | None = None,
        about: Elicitation | str | None = None,
        chat_id: str | None = None,
        text_format: Literal["markdown", "plain"] | None = None,
        idempotency_key: str | None = None,
    ) -> Steps[Message]:
        """Post a message. With `about` it goes on that question's card, as a reply to an ask-back."""
        body = given(text=text, text_format=text_format, about=None if about is None else id_of(about))
        if isinstance(about, Elicitation):
            chat_id = chat_id or about.chat_id
        elif about and not chat_id:
            chat_id = (yield from self._call("GET", f"/elicitations/{segment(about)}"))["chat_id"]
        chat_id = yield from self._chat(chat_id)
        body |= given(attachments=(yield from Files._attach(self, attachments, chat_id)))
        path = yield from self._chat_path(chat_id)
        return Message((yield from self._create(f"{path}/messages", body, idempotency_key)))

    @operation
    def edit_message(self, message: Message, text: str) -> Steps[Message]:
        return Message((yield from self._call("PATCH", _message_path(message), {"text": text})))

    @operation
    def delete_message(self, message: Message) -> Steps[Message]:
        return Message((yield from self._call("DELETE", _message_path(message))))

    @operation
    def messages(
        self, *, after: Message | str | None = None, chat_id: str | None = None, limit: int | None = None
    ) -> Steps[list[Message]]:
        """Oldest first."""
        path = yield from self._chat_path(chat_id or (after.chat_id if isinstance(after, Message) else None))
        found = yield from self._pages(f"{path}/messages", after=id_of(after) if after else None, limit=limit)
        return list(map(Message, found))

    @operation
    def wait_for_messages(
        self, *, after: Message | str | None = None, chat_id: str | None = None, max_wait: float | None = None
    ) -> Steps[list[Message]]:
        """What people write after the message `after`, or from now on. Empty if `max_wait` runs out."""
        deadline = deadline_after(max_wait)
        chat_id = yield from self._chat(chat_id or (after.chat_id if isinstance(after, Message) else None))
        path = f"/chats/{segment(chat_id)}/messages"
        # Each poll names the last message, so that nothing written between two polls is missed.
        earlier = [] if after else (yield from self._pages(path))
        last = id_of(after) if after else earlier[-1]["id"] if earlier else None
        while not last and time.monotonic() < deadline:
            yield from self._poll(f"{path}/wait", min(deadline, time.monotonic() + _EMPTY_CHAT_POLL_SECONDS))
            first = yield from self._pages(path)
            if found := [Message(one) for one in first if one["role"] == "user"]:
                return found
            last = first[-1]["id"] if first else None
        while True:
            page = yield from self._poll(f"{path}/wait", deadline, after=last)
            if page["results"] or time.monotonic() >= deadline:
                return list(map(Message, page["results"]))
            yield breather(deadline)

    def _chat_path(self, chat_id: str | None) -> Steps[str]:
        return f"/chats/{segment((yield from self._chat(chat_id)))}"


def _message_path(message: Message) -> str:
    return f"/chats/{segment(message.chat_id)}/messages/{segment(message)}"
