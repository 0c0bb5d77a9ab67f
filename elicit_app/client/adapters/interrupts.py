"""The LangGraph interrupts that ask about tool calls: what each asks, and the answer that it takes."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from elicit_app.client.adapters.pauses import Call, Verdict
from elicit_app.client.records import NotAccepted
from elicit_app.protocol import JSONObject

if TYPE_CHECKING:
    from langgraph.types import Interrupt

OWN_TYPE = "elicit_call"
_STOCK_DESCRIPTION = "Tool execution requires approval"


class Request(NamedTuple):
    # Made from the checkpoint, the task and the number of answers that the task has had. So it is saved with
    # the thread, and a later step, a new run on the thread and a replay each have another.
    id: str
    calls: list[Call]
    answer: Callable[[list[Verdict]], Any]


def request_in(interrupt: "Interrupt[Any]", state: Any) -> Request | None:
    """`None` unless it is understood in full. To a node of another kind, any answer might mean yes."""
    match interrupt.value:
        case {"type": kind, "call": str(text)} if kind == OWN_TYPE:
            call = Call(identity=[interrupt.id], comment_on_approval=True, **json.loads(text))
            return Request(interrupt.id, [call], lambda verdicts: json.dumps(verdicts[0].card.raw))
        case {"type": "tool_approval", "name": str(), "args": _} if isinstance(
            interrupt.response_schema, dict
        ):
            return _per_call(interrupt.id, interrupt.value, interrupt.response_schema)
        case {"action_requests": [_, *_] as actions, "review_configs": [*reviews]}:
            return _batched(interrupt.id, list(actions), reviews, state)
    return None


def _per_call(id: str, action: JSONObject, answers: JSONObject) -> Request | None:
    """`answers` is the JSON Schema of the decisions that are allowed."""
    definitions = answers.get("$defs", {})

    def followed(schema: JSONObject) -> JSONObject:
        return definitions.get(schema.get("$ref", "").rpartition("/")[2], schema)

    def part(schema: JSONObject, name: str) -> JSONObject:
        return followed(followed(schema).get("properties", {}).get(name, {}))

    allowed = {part(one, "type").get("const"): one for one in answers.get("oneOf", [answers])}
    if "approve" not in allowed:
        return None
    schema = part(part(allowed.get("edit", {}), "edited_action"), "args")
    if '"$ref"' in json.dumps(schema):
        schema = {"$defs": definitions, **schema}
    call = _call([id], action, editable="edit" in allowed, schema=schema)
    return Request(id, [call], lambda verdicts: _decision(call, verdicts[0], list(allowed)))


def _batched(id: str, actions: list[Any], reviews: list[Any], state: Any) -> Request | None:
    allowed = {}
    for review in reviews:
        match review:
            case {"action_name": str(name), "allowed_decisions": [*decisions]} if "approve" in decisions:
                allowed[name] = decisions
    if not all(isinstance(one, dict) and "args" in one and one.get("name") in allowed for one in actions):
        return None
    takes_edits = _have_own_ids(actions, state)
    calls = [
        _call([id, position], action, editable=takes_edits and "edit" in allowed[action["name"]])
        for position, action in enumerate(actions)
    ]

    def answer(verdicts: list[Verdict]) -> JSONObject:
        pairs = zip(calls, verdicts, strict=True)
        return {"decisions": [_decision(call, verdict, allowed[call.name]) for call, verdict in pairs]}

    return Request(id, calls, answer)


def _have_own_ids(actions: list[JSONObject], state: Any) -> bool:
    """LangChain files a batch's edits by call id, which the interrupt leaves out.

    With no id the original would run instead, and with a shared id the edit would run twice.
    """
    messages = state.get("messages", ()) if isinstance(state, dict) else ()
    made: list[Any] = next((one.tool_calls for one in reversed(messages) if hasattr(one, "tool_calls")), [])
    ids = {call["id"] for call in made if call["id"]}
    known = [(call["name"], call["args"]) for call in made]
    return len(ids) == len(made) and all((one["name"], one["args"]) in known for one in actions)


def _call(
    identity: list[Any], action: JSONObject, *, editable: bool, schema: JSONObject | None = None
) -> Call:
    name, arguments = action["name"], action["args"]
    # LangChain's own description only repeats the call.
    message = action.get("description", "").removesuffix(f"\n\nTool: {name}\nArgs: {arguments}")
    return Call(
        identity=identity,
        name=name,
        arguments=arguments,
        editable=editable,
        schema=schema,
        message=None if message == _STOCK_DESCRIPTION else message,
    )


def _decision(call: Call, verdict: Verdict, allowed: list[Any]) -> JSONObject:
    if verdict.kind == "approved":
        return {"type": "approve"}
    if verdict.kind == "edited":
        return {"type": "edit", "edited_action": {"name": call.name, "args": verdict.card.arguments}}
    # `respond` also skips the tool, and gives the model these words as its result.
    for kind in ("reject", "respond"):
        if kind in allowed:
            return {"type": kind, "message": verdict.refusal}
    raise NotAccepted(verdict.card)
