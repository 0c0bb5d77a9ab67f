from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.views import APIView

from elicit_app.api import inputs, outputs
from elicit_app.api.endpoint import endpoint, page, parked, reply
from elicit_app.core import answering, asking, payloads, policy, presence, queries, reassigning, templates
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.http import rest
from elicit_app.protocol import Action, JSONObject
from elicit_app.protocol.errors import ElicitError, Invalid, Problem
from elicit_app.runtime.waiting import Wait


def created(asked: asking.Asked) -> HttpResponse:
    body = {**asked.record.to_json(), "warnings": asked.warnings}
    return reply(body, status=201 if asked.is_new else 200)


class ElicitationsView(APIView):
    @endpoint("list_elicitations", outputs.ElicitationPage, query=inputs.ElicitationPage)
    def get(
        self, request: Request, caller: Caller, limit: int, after: str = "", **filters: str
    ) -> HttpResponse:
        """The questions in your chats, newest first."""
        rows = queries.elicitations(caller, **filters).order_by("-id")
        rows = rows.filter(id__lt=after) if after else rows
        return page(request, rows, limit, lambda found: list(map(payloads.elicitation, found)))

    @endpoint("create_elicitation", outputs.CreatedElicitation, body=inputs.NewElicitation, creates=True)
    def post(self, request: Request, caller: Caller) -> HttpResponse:
        """Ask a question. Needs an agent key."""
        policy.require_agent(caller)
        body, problems = rest.read(inputs.NewElicitation, request.data)
        chat_id = body.pop("chat_id", "")
        # A call that could not be read says nothing of whether a message is needed.
        if any(problem.field.partition(".")[0] == "call" for problem in problems):
            body.setdefault("message", "A call")
        try:
            question = _question(body)
            if not problems:
                return created(asking.ask(chat_id, question, by=caller, key=rest.idempotency_key(request)))
            question.check()
        except Invalid as error:
            named = {problem.field for problem in problems}
            problems += [problem for problem in error.problems if problem.field not in named]
        raise Invalid(problems)


def _question(body: JSONObject) -> Question:
    if "template" not in body:
        if "slots" in body:
            raise Invalid.field("slots", "Slots need a template.")
        return Question(body.pop("message", ""), **body)
    if clashing := [
        Problem(name, "The template gives the form.") for name in ("schema", "url", "call") if name in body
    ]:
        raise Invalid(clashing)
    template = templates.find(body.pop("template"))
    question = templates.cast(template, body.pop("slots", {}), addition=body.pop("message", ""))
    return question.amended(**body)


class ElicitationView(APIView):
    @endpoint("get_elicitation", outputs.Elicitation)
    def get(self, request: Request, caller: Caller, id: str) -> HttpResponse:
        elicitation = queries.elicitation(caller, id)
        presence.note_read(elicitation, caller)
        return reply(payloads.elicitation(elicitation).to_json())


class WaitView(APIView):
    @endpoint("wait_for_elicitation", outputs.Elicitation, query=inputs.ElicitationWait)
    def get(
        self, request: Request, caller: Caller, id: str, wake_on_stranded: bool, **options: Any
    ) -> HttpResponse:
        """Wait until it closes. A wait that runs out gives it back still PENDING, which is not an answer."""
        wait = Wait(rest.bearer(request), id, **options)
        caller, record = wait.read(caller)
        if record.stranded_at and not wake_on_stranded:
            wait = replace(wait, known_stranded_at=record.stranded_at)
        return parked(partial(wait.reply, caller, record))


class RespondView(APIView):
    @endpoint("respond_to_elicitation", outputs.Elicitation, body=inputs.Response)
    def post(self, request: Request, caller: Caller, id: str) -> HttpResponse:
        """Answer, decline or cancel. Needs a personal key."""
        elicitation = queries.elicitation(caller, id)
        policy.require_answerer(elicitation, caller)
        body = rest.parse(inputs.Response, request.data)
        record = answering.respond(elicitation, Action(body.pop("action")), by=caller, **body)
        return reply(record.to_json())


class DecisionsView(APIView):
    @endpoint("decide_elicitations", outputs.Decided, body=inputs.Decisions)
    def post(self, request: Request, caller: Caller) -> HttpResponse:
        """Decide several. It accepts none that takes two steps or has fields. Needs a personal key."""
        policy.require_person(caller)
        body = rest.parse(inputs.Decisions, request.data)
        ids = body.pop("ids")
        outcomes = answering.respond_to_all(ids, Action(body.pop("action")), by=caller, **body)
        results = [
            {"id": one, **outcome.body()} if isinstance(outcome, ElicitError) else outcome.to_json()
            for one, outcome in zip(ids, outcomes, strict=True)
        ]
        return reply({"results": results})


class CancelView(APIView):
    @endpoint("cancel_elicitation", outputs.Elicitation, body=inputs.Withdrawal)
    def post(self, request: Request, caller: Caller, id: str) -> HttpResponse:
        """Withdraw a question that you asked."""
        elicitation = queries.elicitation(caller, id)
        asking.withdraw(elicitation, by=caller, **rest.parse(inputs.Withdrawal, request.data))
        return reply(payloads.elicitation(elicitation).to_json())


class HandoffView(APIView):
    @endpoint("report_handoff", outputs.Elicitation, body=inputs.HandoffReport)
    def post(self, request: Request, caller: Caller, id: str) -> HttpResponse:
        """Say how the new session went. After `failed`, its prefill lands in the person's composer."""
        elicitation = queries.elicitation(caller, id)
        asking.report_handoff(elicitation, by=caller, **rest.parse(inputs.HandoffReport, request.data))
        return reply(payloads.elicitation(elicitation).to_json())


class ReassignView(APIView):
    @endpoint("reassign_elicitation", outputs.Elicitation, body=inputs.NewReassignment)
    def post(self, request: Request, caller: Caller, id: str) -> HttpResponse:
        """Hand a question that is assigned to you to another member. Needs a personal key."""
        elicitation = queries.elicitation(caller, id)
        policy.require_person(caller)
        reassigning.hand_over(elicitation, by=caller, **rest.parse(inputs.NewReassignment, request.data))
        return reply(payloads.elicitation(elicitation).to_json())


class SnoozeView(APIView):
    @endpoint("snooze_elicitation", outputs.Elicitation, body=inputs.Snooze)
    def post(self, request: Request, caller: Caller, id: str) -> HttpResponse:
        """Hide a question from your own inbox until a time. Needs a personal key, and answers nothing."""
        elicitation = queries.elicitation(caller, id)
        until: datetime | None = rest.parse(inputs.Snooze, request.data).get("until")
        answering.snooze(elicitation, until, by=caller)
        return reply(payloads.elicitation(elicitation).to_json())


class InboxView(APIView):
    @endpoint("list_inbox", outputs.ElicitationPage, query=inputs.Page)
    def get(self, request: Request, caller: Caller, limit: int, after: str = "") -> HttpResponse:
        """What is yours to answer and not snoozed, by priority and then by age. Needs a personal key."""
        policy.require_person(caller)
        rows = queries.inbox_after(caller, after).select_related("agent")
        return page(request, rows, limit, lambda found: list(map(payloads.elicitation, found)))
