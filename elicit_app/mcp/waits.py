"""A wait that ends before an MCP client's own timeout does."""

import asyncio
from dataclasses import replace

from elicit_app.dialects.parameters import Parameters
from elicit_app.mcp import outcomes
from elicit_app.mcp.tool import Call
from elicit_app.protocol import JSONObject, Status
from elicit_app.protocol.errors import Invalid
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.runtime import pool
from elicit_app.runtime.hub import hub
from elicit_app.runtime.waiting import Wait

# Some clients give up on a tool call after 30 seconds, progress or not.
MAX_SECONDS = 25
_PROGRESS_SECONDS = 5


def seconds(given: Parameters) -> float:
    wanted = given.number("max_wait")
    if wanted is not None and wanted < 0:
        given.report("max_wait", f"Give seconds, from 0 to {MAX_SECONDS}.")
    return MAX_SECONDS if wanted is None else min(wanted, MAX_SECONDS)


async def outcome(call: Call, id: str, timeout: float, after: str = "") -> JSONObject:
    """The question once it closes, its person asks back, it becomes stranded, or the time is up."""
    wait = Wait(call.visitor.credentials, id, timeout, wake_on_message=True, after=after)
    since = hub.mark
    caller, elicitation = await pool.run(wait.read, call.visitor.caller)
    is_pending = elicitation.status == Status.PENDING
    if is_pending and after and all(message.id != after for message in elicitation.thread):
        raise Invalid.field(
            "after", "Must be the id of a message in this question's thread. Or leave it out."
        )
    reporting = asyncio.create_task(_report(call, elicitation, timeout))
    wait = replace(wait, known_stranded_at=elicitation.stranded_at)
    try:
        elicitation = await wait.resume(caller, elicitation, since)
    finally:
        reporting.cancel()
    return outcomes.question(elicitation, has_news=wait.has_message(elicitation), after=after)


async def _report(call: Call, elicitation: ElicitationRecord, timeout: float) -> None:
    waited = 0
    while waited < timeout:
        await call.report_progress(waited, timeout, f"Waiting for an answer at {elicitation.link}")
        await asyncio.sleep(_PROGRESS_SECONDS)
        waited += _PROGRESS_SECONDS
