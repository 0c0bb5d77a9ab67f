"""Claude Code's hooks: ask, park until a person responds, reply with the decision, and hear what ran."""

import asyncio
from contextlib import suppress
from functools import partial

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.views import APIView

from elicit_app.api import inputs
from elicit_app.api.dialects import ask
from elicit_app.api.endpoint import endpoint, parked, reply
from elicit_app.core import asking, elsewhere, policy, sessions
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.dialects import claude_hooks, claude_reports
from elicit_app.http import rest
from elicit_app.models import Elicitation
from elicit_app.protocol import JSONObject, Status
from elicit_app.protocol.errors import AlreadyClosed
from elicit_app.protocol.records import ElicitationRecord, why_stranded
from elicit_app.runtime import pool
from elicit_app.runtime.waiting import Wait

# The hook's own timeout normally ends the wait. This ends it for a caller that vanished without a word.
_LONGEST_WAIT = 24 * 3600
_STOPPED = "Claude Code stopped waiting."


class _EventParser(rest.StrictJSONParser):
    decoder = claude_reports.WithoutOutput


class ClaudeCodeView(APIView):
    parser_classes = [_EventParser]

    @endpoint("claude_code_hook", OpenApiTypes.OBJECT, body=OpenApiTypes.OBJECT, query=inputs.TargetChat)
    def post(self, request: Request, caller: Caller, chat_id: str = "") -> HttpResponse:
        """Takes a hook's input and, once a person responds, gives its output. Needs an agent key.

        `{}` is no decision. If the caller hangs up, or nobody is left to answer, the question is withdrawn.
        """
        policy.require_agent(caller)
        if report := claude_reports.read(request.data):
            return reply(_take(report, caller))
        hook = claude_hooks.read(request.data, reports_runs="Elicit-Hooks" in request.headers)
        if hook is None:
            return reply({})
        elicitation, record, *_ = _ask(chat_id, hook, caller)
        wait = Wait(rest.bearer(request), elicitation.id, _LONGEST_WAIT)
        return parked(partial(_decide, hook, wait, caller, elicitation, record))


def _take(report: claude_reports.Report, by: Caller) -> JSONObject:
    """Most reports concern no question, and cost one query."""
    edited = None
    if ids := elsewhere.unreported(report.session, report.concerns, by=by):
        for run in report.runs:
            ran = elsewhere.report_run(
                ids, run.tool, run.arguments, by=by, is_before_edits=run.is_before_edits
            )
            edited = ran.arguments if ran and not ran.answered_elsewhere_at else None
        if report.is_ending:
            elsewhere.report_over(ids, by=by, reason=_STOPPED)
    # A session is not idle while a subagent of its own waits for an answer.
    is_busy = report.state == sessions.State.IDLE and elsewhere.has_pending(report.session, by=by)
    if report.state and not is_busy:
        sessions.report(report.session, report.state, by=by)
    return report.reply(edited)


def _ask(chat_id: str, hook: claude_hooks.Hook, by: Caller) -> asking.Asked:
    key = hook.call_id and f"claude-code:{hook.call_id}"
    while True:
        asked = ask(chat_id, Question(**hook.question), by, key)
        if asked.elicitation.is_pending or asked.elicitation.responded_by_id:
            return asked
        # An earlier firing for this call went unanswered, so the person is asked afresh.
        key = f"claude-code:after:{asked.elicitation.id}"


async def _decide(
    hook: claude_hooks.Hook,
    wait: Wait,
    by: Caller,
    row: Elicitation,
    elicitation: ElicitationRecord,
    since: int,
) -> JSONObject:
    try:
        elicitation = await wait.resume(by, elicitation, since)
        return hook.reply(elicitation)
    finally:
        if elicitation.status == Status.PENDING:
            await asyncio.shield(pool.run(_withdraw, row, by, why_stranded(elicitation) or _STOPPED))


def _withdraw(elicitation: Elicitation, by: Caller, reason: str) -> None:
    with suppress(AlreadyClosed):
        asking.withdraw(elicitation, by=by, reason=reason)
