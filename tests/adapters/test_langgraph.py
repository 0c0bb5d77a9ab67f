import asyncio
from contextlib import nullcontext
from typing import Any, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

from elicit_app.client import NotAccepted
from elicit_app.client.adapters.langgraph import approve, aresolve, resolve
from elicit_app.protocol.errors import Conflict
from tests.adapters.person import all_cards, answer, await_waiter, cards
from tests.adapters.rigs import Seen, langchain_rig, refunds, run
from tests.adapters.rigs.langchain_rig import PROMPT, THREAD, finish
from tests.support.calls import AWKWARD

pytestmark = pytest.mark.runs_once
either_shape = pytest.mark.parametrize("mode", ["batched", "per_call"])


class State(TypedDict, total=False):
    outcome: Any


def graph_of(node, state=State):
    return StateGraph(state).add_node("only", node).add_edge(START, "only").compile(InMemorySaver())


@either_shape
def test_only_the_allowed_decisions_are_used(mode, world, start):
    agent = start(run, mode, [refunds(40)], review={"allowed_decisions": ["approve", "respond"]})
    assert answer(world, action="decline", comment="No.")["call"]["editable"] is False
    assert agent.result().ran == [] and "Comment: No." in agent.result().heard[0]

    agent = start(run, mode, [refunds(40)], review={"allowed_decisions": ["approve"]})
    answer(world, action="decline")
    with pytest.raises(NotAccepted):
        agent.result()


@either_shape
def test_a_description_is_the_message_as_plain_text(mode, world, start):
    review = {"allowed_decisions": ["approve", "reject"], "description": "Refund *everything*?"}
    agent = start(run, mode, [refunds(40)], review=review)
    card = answer(world)
    agent.result()
    assert (card["message"], card["text_format"]) == ("Refund *everything*?", "plain")


def test_a_batch_with_a_shared_id_takes_no_edit(world, start):
    agent = start(run, "batched", [[("same", {"amount": 1}), ("same", {"amount": 2})]])
    for card in cards(world, 2):
        assert answer(world, card)["call"]["editable"] is False
    agent.result()


@pytest.mark.parametrize("action", ["accept", "decline"])
@either_shape
def test_a_shared_id_never_lets_a_declined_call_run(mode, action, world, start):
    agent = start(run, mode, [[("same", {"amount": 1}), ("same", {"amount": 2})]])
    first, second = cards(world, 2)
    answer(world, first, action)
    answer(world, second, "decline" if action == "accept" else "accept")
    assert {"amount": 2 if action == "accept" else 1} not in agent.result().ran


@either_shape
def test_a_subgraphs_call_can_be_edited(mode, world, start):
    seen = Seen()
    inner = langchain_rig.agent([refunds(40)], seen, mode=mode, checkpointer=None)
    agent = start(finish, graph_of(inner, MessagesState))
    answer(world, arguments={"amount": 25})
    agent.result()
    assert seen.ran == [{"amount": 25}]


@either_shape
def test_a_replay_is_asked_anew(mode, world, start):
    seen = Seen()
    graph = langchain_rig.agent([refunds(40)], seen, mode=mode, checkpointer=InMemorySaver())
    graph.invoke(PROMPT, THREAD)
    pause = graph.get_state(THREAD).config
    agent = start(finish, graph, None)
    answer(world)
    agent.result()
    with pytest.raises(ValueError, match="checkpoint_id"):
        start(resolve, graph, pause).result()
    graph.invoke(None, pause)
    agent = start(finish, graph, None)
    answer(world, action="decline")
    agent.result()
    assert seen.ran == [{"amount": 40}]


def test_a_node_may_ask_twice_about_the_same_call(world, start):
    def node(state):
        decisions = [approve("refund", AWKWARD) for _ in range(2)]
        return {"outcome": [(one.arguments == AWKWARD, bool(one), one.comment) for one in decisions]}

    agent = start(finish, graph_of(node), {})
    assert answer(world, comment="Once.")["call"]["comment_on_approval"]
    answer(world, action="decline")
    assert list(map(tuple, agent.result().values["outcome"])) == [(True, True, "Once."), (False, False, None)]


def test_a_node_that_asks_about_something_else_when_resumed_gets_no_approval(world, start):
    amounts = iter([1, 9000])
    agent = start(
        finish, graph_of(lambda state: {"outcome": bool(approve("refund", {"n": next(amounts)}))}), {}
    )
    answer(world)
    with pytest.raises(Conflict, match="another call"):
        agent.result()


@pytest.mark.parametrize("value", ["Go on?", {"action_requests": [{"name": "refund"}], "review_configs": []}])
def test_any_other_interrupt_is_left_unanswered(value, world, start):
    state = start(finish, graph_of(lambda state: {"outcome": interrupt(value)}), {}).result()
    assert [one.value for one in state.interrupts] == [value] and all_cards(world) == []


@pytest.mark.parametrize(("is_saved", "status"), [(False, "CANCELLED"), (True, "PENDING")])
def test_a_cancelled_wait_leaves_a_card_only_for_a_thread_that_is_saved(is_saved, status, world, start):
    async def give_up():
        saver = AsyncSqliteSaver.from_conn_string(":memory:") if is_saved else nullcontext(InMemorySaver())
        async with saver as checkpointer:
            graph = langchain_rig.agent([refunds(40)], Seen(), mode="batched", checkpointer=checkpointer)
            await graph.ainvoke(PROMPT, THREAD)
            task = asyncio.create_task(aresolve(graph, THREAD))
            await asyncio.to_thread(lambda: await_waiter(world, *cards(world)))
            task.cancel()
            await asyncio.wait([task])

    start(give_up).result()
    assert [card["status"] for card in all_cards(world)] == [status]
