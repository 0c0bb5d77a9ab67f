"""Pydantic AI: a capability that decides the calls that require approval."""

from dataclasses import replace
from typing import Any, Unpack

from elicit_app.client.adapters.frameworks import needing
from elicit_app.client.adapters.pauses import Call, Options, Pause, Verdict, check_names
from elicit_app.client.connection import new_key
from elicit_app.client.records import Elicitation
from elicit_app.protocol import JSONObject, jsontext

with needing("pydantic-ai-slim"):
    from pydantic_ai import (
        DeferredToolRequests,
        DeferredToolResults,
        ModelResponse,
        RunContext,
        ToolApproved,
        ToolCallPart,
        ToolDenied,
    )
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models import ModelRequestContext

__all__ = ["Approvals"]

# In a response's metadata, which is saved with the history and never sent to a model.
_PAUSE = "elicit_pause"
# In the metadata of a call through a gate tool, whose arguments cannot be replaced.
_GATED = "pydantic_ai.gate_tool"
_INTERRUPTED = "This call was approved, but the run was interrupted. It may or may not have run."


class Approvals(AbstractCapability[Any]):
    """Asks about each call that requires approval, and waits. Calls that run elsewhere are left to you.

    With `pause`, a run first ends with `DeferredToolRequests`, so that you can save its messages.
    The run that continues from them does the asking.
    """

    def __init__(self, *, pause: bool = False, **options: Unpack[Options]) -> None:
        check_names(options)
        self._pauses = pause
        self._options = options

    @classmethod
    def get_serialization_name(cls) -> None:
        """It may hold a client, so it has no place in an agent's spec."""

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        """Marks the response, since a cached or scripted model repeats even its timestamp and run id."""
        if not response.tool_calls:
            return response
        return replace(response, run_id=ctx.run_id, metadata={**(response.metadata or {}), _PAUSE: new_key()})

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults | None:
        if not requests.approvals:
            return None
        response = _response_with(requests.approvals, ctx)
        is_resumed = response is not None and response.run_id != ctx.run_id
        if self._pauses and response and not is_resumed:
            return None
        mark = _mark_of(response)
        calls = [_call(part, mark, requests, ctx) for part in requests.approvals]
        run = (response and response.conversation_id) or ctx.conversation_id
        verdicts = await Pause(calls, self._options, run=run, resumable=is_resumed).decide_async()
        approvals, answered_by = {}, {}
        for part, call, verdict in zip(requests.approvals, calls, verdicts, strict=True):
            approvals[part.tool_call_id] = _result(part, call, verdict)
            if isinstance(verdict.outcome, Elicitation) and verdict.outcome.responded_by:
                answered_by[part.tool_call_id] = verdict.outcome.responded_by
            if isinstance(approvals[part.tool_call_id], ToolApproved) and (note := _note(part, verdict.card)):
                ctx.enqueue(note)
        return requests.build_results(approvals=approvals, answered_by=answered_by)


def _response_with(parts: list[ToolCallPart], ctx: RunContext[Any]) -> ModelResponse | None:
    """`None` for calls that a tool made itself, which are in no history and cannot be resumed."""
    last = next((one for one in reversed(ctx.messages) if isinstance(one, ModelResponse)), None)
    made = {call.tool_call_id for call in last.tool_calls} if last else set()
    return last if all(part.tool_call_id in made for part in parts) else None


def _mark_of(response: ModelResponse | None) -> str:
    if response is None:
        return new_key()
    # A history has no mark if it was made without this capability.
    return (response.metadata or {}).get(_PAUSE) or f"{response.run_id} {response.timestamp.timestamp()}"


def _call(part: ToolCallPart, mark: str, requests: DeferredToolRequests, ctx: RunContext[Any]) -> Call:
    definition = ctx.tool_manager and ctx.tool_manager.get_tool_def(part.tool_name)
    schema = definition.parameters_json_schema if definition else {}
    fields, sent = schema.get("properties", {}), part.args_as_dict()
    defaults = _defaults(requests.validated_args.get(part.tool_call_id, {}), fields)
    return Call(
        identity=(mark, part.tool_call_id),
        name=part.tool_name,
        # Not the validated ones. Those mask secrets and drop excluded fields, may differ each time that they
        # are made, and would be converted a second time if they came back edited.
        arguments=sent | {name: value for name, value in defaults.items() if name not in sent},
        editable=_GATED not in requests.metadata.get(part.tool_call_id, {}),
        schema=schema,
        comment_on_approval=True,
    )


def _defaults(validated: JSONObject, fields: JSONObject) -> JSONObject:
    """Less any from a factory, which the schema does not give, and which is made anew when the tool runs."""
    # The schema of a tool whose only parameter is a model is that model's own.
    match list(validated.items()):
        case [(name, dict(inner))] if name not in fields:
            validated = inner
    declared = {name for name, field in fields.items() if isinstance(field, dict) and "default" in field}
    return {name: value for name, value in validated.items() if name in declared}


def _result(part: ToolCallPart, call: Call, verdict: Verdict) -> ToolApproved | ToolDenied:
    if verdict.kind == "refused":
        return ToolDenied(verdict.refusal)
    if verdict.is_repeat:
        # One run asks, runs the tools and calls the model, so its user cannot save anything in between.
        return ToolDenied(_INTERRUPTED)
    if verdict.kind == "approved":
        return ToolApproved()
    # A default that the person left alone is the tool's to fill in, since JSON may not rebuild it.
    arguments = dict(verdict.card.value)
    for name in call.arguments.keys() - part.args_as_dict().keys():
        if name in arguments and jsontext.same(arguments[name], call.arguments[name]):
            del arguments[name]
    return ToolApproved(override_args=arguments)


def _note(part: ToolCallPart, card: Elicitation) -> str:
    """The history keeps the model's own call, and has no place for the comment on an approval."""
    if not (card.edited or card.comment):
        return ""
    note = f"Your call {part.tool_call_id} to {part.tool_name} was approved"
    if card.edited:
        note += f" only as edited. Instead of your arguments, it was given {jsontext.dumps(card.arguments)}"
    return f"{note}. Comment: {card.comment}" if card.comment else f"{note}."
