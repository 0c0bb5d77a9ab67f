"""Messages, and the steps under them that Unique calls message logs."""

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from elicit_app.core import events, messages, policy, queries
from elicit_app.models import Elicitation, Message, Step
from elicit_app.protocol import jsontext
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
        queries.require_member(self.caller, body["chatId"])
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

    def own_message(self, id: str) -> Message:
        message = queries.message(self.caller, id)
        policy.require_author(message, self.caller)
        return message


class MessageView(_CleanUpView):
    def get(self, request: Request, id: str) -> Response:
        message = queries.message(self.caller, id)
        if message.deleted_at:
            raise NotFound("This message was deleted.")
        return Response(records.message(message))

    def patch(self, request: Request, id: str) -> Response:
        text = parse(inputs.MessageChange, request.data).get("text")
        with events.writing(self.own_message(id).chat_id):
            message = Message.objects.get(pk=id)
            if message.deleted_at:
                raise NotFound("This message was deleted.")
            origin = (message.origin or {}) | records.extras(request.data, records.MESSAGE_EXTRAS)
            if text in _CLEAN_UP_TEXTS and not message.text:
                self._collapse(message)
                origin["text"] = text
            elif text is not None:
                origin.pop("text", None)
                if text != message.text:
                    messages.edit(message, text, by=self.caller)
            messages.annotate(message, origin, by=self.caller)
        return Response(records.message(message))

    def delete(self, request: Request, id: str) -> Response:
        message = self.own_message(id)
        if not message.deleted_at:
            messages.delete(message, by=self.caller)
        return Response(records.message(message))

    def _collapse(self, placeholder: Message) -> None:
        """A card says for itself how things stand. Without one, the question was refused: leave nothing."""
        if not Elicitation.objects.filter(placeholder=placeholder).exists():
            messages.delete(placeholder, by=self.caller)


class MessageEventView(MessageView):
    http_method_names = ["post"]
    post = MessageView.patch


class StepsView(_CleanUpView):
    def post(self, request: Request) -> Response:
        body = parse(inputs.NewStep, request.data)
        message = self.own_message(body.pop("messageId"))
        columns = {
            "text": "",
            "order": 0,
            **body,
            "origin": records.extras(request.data, records.STEP_EXTRAS),
        }
        with events.writing(message.chat_id):
            # A repeated POST would otherwise leave a twin that runs for ever.
            step = message.steps.filter(**columns).first()
            if step is None:
                step = Step(message=message, **columns)
                messages.save_step(step, by=self.caller)
        return Response(records.step(step), status=201)


class StepView(_CleanUpView):
    def patch(self, request: Request, id: str) -> Response:
        changes = parse(inputs.StepChange, request.data)
        visible = Step.objects.filter(message__chat__in=queries.chat_ids(self.caller))
        step = visible.select_related("message").filter(pk=id).first()
        if step is None:
            raise NotFound("There is no such message log.")
        policy.require_author(step.message, self.caller)
        changes["origin"] = (step.origin or {}) | records.extras(request.data, records.STEP_EXTRAS)
        if any(getattr(step, name) != value for name, value in changes.items()):
            for name, value in changes.items():
                setattr(step, name, value)
            messages.save_step(step, by=self.caller)
        return Response(records.step(step))
