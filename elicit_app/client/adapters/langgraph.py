"""LangGraph, and LangChain's agents: answers the interrupts that ask about tool calls."""

import json
import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any, Unpack

from elicit_app.client.adapters.frameworks import needing
from elicit_app.client.adapters.interrupts import OWN_TYPE, Request, request_in
from elicit_app.client.adapters.pauses import Options, Pause, Verdict
from elicit_app.client.records import Elicitation
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Conflict

with needing("langgraph"):
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.pregel.protocol import PregelProtocol
    from langgraph.types import Command, StateSnapshot, interrupt

    # Older versions give all of a node's interrupts one id, so one approval could cover the next call.
    if [int(part) for part in re.findall(r"\d+", version("langgraph"))] < [1, 3, 6]:
        raise ImportError("It must be 1.3.6 or later.")

__all__ = ["approve", "aresolve", "resolve"]

Graph = PregelProtocol[Any, Any, Any, Any]


def resolve(graph: Graph, config: RunnableConfig, **options: Unpack[Options]) -> Command[Any] | None:
    """Ask about the calls that a thread is paused on, and wait. Gives the input to run the graph with next.

    `None` if no call is waiting. An interrupt of any other kind is left for you to answer.
    """
    requests, pause = _pause_of(graph, graph.get_state(_latest(config), subgraphs=True), options)
    return _command(requests, pause.decide())


async def aresolve(graph: Graph, config: RunnableConfig, **options: Unpack[Options]) -> Command[Any] | None:
    """`resolve`, awaited."""
    requests, pause = _pause_of(graph, await graph.aget_state(_latest(config), subgraphs=True), options)
    return _command(requests, await pause.decide_async())


def approve(
    name: str,
    arguments: JSONObject,
    *,
    message: str | None = None,
    schema: JSONObject | None = None,
    shell: str | None = None,
    editable: bool = True,
) -> Elicitation:
    """`Client.approve` for a node of your own: it interrupts the graph, and `resolve` does the waiting."""
    call = {"name": name, "arguments": arguments, "message": message, "schema": schema, "shell": shell}
    # As text, since a checkpoint cannot hold an integer of more than 64 bits.
    answer = interrupt({"type": OWN_TYPE, "call": json.dumps({**call, "editable": editable})})
    card = Elicitation(json.loads(answer))
    # LangGraph runs the node again, and hands out its answers by position alone.
    asked = card.call or {}
    if asked.get("name") != name or not jsontext.same(
        asked.get("arguments"), json.loads(json.dumps(arguments))
    ):
        raise Conflict(
            f"The answer is for another call than this one to {name}. A node that is resumed must ask "
            "about the same calls, in the same order."
        )
    return card


def _latest(config: RunnableConfig) -> RunnableConfig:
    if config.get("configurable", {}).get("checkpoint_id"):
        # It still lists the interrupts that were answered there, so their approvals would be used again.
        raise ValueError("Pass the thread's config without a checkpoint_id, also after a replay.")
    return config


def _pause_of(graph: Graph, snapshot: StateSnapshot, options: Options) -> tuple[list[Request], Pause]:
    states = dict(_states_by_interrupt(snapshot))
    found = (request_in(one, states.get(one.id)) for one in snapshot.interrupts)
    requests = [request for request in found if request]
    calls = [call for request in requests for call in request.calls]
    thread = str(snapshot.config["configurable"]["thread_id"])
    is_saved = not isinstance(getattr(graph, "checkpointer", None), InMemorySaver)
    return requests, Pause(calls, options, run=thread, resumable=is_saved)


def _states_by_interrupt(snapshot: StateSnapshot) -> Iterator[tuple[str, Any]]:
    """A subgraph's state comes after its parent's."""
    for task in snapshot.tasks:
        yield from ((one.id, snapshot.values) for one in task.interrupts)
        if isinstance(task.state, StateSnapshot):
            yield from _states_by_interrupt(task.state)


def _command(requests: list[Request], verdicts: list[Verdict]) -> Command[Any] | None:
    remaining = iter(verdicts)
    answers = {one.id: one.answer([next(remaining) for _ in one.calls]) for one in requests}
    return Command(resume=answers) if answers else None
