"""What each adapter promises, with the real framework and its fake model."""

import json
import sys
from contextlib import ExitStack

import pytest

from elicit_app.client import AsyncClient, Client
from elicit_app.protocol.errors import IdempotencyConflict, Invalid, TooManyPending
from tests.adapters.person import add_rule, all_cards, answer, await_waiter, cards
from tests.adapters.rigs import NO_TRACING, RIGS, refunds, run
from tests.client.commands import Process
from tests.support.calls import AWKWARD
from tests.support.world import World

pytestmark = pytest.mark.runs_once
every_rig = pytest.mark.parametrize("rig", RIGS)


def amounts(seen):
    return sorted(arguments["amount"] for arguments in seen.ran)


@every_rig
def test_an_approved_call_runs_with_exactly_its_arguments(rig, world, start):
    agent = start(run, rig, [[("call_0", AWKWARD)]])
    card = answer(world)
    seen = agent.result()
    assert json.dumps(card["call"]["arguments"]) == json.dumps(*seen.ran) == json.dumps(AWKWARD)
    assert seen.heard == ["Refunded."]
    assert card["call"]["name"] == "refund"
    assert card["call"]["comment_on_approval"] == (rig == "pydantic")


@pytest.mark.parametrize("rig", ["pydantic", "batched", "per_call"])
def test_an_edit_runs_and_the_model_is_told(rig, world, start):
    agent = start(run, rig, [[("call_0", {"amount": 40, **AWKWARD}), ("call_1", {"amount": 7})]])
    first, second = cards(world, 2)
    answer(world, first, arguments={"amount": 25, **AWKWARD})
    answer(world, second)
    seen = agent.result()
    assert sorted(map(json.dumps, seen.ran)) == [json.dumps({"amount": 25, **AWKWARD}), '{"amount": 7}']
    assert ['"amount": 25' in text for text in seen.heard if text != "Refunded."] == [True]


@pytest.mark.parametrize("rig", ["pydantic", "per_call"])
def test_an_edit_must_fit_the_tools_schema(rig, world, start):
    agent = start(run, rig, [refunds(40)])
    (card,) = cards(world)
    assert world.respond(card, arguments={"amount": "all"}).status_code == 400
    answer(world, card)
    assert amounts(agent.result()) == [40]


@pytest.mark.parametrize("rig", ["pydantic", "per_call"])
def test_a_schema_that_the_server_refuses_only_takes_away_the_edit(rig, world, start):
    schema = {"type": "object", "properties": {"amount": {"type": "money"}}}
    agent = start(run, rig, [refunds(40)], schema=schema)
    assert answer(world)["call"]["editable"] is False
    assert amounts(agent.result()) == [40]


@every_rig
@pytest.mark.parametrize("streamed", [False, True])
def test_parallel_calls_are_asked_together_and_each_gets_its_own_answer(rig, streamed, world, start):
    agent = start(run, rig, [refunds(1, 2, 2, 4)], streamed=streamed)
    asked = cards(world, 4)
    assert [card["call"]["arguments"]["amount"] for card in asked] == [1, 2, 2, 4]
    assert len({card["session"]["id"] for card in asked}) == 1
    answer(world, asked[3])
    answer(world, asked[2])
    answer(world, asked[1], "cancel")
    answer(world, asked[0], "decline", comment="Offer a voucher.")
    seen = agent.result()
    assert amounts(seen) == [2, 4]
    declined, cancelled = (text for text in seen.heard if text != "Refunded.")
    assert declined.endswith("This call did not run: a person declined it. Comment: Offer a voucher.")
    assert cancelled.endswith("This call did not run: the request for approval was cancelled.")


@every_rig
def test_expiry_is_a_refusal(rig, start):
    seen = start(run, rig, [refunds(40)], expires_in=0.05).result()
    assert seen.ran == []
    assert seen.heard[0].endswith("This call did not run: the request for approval expired unanswered.")


@every_rig
def test_rules_decide_without_a_person(rig, world, start):
    add_rule(world, session="trusted")
    add_rule(world, session="frozen", action="decline", reason="The books are closed.")
    assert amounts(start(run, rig, [refunds(40)], session="trusted").result()) == [40]
    seen = start(run, rig, [refunds(40)], session={"id": "frozen", "label": "Audit"}).result()
    assert seen.ran == []
    assert seen.heard[0].endswith("a rule declined it. Comment: The books are closed.")


