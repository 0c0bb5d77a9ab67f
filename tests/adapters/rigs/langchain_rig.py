import asyncio
import sqlite3
from contextlib import closing

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from elicit_app.client.adapters.langgraph import aresolve, resolve
from tests.adapters.rigs import SCHEMA, turn_after

THREAD = {"configurable": {"thread_id": "1"}}
PROMPT = {"messages": ["Go."]}
# Without pickle, LangGraph cannot save an integer of more than 64 bits.
_ANY_INTEGER = JsonPlusSerializer(pickle_fallback=True)


def model(turns, seen, tool="refund"):
    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

        def _generate(self, messages, *arguments, **options):
            prompt = max(position for position, one in enumerate(messages) if one.type == "human")
            since = messages[prompt:]
            seen.heard = [one.content for one in since if one.type == "tool"]
            made = sum(len(one.tool_calls) for one in since if one.type == "ai")
            calls = [{"name": tool, "args": args, "id": id} for id, args in turn_after(made, turns)]
            message = AIMessage("" if calls else "Done.", tool_calls=calls)
            return ChatResult(generations=[ChatGeneration(message=message)])

    return Scripted(messages=iter(()), disable_streaming=True)


def agent(turns, seen, *, mode, checkpointer, review=True, schema=SCHEMA):
    def refund(**arguments):
        seen.ran.append(arguments)
        return "Refunded."

    tool = StructuredTool(name="refund", description="Refund.", args_schema=schema, func=refund)
    middleware = HumanInTheLoopMiddleware({"refund": review}, interrupt_mode=mode)
    return create_agent(model(turns, seen), [tool], middleware=[middleware], checkpointer=checkpointer)


def finish(graph, start=PROMPT, **options):
    if start is not None:
        graph.invoke(start, THREAD)
    while command := resolve(graph, THREAD, **options):
        graph.invoke(command, THREAD)
    return graph.get_state(THREAD)


async def finish_streamed(graph, **options):
    command = PROMPT
    while command:
        async for _ in graph.astream(command, THREAD):
            pass
        command = await aresolve(graph, THREAD, **options)


def run(turns, seen, *, mode, folder=None, streamed=False, review=True, schema=SCHEMA, **options):
    settings = {"mode": mode, "review": review, "schema": schema}
    if streamed:
        return asyncio.run(
            finish_streamed(agent(turns, seen, checkpointer=InMemorySaver(), **settings), **options)
        )
    with closing(
        sqlite3.connect(folder / "threads" if folder else ":memory:", check_same_thread=False)
    ) as file:
        graph = agent(turns, seen, checkpointer=SqliteSaver(file, serde=_ANY_INTEGER), **settings)
        state = finish(graph, None if graph.get_state(THREAD).next else PROMPT, **options)
    assert state.values["messages"][-1].content == "Done."
    return None
