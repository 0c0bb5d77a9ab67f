"""The fields that Elicit reads from each Unique request."""

from rest_framework import serializers

from elicit_app.http.rest import Flag, Input, Seconds, Text, Word
from elicit_app.models import Step

_MAX_INT = 2**31 - 1


class NewElicitation(Input):
    mode = Word(["FORM", "URL"], default="FORM")
    message = Text()
    toolName = Text(required=False)
    schema = serializers.JSONField(required=False)
    url = Text(required=False)
    chatId = Text(required=False)
    messageId = Text(required=False)
    expiresInSeconds = Seconds(required=False)
    externalElicitationId = Text(required=False)
    metadata = serializers.DictField(required=False)


class Response(Input):
    elicitationId = Text()
    action = Word(["ACCEPT", "DECLINE", "CANCEL", "REJECT"])
    content = serializers.JSONField(required=False)


class InChat(Input):
    chatId = Text()


class MessageChange(Input):
    text = Text(required=False)


class NewMessage(InChat, MessageChange):
    role = Word(["ASSISTANT"], required=False)


class UserTurn(Input):
    text = Text()
    chatId = Text(required=False)
    assistantId = Text(required=False)
    autoApproveElicitation = Flag(required=False)


class StepChange(Input):
    text = Text(required=False)
    status = Word(Step.Status.values, required=False)
    order = serializers.IntegerField(required=False, min_value=-_MAX_INT, max_value=_MAX_INT)


class NewStep(StepChange):
    messageId = Text()
    status = Word(Step.Status.values)


class NewChat(Input):
    title = Text(required=False, max_length=200)
    assistantId = Text(required=False)


class Title(Input):
    title = Text(max_length=200)


class Window(Input):
    skip = serializers.IntegerField(min_value=0, max_value=_MAX_INT, default=0)
    take = serializers.IntegerField(min_value=1, max_value=100, default=10)
