"""Messages, and the steps under them that Unique calls message logs."""

from functools import partial

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from elicit_app.core import messages, policy, queries, steps
from elicit_app.models import Message
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Forbidden, NotFound, Unauthenticated
from elicit_app.unique import inputs, records
from elicit_app.unique.wire import UniqueView, parse

# The CLI reads one page, and reads it before every question.
_NEWEST = 500
# What the CLI writes on its placeholder when it stops waiting, even if the question is still pending.
_CLEAN_UP_TEXTS = ("Clarifying question answered.", "Clarifying question closed.")


def listed(chat_id: str) -> QuerySet[Message]:
    return queries.messages(chat_id).filter(deleted_at=None)


class MessagesView(UniqueView):
    # The CLI would swallow a quiet error here, and blame a missing assistant id.
    loud = (Unauthenticated, Forbidden, NotFound)

    def get(self, request: Request) -> Response:
        chat = queries.chat(self.caller, parse(inputs.InChat, request.query_params)["chatId"])
        rows = list(listed(chat.id).reverse()[:_NEWEST])[::-1]
        found = list(map(records.message, rows))
        if self.caller.agent_id and not any(row.agent_id for row in rows):
            found.insert(0, records.opening(chat, self.caller.name))
        return Response({"object": "list", "data": found, "has_more": False})

    def post(self, request: Request) -> Response:
        policy.require_agent(self.caller)
        body = parse(inputs.NewMessage, request.data)
        origin = records.extras(request.data, records.MESSAGE_EXTRAS)
        # Only its own time of completion tells a repeated POST from the same words said again.
        key = jsontext.dumps(request.data) if "completedAt" in origin else None
        message, _ = messages.post(
            body["chatId"], body.get("text", ""), by=self.caller, key=key, origin=origin
        )
        return Response(records.message(message), status=201)


class _CleanUpView(UniqueView):
    # Whoever waits or responds also cleans up, and a loud refusal there would lose them the answer.
    loud = (Unauthenticated,)


class MessageView(_CleanUpView):
    def get(self, request: Request, id: str) -> Response:
        message = queries.message(self.caller, id)
        if message.deleted_at:
            raise NotFound("This message was deleted.")
        return Response(records.message(message))

    def patch(self, request: Request, id: str) -> Response:
        text = parse(inputs.MessageChange, request.data).get("text")
        extras = records.extras(request.data, records.MESSAGE_EXTRAS)
        message = queries.message(self.caller, id)
        messages.amend(message, partial(_amendment, text, extras), by=self.caller)
        return Response(records.message(message))

    def delete(self, request: Request, id: str) -> Response:
        message = queries.message(self.caller, id)
        messages.delete(message, by=self.caller)
        return Response(records.message(message))


def _amendment(text: str | None, extras: JSONObject, message: Message) -> messages.Amendment:
    origin = (message.origin or {}) | extras
    if text in _CLEAN_UP_TEXTS and not (message.text or message.attachments):
        # The CLI gets its words back, and nobody else sees them.
        return messages.Amendment(origin | {"text": text}, is_released=True)
    if text is not None:
        origin.pop("text", None)
    return messages.Amendment(origin, text)


class MessageEventView(MessageView):
    http_method_names = ["post"]
    post = MessageView.patch


class StepsView(_CleanUpView):
    def post(self, request: Request) -> Response:
        body = parse(inputs.NewStep, request.data)
        message = queries.message(self.caller, body.pop("messageId"))
        origin = records.extras(request.data, records.STEP_EXTRAS)
        step = steps.add(message, by=self.caller, origin=origin, **body)
        return Response(records.step(step), status=201)


class StepView(_CleanUpView):
    def patch(self, request: Request, id: str) -> Response:
        changes = parse(inputs.StepChange, request.data)
        step = queries.step(self.caller, id)
        origin = records.extras(request.data, records.STEP_EXTRAS)
        steps.change(step, by=self.caller, origin=origin, **changes)
        return Response(records.step(step))
