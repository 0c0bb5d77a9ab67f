"""What each request may carry."""

from typing import Any

from rest_framework import serializers

from elicit_app.http.rest import Flag, Input, Seconds, Text, Word
from elicit_app.models import Template
from elicit_app.protocol import MAX_WAIT_SECONDS, PRIORITIES, Action, Status

_TEXT_FORMATS = ["markdown", "plain"]
_MOST_AT_ONCE = 200


class Nothing(Input):
    pass


class JSONMapping(serializers.DictField):
    """Kept exactly as it was sent."""

    def run_child_validation(self, data: Any) -> Any:
        return data


class Attachments(serializers.ListField):
    child = Text()

    def __init__(self) -> None:
        super().__init__(required=False, help_text="The ids of files that were uploaded to this chat.")


class ToolCall(Input):
    name = Text(max_length=200)
    arguments = JSONMapping()
    schema = JSONMapping(required=False, help_text="The tool's JSON Schema, which an edit must fit.")
    cwd = Text(required=False, max_length=4096, help_text="The folder that it would run in.")
    shell = Text(required=False, help_text="The name of the argument that holds a shell command.")
    editable = Flag(required=False, help_text="False if you can run it only as asked. Default: true.")
    comment_on_approval = Flag(
        required=False, help_text="False if your model hears only a refusal's comment. Default: true."
    )


class Session(Input):
    id = Text(max_length=200)
    label = Text(required=False, max_length=200)  # type: ignore[assignment]
    subagent = Text(required=False, max_length=200)


class NewStep(Input):
    after = Seconds(help_text="Seconds after the question is asked.")
    to = serializers.ListField(child=Text(), help_text="User names and `@group`s.")


class NewElicitation(Input):
    chat_id = Text()
    message = Text(required=False, help_text="The question. Required, but with a `template` or a `call`.")
    schema = serializers.JSONField(
        required=False, help_text="A JSON Schema. Default: one text field, `answer`."
    )
    url = Text(required=False, help_text="Makes it URL mode: the person is asked to visit this link.")
    call = ToolCall(required=False, help_text="A tool call to approve, in place of `schema`.")
    attachments = Attachments()
    session = Session(required=False, help_text="The run of the agent that asks.")
    template = Text(required=False, help_text="The name of a stored form, in place of `schema`.")
    slots = serializers.DictField(required=False, help_text="Text for each of the template's slots.")
    text_format = Word(_TEXT_FORMATS, required=False)
    tool_name = Text(required=False)
    expires_in = Seconds(required=False, help_text="Seconds until it expires. Default: never.")
    danger = Flag(required=False, help_text="Draws it in red, and takes two steps to confirm.")
    metadata = serializers.DictField(required=False, help_text="Yours; returned as it was sent.")
    callback_url = Text(required=False, help_text="Receives a signed POST when the question closes.")
    assignees = serializers.ListField(
        child=Text(), required=False, help_text="User names and `@group`s; only they may answer."
    )
    quorum = serializers.IntegerField(min_value=1, required=False, help_text="How many people must confirm.")
    priority = Word(PRIORITIES, required=False, help_text="An urgent one leads the inbox, with no delay.")
    escalate = NewStep(many=True, required=False, help_text="Each tells more people, while it is unanswered.")
    replaces = Text(required=False, help_text="A pending question of yours, which this one cancels.")


class Response(Input):
    action = Word([action.value for action in Action])
    content = serializers.JSONField(required=False, help_text="The answer, with `accept`.")
    arguments = JSONMapping(required=False, help_text="With `accept`: all of a call's arguments, as edited.")
    comment = Text(required=False)
    launch = Word(["direct", "compact"], required=False, help_text="For an option that starts a new session.")
    revision = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="The `revision` that the person read. Accepting another is a 409.",
    )


class Decisions(Input):
    ids = serializers.ListField(child=Text(), min_length=1, max_length=_MOST_AT_ONCE)
    action = Word([action.value for action in Action])
    comment = Text(required=False, max_length=10_000)


class NewRule(Input):
    agent = Text(help_text="The agent's name.")
    tool = Text(max_length=200)
    expires_in = Seconds(help_text="Seconds until it ends: at most 30 days.")
    action = Word([Action.ACCEPT.value, Action.DECLINE.value], default=Action.ACCEPT.value)
    # A blank here would widen the rule in silence.
    command = Text(required=False, allow_blank=False, help_text="The first words of a shell command.")
    exact = Flag(required=False, help_text="The command must have these words and no more.")
    under = Text(required=False, allow_blank=False, help_text="A folder that holds the call's path.")
    host = Text(required=False, allow_blank=False, help_text="The host of the call's `url`.")
    session = Text(required=False, allow_blank=False, max_length=200, help_text="Only this session's calls.")
    reason = Text(required=False, help_text="With `decline`: what the agent is told.")


class Settlement(Input):
    ids = serializers.ListField(
        child=Text(), required=False, max_length=_MOST_AT_ONCE, help_text="Only these. Default: all."
    )


class Withdrawal(Input):
    reason = Text(required=False)


class HandoffReport(Input):
    status = Word(["started", "failed"])
    error = Text(required=False)


class NewReassignment(Input):
    to = Text(help_text="The user name of another person in the chat.")
    comment = Text(required=False, help_text="Shown on the card.")


class Snooze(Input):
    until = serializers.DateTimeField(required=False, help_text="Leave out to bring the question back.")


class NewAgent(Input):
    name = Text(help_text="One that no other agent or person has, in any letter case.")


class NewChat(Input):
    title = Text(required=False, max_length=200)
    people = serializers.ListField(child=Text(), required=False, max_length=200, help_text="User names.")
    agents = serializers.ListField(
        child=Text(), required=False, max_length=200, help_text="For a personal key."
    )


class NewMessage(Input):
    text = Text(required=False, help_text="Required, but with `attachments`.")
    attachments = Attachments()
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
    wake_on_stranded = serializers.BooleanField(
        default=False, help_text="Return at once if it is stranded. Any wait returns when it becomes so."
    )


class TargetChat(Input):
    chat_id = Text(required=False, help_text="Default: the agent's chat with the one person it was granted.")
