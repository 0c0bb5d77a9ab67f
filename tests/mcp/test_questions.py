import json

import pytest
from mcp.shared.exceptions import MCPError

from tests.mcp.clients import connect, outcome
from tests.support.oncall import remove, set_group
from tests.support.server import eventually
from tests.support.world import World, form


def ask(agent, **arguments):
    return agent.call("ask_user", **{"question": "Which?", "max_wait": 0, **arguments})


def read(agent, question, **arguments):
    return agent.call("wait_for_answer", id=question["id"], **{"max_wait": 0, **arguments})


def ask_back(world, question, text):
    posted = world.person.post(
        f"/chats/{world.chat_id}/messages", json={"text": text, "about": question["id"]}
    )
    return posted.raise_for_status().json()


def parked(world, agent, question, **arguments):
    waiting = agent.start("wait_for_answer", {"id": question["id"], **arguments})
    eventually(lambda: world.get(question)["agent_waiting"])
    return waiting


def test_each_kind_of_question_gives_typed_content(world, agent):
    nullable = form(["wipe", "retries"], wipe={"type": "boolean"}, retries={"type": ["integer", "null"]})
    kinds = [
        ({}, {"answer": "free text"}),
        ({"options": '["eu", "us"]'}, {"answer": "us"}),
        ({"options": [{"label": "Billing", "value": "q7"}], "recommended": "Billing"}, {"answer": "q7"}),
        ({"options": [1, 2, 4]}, {"answer": 4}),
        ({"options": ["Paris, TX", "Paris"], "multiple": "true"}, {"answer": ["Paris, TX", "Paris"]}),
        ({"options": ["a", "b"], "multiple": True, "recommended": "b"}, {"answer": ["b"]}),
        ({"options": ["eu"], "other": True}, {"answer": "mars"}),
        ({"schema": nullable}, {"wipe": False, "retries": None}),
        ({"schema": '{"type": "object", "properties": {"n": {"type": "integer"}}}'}, {"n": 2**53 + 1}),
        ({"options": [], "schema": {}, "template": "", "chat_id": None}, {"answer": "blanks are absent"}),
    ]
    for arguments, content in kinds:
        question = ask(agent, **arguments)
        assert world.respond(question, content=content).status_code == 200, arguments
        answered = read(agent, question)
        assert (answered["content"], answered["responded_by"]) == (content, world.user)
    assert world.get(question)["collected_at"]


def test_a_wait_that_runs_out_is_a_normal_result(world, agent):
    question = ask(agent, max_wait=0.2)
    assert (question["status"], question["content"]) == ("PENDING", None)
    assert f'wait_for_answer(id="{question["id"]}")' in question["next"]
    assert [one["id"] for one in world.pending()] == [question["id"]]


def test_max_wait_cannot_raise_the_limit(world, agent):
    totals = []

    async def note(done, total, message):
        totals.append(total)

    asking = agent.start("confirm", {"question": "Go?", "max_wait": 3600}, progress_callback=note)
    assert eventually(lambda: totals)[0] == 25
    world.respond(world.pending()[0], "decline", comment="Not on a Friday")
    declined = outcome(asking)
    assert (declined["status"], declined["comment"]) == ("DECLINED", "Not on a Friday")


def test_silence_is_not_the_default(agent):
    schema = form(action={"type": "string", "default": "drop"})
    expired = ask(agent, schema=schema, expires_in=0.3, max_wait=25)
    assert (expired["status"], expired["content"]) == ("EXPIRED", None)


def test_a_resent_call_makes_no_second_card_and_reuses_no_approval(world, agent):
    twins = [agent.start("confirm", {"question": "Drop it?", "max_wait": wait}) for wait in (0, 0.1, 0)]
    [first] = {outcome(twin)["id"] for twin in twins}
    world.respond({"id": first}, content={})
    again = agent.call("confirm", question="Drop it?", max_wait=0)
    assert (again["status"], again["id"] == first) == ("PENDING", False)


def test_a_question_survives_a_client_that_gives_up(world, generation):
    with connect(world, generation=generation) as agent:
        with pytest.raises(MCPError):
            agent.start("confirm", {"question": "Go?"}, read_timeout_seconds=1).result(60)
        [question] = eventually(world.pending)
        world.respond(question, content={})
        assert read(agent, question)["status"] == "ACCEPTED"


def test_hanging_up_ends_the_wait(world, generation):
    with connect(world, generation=generation) as agent:
        asking = agent.start("confirm", {"question": "Go?"})
        [question] = eventually(lambda: [one for one in world.pending() if one["agent_waiting"]])
        asking.cancel()
    eventually(lambda: not world.get(question)["agent_waiting"], timeout=20)
    assert world.get(question)["status"] == "PENDING"


def test_an_irreversible_consequence_makes_a_danger_card(world, agent):
    consequences = ["Restarts", {"label": "Deletes the rows", "severity": "irreversible"}]
    question = agent.call("confirm", question="Go?", consequences=consequences, diff="-a\n+b", max_wait=0)
    stored = world.get(question)
    assert stored["danger"]
    assert stored["schema"]["x-elicit"] == {
        "diff": "-a\n+b",
        "consequences": [{"label": "Restarts"}, consequences[1]],
    }


def test_a_quorum_stays_pending_until_it_is_met(world, agent):
    colleague = world.colleague()
    question = agent.call("confirm", question="Ship?", quorum=2, max_wait=0)
    world.respond(question, content={})
    halfway = read(agent, question)
    assert (halfway["status"], len(halfway["votes"])) == ("PENDING", 1)
    colleague.respond(question, content={})
    assert read(agent, question)["status"] == "ACCEPTED"


