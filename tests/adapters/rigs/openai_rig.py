import asyncio
import json

from agents import Agent, FunctionTool, Runner, RunState, set_tracing_disabled
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from elicit_app.client.adapters.openai_agents import paused_state, resolve
from tests.adapters.rigs import SCHEMA, turn_after

set_tracing_disabled(True)


def model(turns, seen, tool="refund"):
    """A call is `(id, arguments)`, or an output item of any kind."""

    def speak(call):
        results = [one for one in call.input if one.get("type", "").endswith(("_output", "_response"))]
        seen.heard = [one["output"] if isinstance(one.get("output"), str) else one for one in results]
        calls = [
            function_call(tool, one[1], call_id=one[0]) if isinstance(one, tuple | list) else one
            for one in turn_after(len(results), turns)
        ]
        return calls or [assistant_message("Done.")]

    return ScriptedModel([ModelStep.respond(speak)] * 20)


def agent(turns, seen, name="Clerk"):
    async def refund(context, text):
        seen.ran.append(json.loads(text or "{}"))
        return "Refunded."

    tool = FunctionTool("refund", "Refund.", SCHEMA, refund, strict_json_schema=False, needs_approval=True)
    return Agent(name, model=model(turns, seen), tools=[tool])


async def finish(clerk, *, folder=None, streamed=False, **options):
    async def step(input):
        if not streamed:
            return await Runner.run(clerk, input)
        result = Runner.run_streamed(clerk, input)
        async for _ in result.stream_events():
            pass
        return result

    saved = folder and folder / "state.json"
    if saved and saved.exists():
        result = await step(await resolve(await RunState.from_string(clerk, saved.read_text()), **options))
    else:
        result = await step("Go.")
    while result.interruptions:
        if saved:
            saved.write_text(paused_state(result).to_string())
        result = await step(await resolve(result, **options))
    if saved:
        saved.unlink()
    assert result.final_output == "Done."


def run(turns, seen, **options):
    asyncio.run(finish(agent(turns, seen), **options))