@every_rig
def test_a_new_run_with_the_same_ids_is_asked_anew(rig, world, start, tmp_path):
    for action, ran in (("accept", [40]), ("decline", [])):
        agent = start(run, rig, [refunds(40)], session="same", folder=tmp_path)
        answer(world, action=action)
        assert amounts(agent.result()) == ran


@every_rig
@pytest.mark.parametrize("saving", [False, True])
def test_a_later_pause_is_asked_anew_in_the_same_session(rig, saving, world, start, tmp_path):
    # The OpenAI SDK itself drops a call that repeats an id.
    again = [("call_1" if rig == "openai" else "call_0", {"amount": 40})]
    agent = start(run, rig, [refunds(40), again], folder=tmp_path if saving else None)
    first = answer(world)
    second = answer(world, action="decline")
    assert amounts(agent.result()) == [40]
    assert first["session"] == second["session"]


@every_rig
def test_a_call_that_no_card_can_hold_is_refused_and_the_others_are_asked(rig, world, start):
    unshowable = [{"note": "a\x00b"}, {"note": "x" * 1_100_000}, {"amount": 1, "rate": float("inf")}]
    turn = [*((f"bad_{position}", one) for position, one in enumerate(unshowable)), *refunds(40)]
    agent = start(run, rig, [turn])
    answer(world)
    seen = agent.result()
    assert seen.ran == [{"amount": 40}]
    assert sum("could not be shown for approval" in text for text in seen.heard) == 3


@every_rig
def test_an_error_raises(rig, world, start):
    with pytest.raises(Invalid, match="'nobody' is not a person"):
        start(run, rig, [refunds(40)], assignees=["nobody"]).result()
    with pytest.raises(TypeError, match="'idempotency_key' is not an option"):
        start(run, rig, [refunds(40)], idempotency_key="mine").result()
    assert all_cards(world) == []


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize("rig", ["openai", "batched"])
def test_either_client_serves_both_ways_of_waiting(rig, kind, server, start):
    other = World(server)
    add_rule(other)
    client = kind(server.url, other.agent_key, other.chat_id)
    assert amounts(start(run, rig, [refunds(40)], client=client, metadata={"job": 7}).result()) == [40]
    assert [card["metadata"] for card in all_cards(other)] == [{"job": 7}]


class TestOnAServerOfItsOwn:
    @pytest.fixture
    def world(self, start_server):
        return World(start_server(ELICIT_MAX_PENDING="8"))

    def test_killed_agents_find_their_cards_after_the_server_restarts_too(self, world, start, tmp_path):
        turns = {rig: [refunds(10 * number, 10 * number + 1)] for number, rig in enumerate(RIGS)}
        with ExitStack() as stack:
            for rig in RIGS:
                (tmp_path / rig).mkdir()
                command = [sys.executable, "-m", "tests.adapters.rigs", rig, json.dumps(turns[rig])]
                process = stack.enter_context(Process(world, [*command, tmp_path / rig], **NO_TRACING))
                stack.callback(process.kill)
            asked = {card["call"]["arguments"]["amount"]: card for card in cards(world, 8)}
            for amount in (0, 10, 20, 30):
                await_waiter(world, asked[amount])
        world.server.kill()
        world.server.start()

        for rig, [[(_, first), (_, second)]] in turns.items():
            with pytest.raises(IdempotencyConflict):
                start(run, rig, turns[rig], folder=tmp_path / rig, quorum=1, danger=True).result()
            answer(world, asked[first["amount"]])
            agent = start(run, rig, turns[rig], folder=tmp_path / rig)
            await_waiter(world, asked[second["amount"]])
            answer(world, asked[second["amount"]], "decline", comment="Once is enough.")
            assert agent.result().ran == [first]
            assert any("Once is enough." in text for text in agent.result().heard)
        assert len(all_cards(world)) == 8

    def test_a_pause_that_fails_part_way_is_withdrawn_and_can_be_asked_again(self, world, start, tmp_path):
        others = [world.ask() for _ in range(7)]
        for rig in RIGS:
            (tmp_path / rig).mkdir()
            with pytest.raises(TooManyPending):
                start(run, rig, [refunds(1, 2)], folder=tmp_path / rig).result()
        assert [card["status"] for card in all_cards(world)[7:]] == ["CANCELLED"] * 4

        for other in others:
            answer(world, other, "cancel")
        for rig in RIGS:
            agent = start(run, rig, [refunds(1, 2)], folder=tmp_path / rig)
            for card in cards(world, 2):
                answer(world, card)
            assert amounts(agent.result()) == [1, 2]