def test_cancelling_too_late_gives_the_answer(world, agent):
    question = ask(agent)
    world.respond(question, content={"answer": "first"})
    late = agent.call("cancel_question", id=question["id"])
    assert (late["status"], late["content"]) == ("ACCEPTED", {"answer": "first"})
    assert "nothing was withdrawn" in late["next"]


def test_no_question_from_the_person_is_missed(world, agent):
    question = ask(agent)
    first = ask_back(world, question, "Why?")
    assert f'after="{first["id"]}"' in read(agent, question, max_wait=25)["next"]
    second = ask_back(world, question, "And when?")
    agent.call("send_message", text="Because.", about=question["id"])
    woken = read(agent, question, after=first["id"], max_wait=25)
    assert [one["text"] for one in woken["thread"]] == ["Why?", "And when?", "Because."]
    assert "wrote to you" in woken["next"]
    assert "wrote to you" not in read(agent, question, after=second["id"])["next"]
    assert "after: " in agent.error("wait_for_answer", id=question["id"], after="nonsense")


def test_a_revised_question_replaces_the_old_one_once(world, agent):
    old = agent.call("confirm", question="Drop every table?", max_wait=0)
    waiting = parked(world, agent, old)
    ask_back(world, old, "Only the logs, please")
    assert f'replaces="{old["id"]}"' in outcome(waiting)["next"]
    revised = {"question": "Drop the logs?", "replaces": old["id"], "max_wait": 0}
    new = agent.call("confirm", **revised)
    assert agent.call("confirm", **revised)["id"] == new["id"]
    closed = read(agent, old)
    assert (closed["status"], closed["replaced_by"]) == ("CANCELLED", new["id"])
    assert world.respond(old, content={}).status_code == 409


def test_errors_say_what_to_fix_and_leave_no_card(world, agent):
    faults = [
        ("ask_user", {}, "question: Required"),
        ("ask_user", {"prompt": "Hi"}, "prompt: Unknown key. The keys here are: question,"),
        ("ask_user", {"question": "?", "options": "[eu"}, "options: Must be a JSON array"),
        ("ask_user", {"question": "?", "options": ["Main", "Main"]}, '"Main"'),
        ("ask_user", {"question": "?", "options": ["a"], "schema": form(a={})}, "only one of"),
        ("ask_user", {"question": "?", "options": ["a"], "recommended": "b"}, "recommended: "),
        ("ask_user", {"question": "?", "multiple": True}, "multiple: This needs options"),
        ("ask_user", {"question": "?", "schema": {"type": "string"}}, "schema: The top level"),
        ("ask_user", {"question": "?", "template": "absent"}, "no template named 'absent'"),
        ("ask_user", {"question": "?", "max_wait": -1}, "max_wait: "),
        ("confirm", {"question": "?", "quorum": 3}, "quorum: "),
        ("confirm", {"question": "?", "assignees": ["nobody"]}, "'nobody' is not a person"),
        ("confirm", {"question": "?", "chat_id": "absent"}, "no chat with this chat_id"),
        ("wait_for_answer", {"id": "absent"}, "no such question"),
        ("cancel_question", {"id": 7}, "id: Must be a string"),
        ("send_message", {"text": " "}, "text: Required"),
    ]
    for tool, arguments, advice in faults:
        assert advice in agent.error(tool, **arguments)
    assert world.messages() == []
    with pytest.raises(MCPError, match="The tools are: ask_user"):
        agent.call("approve")


def test_the_chat_is_the_argument_else_the_address_else_the_default(world):
    second = World(world.server, user=world.user, agent=world.agent_name)
    with connect(second) as agent:
        assert world.get(ask(agent))["chat_id"] == second.chat_id
        assert world.get(ask(agent, chat_id=world.chat_id))["chat_id"] == world.chat_id
    with connect(world, url=f"{world.server.url}/mcp/") as agent:
        assert world.get(ask(agent))["chat_id"] == world.chat_id
        world.colleague()
        assert second.chat_id in agent.error("send_message", text="To whom?")


def test_other_chats_and_other_agents_questions_are_out_of_reach(world, agent):
    foreign = World(world.server).ask()
    for tool, arguments in [
        ("wait_for_answer", {"id": foreign["id"]}),
        ("cancel_question", {"id": foreign["id"]}),
        ("send_message", {"text": "Hi", "about": foreign["id"]}),
        ("confirm", {"question": "?", "replaces": foreign["id"]}),
    ]:
        assert "no such question" in agent.error(tool, **arguments)
    assert "no chat" in agent.error("send_message", text="Hi", chat_id=foreign["chat_id"])
    neighbours = World(world.server, user=world.user, chat_id=world.chat_id).ask()
    assert "Only the agent that asked" in agent.error("cancel_question", id=neighbours["id"])


def test_the_audit_trail_names_the_channel(world, agent):
    question = ask(agent)
    events = f"Event.objects.filter(elicitation_id={question['id']!r}).order_by('seq')"
    assert world.server.django(f"result = {events}.first().channel") == "mcp"


def test_a_question_is_routed_and_the_model_hears_when_nobody_is_left(world, agent):
    bob = world.colleague()
    steps = [{"after": 600, "to": [world.user]}]
    question = ask(
        agent, assignees=[set_group(world.user, bob)], priority="Urgent", escalate=json.dumps(steps)
    )
    assert (world.get(question)["priority"], world.get(question)["escalate"]) == ("urgent", steps)
    assert "escalate[0].when" in agent.error("ask_user", question="?", escalate=[{"when": 5}])

    waiting = parked(world, agent, question)
    remove(bob)
    told = waiting.result(15).structured_content
    assert (told["status"], bool(told["stranded_at"])) == ("PENDING", True)
    assert told["next"].startswith("Nobody is left")
