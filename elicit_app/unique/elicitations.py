from functools import partial
from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response

from elicit_app.core import answering, chats, policy, presence, queries, repeats
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.models import Elicitation, Member, Message
from elicit_app.protocol import Action, JSONObject, Status, jsontext
from elicit_app.protocol.errors import Forbidden, Invalid, Problem
from elicit_app.schema.compile import compile_form
from elicit_app.unique import inputs, records, spelling
from elicit_app.unique.wire import UniqueView, parse

_THEIR_NAMES = {"tool_name": "toolName", "expires_in": "expiresInSeconds"}
# The CLI sets this in `metadata` when it made the placeholder for this question alone.
_OWN_PLACEHOLDER = "_uniqueSdkPlaceholderMessageId"
# The keys of `metadata` that the CLI adds by itself, and that differ from run to run.
_CLI_KEYS = ("_uniqueSdk", "messageLogId")


class _RecordView(UniqueView):
    def record(self, row: Elicitation) -> JSONObject:
        user = self.named_person if self.caller.agent_id else self.caller.name
        return records.elicitation(row, user, self.request.META.get("HTTP_X_COMPANY_ID", ""))


class ElicitationsView(_RecordView):
    def post(self, request: Request) -> Response:
        policy.require_agent(self.caller)
        body = parse(inputs.NewElicitation, request.data)
        question = _question(body)
        anchor = Message.objects.filter(
            pk=body.get("messageId", ""), agent=self.caller.agent_id, deleted_at=None
        ).first()
        chat_id = body.get("chatId") or (anchor and anchor.chat_id)
        chat_id = chat_id or chats.default_chat(by=self.caller, person=self.named_person).id
        # A message that already says something keeps its place, and the card follows it.
        placeholder = anchor if anchor and not anchor.text else None
        return Response(self.record(_ask_once(chat_id, question, placeholder, self.caller)), status=201)


class PendingView(_RecordView):
    def get(self, request: Request) -> Response:
        rows = queries.elicitations(self.caller, status=Status.PENDING)
        if self.caller.agent_id and self.named_person:
            theirs = Member.objects.filter(
                user__username=self.named_person, chat__in=queries.chat_ids(self.caller)
            )
            if not theirs.exists():
                # A mistyped name must not read as "nothing is pending".
                chats.granted_people(self.caller, [self.named_person])
            rows = rows.filter(chat__in=theirs.values("chat"))
        return Response({"elicitations": [self.record(row) for row in rows.order_by("id")]})


class ElicitationView(_RecordView):
    def get(self, request: Request, id: str) -> Response:
        elicitation = queries.elicitation(self.caller, id)
        presence.note_read(elicitation, self.caller)
        return Response(self.record(elicitation))


class RespondView(UniqueView):
    def post(self, request: Request) -> Response:
        if not self.caller.user_id:
            raise Forbidden("An agent key cannot answer. To respond, set UNIQUE_API_KEY to a personal key.")
        body = parse(inputs.Response, request.data)
        elicitation = queries.elicitation(self.caller, body["elicitationId"])
        action = Action(body["action"].lower().replace("reject", "decline"))
        content = body.get("content")
        if action is Action.ACCEPT:
            content = spelling.restore_content(compile_form(elicitation.schema or {}), content)
            answering.respond(elicitation, action, by=self.caller, content=content)
        else:
            # Only an answer has content here, so what came with a refusal is kept as its comment.
            comment = jsontext.dumps(content) if content else ""
            answering.respond(elicitation, action, by=self.caller, comment=comment)
        return Response({"success": True, "message": f"The question is {elicitation.status}."})


def _question(body: JSONObject) -> Question:
    is_url = body["mode"] == "URL"
    question = Question(
        body["message"],
        schema=None if is_url else spelling.restore_schema(body.get("schema")),
        url=body.get("url", "") if is_url else "",
        tool_name=body.get("toolName", ""),
        expires_in=body.get("expiresInSeconds"),
        metadata=body.get("metadata", {}),
        dialect=records.DIALECT,
        origin=records.extras(body, ("messageId", "externalElicitationId")),
    )
    problems = [Problem("url", "The mode URL needs a url.")] if is_url and not question.url else []
    try:
        question.check()
    except Invalid as error:
        problems += [Problem(_THEIR_NAMES.get(field, field), text) for field, text in error.problems]
    if problems:
        raise Invalid(problems)
    return question


def _ask_once(chat_id: str, question: Question, placeholder: Message | None, by: Caller) -> Elicitation:
    """The SDK repeats a POST with no key, and a second run of the CLI has only the external id in common."""
    has_external_id = bool(question.origin.get("externalElicitationId"))
    return repeats.ask_once(
        chat_id,
        question,
        by=by,
        is_twin=partial(_is_same_external, question) if has_external_id else None,
        placeholder=placeholder,
        is_disposable=placeholder is not None and placeholder.id == question.metadata.get(_OWN_PLACEHOLDER),
    )


def _is_same_external(question: Question, row: Elicitation) -> bool:
    def identity(asked: Question | Elicitation) -> list[Any]:
        return [asked.origin.get("externalElicitationId"), asked.schema, _callers_own(asked.metadata)]

    return jsontext.same(identity(question), identity(row))


def _callers_own(metadata: JSONObject) -> JSONObject:
    return {name: value for name, value in metadata.items() if not name.startswith(_CLI_KEYS)}
