import json

import pytest
from agents import Agent, Runner, ShellTool, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from elicit_app.client.adapters.openai_agents import resolve, resolve_sync
from tests.adapters.person import all_cards, answer, cards
from tests.adapters.rigs import Seen, openai_rig, refunds

pytestmark = pytest.mark.runs_once


def test_no_edit_is_offered_or_taken(world, start):
    seen = Seen()
    agent = start(openai_rig.finish, openai_rig.agent([refunds(40)], seen))
    (card,) = cards(world)
    assert card["call"]["editable"] is False
    assert world.respond(card, arguments={"amount": 25}).status_code == 400
    answer(world, card)
    agent.result()
    assert seen.ran == [{"amount": 40}]


def test_a_typed_tool_gets_empty_values_and_not_its_defaults(world, start):
    ran = []

    @function_tool(needs_approval=True)
    def refund(order: str, note: str | None = "Goodwill", tags: list[str] = ("usual",)):
        ran.append([order, note, tags])

    turns = [[("call_0", {"order": "5000", "note": None, "tags": []})]]
    agent = start(openai_rig.finish, Agent("Clerk", model=openai_rig.model(turns, Seen()), tools=[refund]))
    answer(world)
    agent.result()
    assert ran == [["5000", None, []]]


@pytest.mark.parametrize("way", ["handoff", "tool"])
def test_another_agents_call_is_asked(way, world, start):
    seen = Seen()
    clerk = openai_rig.agent([refunds(40)], seen)
    if way == "handoff":
        clerk.model = ScriptedModel([[function_call("refund", {"amount": 40}, call_id="c")], done()])
        first = function_call("transfer_to_clerk", {}, call_id="h")
        desk = Agent("Desk", model=ScriptedModel([[first]]), handoffs=[clerk])
    else:
        first = function_call("clerk", {"input": "Go."}, call_id="h")
        desk = Agent(
            "Desk", model=ScriptedModel([[first], done()]), tools=[clerk.as_tool("clerk", "Refunds.")]
        )
    agent = start(openai_rig.finish, desk)
    assert answer(world)["call"]["name"] == "refund"
    agent.result()
    assert seen.ran == [{"amount": 40}]


def done():
    return [assistant_message("Done.")]


def test_the_shell_tools_commands_are_read_for_risks(world, start):
    ran = []
    call = {"type": "shell_call", "call_id": "c", "status": "completed", "id": "sh"}
    model = ScriptedModel([[{**call, "action": {"commands": ["ls", "rm -rf /srv"]}}], done()])
    shell = ShellTool(executor=ran.append, needs_approval=True)
    agent = start(openai_rig.finish, Agent("Clerk", model=model, tools=[shell]))
    card = answer(world, action="decline")
    agent.result()
    assert card["danger"] and card["call"]["arguments"] == {"commands": ["ls", "rm -rf /srv"]}
    assert ran == []


def test_a_repeated_key_in_the_models_json_is_never_shown_as_one_value(world, start):
    seen = Seen()
    twice = function_call("refund", '{"amount": 1, "amount": 9000}', call_id="c")
    start(openai_rig.finish, openai_rig.agent([[twice]], seen)).result(timeout=60)
    assert seen.ran == [] and "could not be shown" in json.dumps(seen.heard)


def test_resolving_one_result_twice_asks_once_and_an_unmarked_state_is_refused(world, start):
    result = start(Runner.run, openai_rig.agent([refunds(40)], Seen()), "Go.").result()
    with pytest.raises(ValueError, match="paused_state"):
        start(resolve_sync, result.to_state()).result()
    first = start(resolve_sync, result)
    answer(world)
    first.result()
    start(resolve, result).result()
    assert len(all_cards(world)) == 1
