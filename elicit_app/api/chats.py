from functools import partial

from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.views import APIView

from elicit_app.api import inputs, outputs
from elicit_app.api.endpoint import endpoint, page, parked, reply
from elicit_app.core import chats, messages, payloads, queries
from elicit_app.core.caller import Caller
from elicit_app.http import rest
from elicit_app.models import Message
from elicit_app.protocol.errors import Invalid, NotFound, Problem
from elicit_app.runtime import waiting

_WHAT_IS_SAID = ("body", "text", "attachments")


class ChatsView(APIView):
    @endpoint("list_chats", outputs.ChatPage, query=inputs.Page)
    def get(self, request: Request, caller: Caller, limit: int, after: str = "") -> HttpResponse:
        """Your chats, oldest first."""
        rows = queries.chats(caller).filter(id__gt=after).order_by("id")
        rows = rows.prefetch_related("members__user", "members__agent")
        return page(request, rows, limit, lambda found: list(map(payloads.chat, found)))

    @endpoint("create_chat", outputs.Chat, body=inputs.NewChat, creates=True)
    def post(self, request: Request, caller: Caller) -> HttpResponse:
        """Start a chat with people that you were granted. With one grant, `people` may be left out."""
        body = rest.parse(inputs.NewChat, request.data)
        chat, is_new = chats.start(by=caller, key=rest.idempotency_key(request), **body)
        chat.refresh_from_db()
        return reply(payloads.chat(chat).to_json(), status=201 if is_new else 200)


class ChatView(APIView):
    @endpoint("get_chat", outputs.Chat)
    def get(self, request: Request, caller: Caller, chat_id: str) -> HttpResponse:
        return reply(payloads.chat(queries.chat(caller, chat_id)).to_json())


class MessagesView(APIView):
    @endpoint("list_messages", outputs.MessagePage, query=inputs.Page)
    def get(
        self, request: Request, caller: Caller, chat_id: str, limit: int, after: str = ""
    ) -> HttpResponse:
        """A chat's messages, oldest first."""
        queries.require_member(caller, chat_id)
        rows = queries.messages(chat_id).filter(seq__gt=_position(chat_id, after) if after else 0)
        return page(request, rows, limit, payloads.messages)

    @endpoint("create_message", outputs.Message, body=inputs.NewMessage, creates=True)
    def post(self, request: Request, caller: Caller, chat_id: str) -> HttpResponse:
        """Post a message. Its role comes from your key."""
        # The core checks this too. Here it makes an outsider's reply a 404 whatever the body.
        queries.require_member(caller, chat_id)
        body, problems = rest.read(inputs.NewMessage, request.data)
        is_unread = any(problem.field.partition(".")[0] in _WHAT_IS_SAID for problem in problems)
        if not (body.setdefault("text", "") or body.get("attachments") or is_unread):
            problems.append(Problem("text", "This is required, unless there are attachments."))
        if problems:
            raise Invalid(problems)
        about = queries.elicitation(caller, about_id) if (about_id := body.pop("about", "")) else None
        message, is_new = messages.post(
            chat_id, by=caller, about=about, key=rest.idempotency_key(request), **body
        )
        return reply(payloads.message(message, None).to_json(), status=201 if is_new else 200)


class MessageWaitView(APIView):
    @endpoint("wait_for_message", outputs.MessagePage, query=inputs.MessageWait)
    def get(
        self, request: Request, caller: Caller, chat_id: str, timeout: float, after: str = ""
    ) -> HttpResponse:
        """Wait for what people write after the message `after`, or from now on. Empty if none comes."""
        chat = queries.chat(caller, chat_id)
        after_seq = _position(chat_id, after) if after else chat.last_seq
        if found := waiting.people_messages(caller, chat_id, after_seq):
            return reply({"results": found, "next": None})
        return parked(partial(waiting.for_message, rest.bearer(request), caller, chat_id, after_seq, timeout))


class MessageView(APIView):
    @endpoint("edit_message", outputs.Message, body=inputs.MessageEdit)
    def patch(self, request: Request, caller: Caller, chat_id: str, id: str) -> HttpResponse:
        """An agent changes one of its own messages. A question's own text never changes."""
        message = _message(caller, chat_id, id)
        messages.edit(message, by=caller, **rest.parse(inputs.MessageEdit, request.data))
        return reply(payloads.messages([message])[0].to_json())

    @endpoint("delete_message", outputs.Message)
    def delete(self, request: Request, caller: Caller, chat_id: str, id: str) -> HttpResponse:
        """An agent hides one of its own messages. A card on it stays."""
        message = _message(caller, chat_id, id)
        messages.delete(message, by=caller)
        return reply(payloads.messages([message])[0].to_json())


def _message(caller: Caller, chat_id: str, message_id: str) -> Message:
    message = queries.message(caller, message_id)
    if message.chat_id != chat_id:
        raise NotFound("There is no such message.")
    return message


def _position(chat_id: str, message_id: str) -> int:
    seq = Message.objects.filter(pk=message_id, chat=chat_id).values_list("seq", flat=True).first()
    if seq is None:
        raise Invalid.field("after", "Must be the id of a message in this chat.")
    return seq
