"""Chats, which Unique keeps under `/space`."""

from rest_framework.request import Request
from rest_framework.response import Response

from elicit_app.core import chats, messages, queries
from elicit_app.models import Chat
from elicit_app.protocol.errors import Forbidden, Invalid, NotFound
from elicit_app.unique import inputs, records
from elicit_app.unique.messages import listed
from elicit_app.unique.wire import UniqueView, parse


class _StartingView(UniqueView):
    def start(self, title: str, assistant_id: str) -> Chat:
        if self.caller.agent_id:
            people = [self.named_person] if self.named_person else []
            return chats.start(by=self.caller, title=title, people=people)[0]
        agents = [assistant_id.removeprefix(records.ASSISTANT_PREFIX)] if assistant_id else []
        return chats.start(by=self.caller, title=title, agents=agents)[0]


class ChatsView(_StartingView):
    def post(self, request: Request) -> Response:
        body = parse(inputs.NewChat, request.data)
        return Response(
            records.chat(self.start(body.get("title", ""), body.get("assistantId", ""))), status=201
        )


class ChatView(UniqueView):
    def patch(self, request: Request, chat_id: str) -> Response:
        chat = queries.chat(self.caller, chat_id)
        chats.rename(chat, parse(inputs.Title, request.data)["title"], by=self.caller)
        return Response(records.chat(chat))

    def delete(self, request: Request, chat_id: str) -> Response:
        queries.require_member(self.caller, chat_id)
        raise Forbidden("No key can delete a chat: it is the record of what was asked and approved.")


class UserTurnView(_StartingView):
    def post(self, request: Request) -> Response:
        if not self.caller.user_id:
            raise Forbidden("An agent key cannot speak as a person. Use Message.create, or a personal key.")
        body = parse(inputs.UserTurn, request.data)
        if body.get("autoApproveElicitation"):
            raise Invalid.field(
                "autoApproveElicitation", "Elicit approves nothing by itself. Leave this out."
            )
        chat_id = body.get("chatId") or self.start("", body.get("assistantId", "")).id
        return Response(records.message(messages.post(chat_id, body["text"], by=self.caller)[0]), status=201)


class HistoryView(UniqueView):
    def get(self, request: Request, chat_id: str) -> Response:
        queries.require_member(self.caller, chat_id)
        window = parse(inputs.Window, request.query_params)
        rows = listed(chat_id)[window["skip"] : window["skip"] + window["take"]]
        return Response({"messages": list(map(records.message, rows)), "totalCount": listed(chat_id).count()})


class LatestView(UniqueView):
    def get(self, request: Request, chat_id: str) -> Response:
        queries.require_member(self.caller, chat_id)
        if (latest := listed(chat_id).last()) is None:
            raise NotFound("This chat has no messages yet.")
        return Response(records.message(latest))
