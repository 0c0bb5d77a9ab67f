"""The OpenAI Agents SDK: decides a run's `interruptions`. The SDK cannot apply an edit."""

from typing import Any, Unpack

from elicit_app.client.adapters.frameworks import needing
from elicit_app.client.adapters.pauses import Call, Options, Pause, Verdict
from elicit_app.client.connection import given, new_key
from elicit_app.protocol import JSONObject

with needing("openai-agents"):
    from agents import RunResult, RunResultStreaming, RunState, ToolApprovalItem

__all__ = ["paused_state", "resolve", "resolve_sync"]

Result = RunResult | RunResultStreaming

# A saved state has no id: a trace is optional, and providers repeat or omit the ids of responses and calls.
# So ours ride in its record of the tools that each agent has used, which is saved and never sent to a model.
# When a run goes on, the SDK keeps what is listed under an agent's name, and drops any other entry.
_PAUSE = "elicit:pause"
_RUN = "elicit:run:"
_BOOKKEEPING = ("type", "id", "call_id", "status", "name", "namespace", "caller", "created_by")


def paused_state(result: Result) -> RunState[Any]:
    """`result.to_state()`, marked so that `resolve` finds the same cards after it is saved and loaded."""
    state = result.to_state()
    used = state.get_tool_use_tracker_snapshot()
    # Kept on the result, so that all of its states are the same pause.
    pause = vars(result).setdefault(_PAUSE, new_key())
    if not _run_in(used):
        used.setdefault(next(iter(used), result.last_agent.name), []).append(_RUN + pause)
    state.set_tool_use_tracker_snapshot({**used, _PAUSE: [pause]})
    return state


async def resolve(paused: Result | RunState[Any], **options: Unpack[Options]) -> RunState[Any]:
    """Ask about each interruption and wait. Gives the state to run next."""
    state, pause = _pause_of(paused, options)
    return _decided(state, await pause.decide_async())


def resolve_sync(paused: Result | RunState[Any], **options: Unpack[Options]) -> RunState[Any]:
    """`resolve`, blocking."""
    state, pause = _pause_of(paused, options)
    return _decided(state, pause.decide())


def _pause_of(paused: Result | RunState[Any], options: Options) -> tuple[RunState[Any], Pause]:
    may_be_saved = isinstance(paused, RunState) or _PAUSE in vars(paused)
    state = paused if isinstance(paused, RunState) else paused_state(paused)
    used = state.get_tool_use_tracker_snapshot()
    if _PAUSE not in used:
        raise ValueError(
            "This state could not find its cards again. Pass the run's result, or take the state from "
            "paused_state(result) instead of result.to_state()."
        )
    calls = []
    for position, item in enumerate(state.get_interruptions()):
        # Raises if the SDK cannot tell this call from another, which is better known before anyone is asked.
        state.get_blocked_tool_approval_call_id(item)
        name, arguments = _shown(item)
        identity = (used[_PAUSE], position, item.call_id)
        calls.append(Call(identity=identity, name=name, arguments=arguments, editable=False))
    return state, Pause(calls, options, run=_run_in(used), resumable=may_be_saved)


def _decided(state: RunState[Any], verdicts: list[Verdict]) -> RunState[Any]:
    for item, verdict in zip(state.get_interruptions(), verdicts, strict=True):
        if verdict.kind == "approved":
            state.approve(item)
        else:
            state.reject(item, rejection_message=verdict.refusal)
    return state


def _run_in(used: dict[str, list[str]]) -> str | None:
    marks = (name for names in used.values() for name in names if name.startswith(_RUN))
    return next((mark.removeprefix(_RUN) for mark in marks), None)


def _shown(item: ToolApprovalItem) -> tuple[str, JSONObject | str]:
    raw = item.raw_item if isinstance(item.raw_item, dict) else item.raw_item.model_dump(exclude_unset=True)
    name = item.qualified_name or raw["type"]
    if raw["type"] == "hosted_tool_call":
        raw = {**raw, **raw.get("provider_data", {})}
    if raw["type"] == "mcp_approval_request":
        # With its server, so that a rule for one server's tool does not cover another's.
        return f"mcp__{raw['server_label']}__{raw['name']}", raw["arguments"]
    if raw["type"] == "function_call":
        return name, raw["arguments"]
    # A shell, patch or custom tool. Risks and rules look for `commands` and `path` at the top level.
    fields = given(**{key: value for key, value in raw.items() if key not in _BOOKKEEPING})
    for key in ("action", "operation"):
        if isinstance(fields.get(key), dict) and fields.keys().isdisjoint(fields[key]):
            fields = given(**fields.pop(key)) | fields
    return name, fields
