import asyncio
import json

from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    ModelMessagesTypeAdapter,
    ModelResponse,
    TextPart,
    Tool,
    ToolCallPart,
)
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from elicit_app.client.adapters.pydantic_ai import Approvals
from tests.adapters.rigs import SCHEMA, turn_after


def model(turns, seen):
    """A call is `(id, arguments)`, or `(id, arguments, tool)`."""

    def calls_after(messages):
        told = [part for message in messages if message.kind == "request" for part in message.parts][1:]
        seen.heard = [part.content for part in told]
        turn = turn_after(sum(hasattr(part, "tool_call_id") for part in told), turns)
        return [ToolCallPart(tool[0] if tool else "refund", arguments, id) for id, arguments, *tool in turn]

    async def speak(messages, info):
        return ModelResponse(calls_after(messages) or [TextPart("Done.")])

    async def stream(messages, info):
        yield {
            position: DeltaToolCall(call.tool_name, json.dumps(call.args), tool_call_id=call.tool_call_id)
            for position, call in enumerate(calls_after(messages))
        } or "Done."

    return FunctionModel(speak, stream_function=stream)


def refund_tool(seen, schema=SCHEMA):
    async def refund(**arguments):
        seen.ran.append(arguments)
        return "Refunded."

    tool = Tool.from_schema(refund, "refund", "Refund.", schema)
    tool.requires_approval = True
    return tool


async def finish(turns, seen, *, folder=None, streamed=False, schema=SCHEMA, **options):
    agent = Agent(
        model(turns, seen),
        tools=[refund_tool(seen, schema)],
        output_type=[str, DeferredToolRequests] if folder else str,
        capabilities=[Approvals(pause=bool(folder), **options)],
    )

    async def step(prompt=None, history=None):
        if not streamed:
            result = await agent.run(prompt, message_history=history)
            return result.output, result.all_messages_json()
        async with agent.run_stream(prompt, message_history=history) as result:
            return await result.get_output(), result.all_messages_json()

    saved = folder and folder / "messages.json"
    if saved and saved.exists():
        output, messages = None, saved.read_bytes()
    else:
        output, messages = await step("Go.")
    while output != "Done.":
        saved.write_bytes(messages)
        output, messages = await step(history=ModelMessagesTypeAdapter.validate_json(messages))
    if saved:
        saved.unlink()


def run(turns, seen, **options):
    asyncio.run(finish(turns, seen, **options))
