"""What each request may carry."""

from rest_framework import serializers

from elicit_app.http.rest import Flag, Input, Seconds, Text, Word
from elicit_app.models import Template
from elicit_app.protocol import MAX_WAIT_SECONDS, Action, Status

_TEXT_FORMATS = ["markdown", "plain"]


class Nothing(Input):
    pass


class NewElicitation(Input):
    chat_id = Text()
    message = Text(required=False, help_text="The question. Required, unless `template` gives it.")
    schema = serializers.JSONField(
        required=False, help_text="A JSON Schema. Default: one text field, `answer`."
    )
    url = Text(required=False, help_text="Makes it URL mode: the person is asked to visit this link.")
    template = Text(required=False, help_text="The name of a stored form, in place of `schema`.")
    slots = serializers.DictField(required=False, help_text="Text for each of the template's slots.")
    text_format = Word(_TEXT_FORMATS, required=False)
    tool_name = Text(required=False)
    expires_in = Seconds(required=False, help_text="Seconds until it expires. Default: never.")
    danger = Flag(required=False, help_text="Draws it in red, and takes two steps to confirm.")
    metadata = serializers.DictField(required=False, help_text="Yours; returned as it was sent.")
    callback_url = Text(required=False, help_text="Receives a signed POST when the question closes.")
    assignees = serializers.ListField(
        child=Text(), required=False, help_text="User names; only they may answer."
    )
    quorum = serializers.IntegerField(min_value=1, required=False, help_text="How many people must confirm.")
    replaces = Text(required=False, help_text="A pending question of yours, which this one cancels.")


class Response(Input):
    action = Word([action.value for action in Action])
    content = serializers.JSONField(required=False, help_text="The answer, with `accept`.")
    comment = Text(required=False)
    launch = Word(["direct", "compact"], required=False, help_text="For an option that starts a new session.")
    revision = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="The `revision` that the person read. Accepting another is a 409.",
    )


class Withdrawal(Input):
    reason = Text(required=False)


class HandoffReport(Input):
    status = Word(["started", "failed"])
    error = Text(required=False)


class Snooze(Input):
    until = serializers.DateTimeField(required=False, help_text="Leave out to bring the question back.")


class NewChat(Input):
    title = Text(required=False, max_length=200)
    people = serializers.ListField(child=Text(), required=False, max_length=200, help_text="User names.")
    agents = serializers.ListField(
        child=Text(), required=False, max_length=200, help_text="For a personal key."
    )


class NewMessage(Input):
    text = Text()
    text_format = Word(_TEXT_FORMATS, required=False)
    about = Text(required=False, help_text="The id of a question in this chat, to write on its card.")


class MessageEdit(Input):
    text = Text()


class StoredTemplate(Input):
    format = Word(Template.Format.values, default="elicit")
    message = Text(required=False, default="")
    form = serializers.DictField()
    danger = Flag(default=False)
    slots = serializers.ListField(child=Text(), default=list)
    example_slots = serializers.DictField(default=dict)


class Page(Input):
    after = Text(required=False, help_text="The id of the last item that you have.")
    limit = serializers.IntegerField(min_value=1, max_value=500, default=100)


class ElicitationPage(Page):
    status = Word([status.value for status in Status], required=False)
    chat_id = Text(required=False)


class MessageWait(Input):
    timeout = Seconds(min_value=0, max_value=MAX_WAIT_SECONDS, default=30)
    after = Text(required=False, help_text="The id of the last message that you have seen.")


class ElicitationWait(MessageWait):
    wake_on_message = serializers.BooleanField(default=False, help_text="Also wake when a person asks back.")


class TargetChat(Input):
    chat_id = Text(required=False, help_text="Default: the agent's chat with the one person it was granted.")
