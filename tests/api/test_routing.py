"""Groups, priority, steps, reassigning and stranding, over REST on a running server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.oncall import remove, set_group
from tests.support.sockets import frames_until, open_socket
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION, World, fields_of

STEP = {"after": 60, "to": ["@nope"]}


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"priority": "high"}, "priority"),
        ({"priority": 1}, "priority"),
        ({"escalate": STEP}, "escalate"),
        ({"escalate": ["ada"]}, "escalate.0"),
        ({"escalate": [None]}, "escalate.0"),
        ({"escalate": [{"to": ["@nope"]}]}, "escalate.0.after"),
        ({"escalate": [STEP, {**STEP, "after": 0}]}, "escalate.1.after"),
        ({"escalate": [{**STEP, "after": 1e300}]}, "escalate.0.after"),
        ({"escalate": [{**STEP, "after": True}]}, "escalate.0.after"),
        ({"escalate": [{**STEP, "to": []}]}, "escalate.0.to"),
        ({"escalate": [{**STEP, "to": "ada"}]}, "escalate.0.to"),
        ({"escalate": [{**STEP, "to": ["ada"] * 101}]}, "escalate.0.to"),
        ({"escalate": [{**STEP, "then": "accept"}]}, "escalate.0.then"),
        ({"escalate": [STEP]}, "escalate.0.to"),
        ({"escalate": [STEP] * 11}, "escalate"),
        ({"assignees": [f"@{number}" for number in range(101)]}, "assignees"),
    ],
)
def test_bad_input_is_named(world, fields, named):
    refused = world.agent.post("/elicitations", json={"chat_id": world.chat_id, "message": "?", **fields})
    assert (refused.status_code, fields_of(refused), world.pending()) == (400, [named], [])


def test_the_inbox_pages_by_priority_and_then_by_age(world):
    asked = [world.ask(schema=CONFIRMATION, priority=one) for one in ("low", None, "URGENT") * 2]
    assert [one["priority"] for one in asked[:3]] == ["low", "normal", "urgent"]
    listed, following = [], "/inbox?limit=1"
    while following:
        page = world.person.get(following).json()
        listed += page["results"]
        following = page["next"]
        world.respond(listed[-1]).raise_for_status()
    assert [one["id"] for one in listed] == [asked[place]["id"] for place in (2, 5, 1, 4, 0, 3)]


def test_provision_puts_a_person_in_groups(world):
    arguments = ["--user", f"{world.user}-2", "--agent", world.agent_name, "--chat", world.chat_id, "--json"]
    done = world.server.manage("provision", *arguments, "--group", world.user, "--group", "@everyone")
    question = world.ask(schema=CONFIRMATION, assignees=[f"@{world.user}", "@everyone"])
    assert world.respond(question).status_code == 403
    key = {"Authorization": f"Bearer {json.loads(done.stdout)['user_key']}"}
    assert world.person.get("/inbox", headers=key).json()["results"][0]["id"] == question["id"]


def test_a_wait_ends_once_when_nobody_is_left(world):
    assignee = world.colleague()
    question = world.ask(schema=CONFIRMATION, assignees=[set_group(world.user, assignee)])
    with ThreadPoolExecutor() as pool, open_socket(world, key=world.agent_key) as socket:
        waiting = pool.submit(world.wait, question, 50)
        frames_until(socket, "agent.waiting")
        remove(assignee)
        told = waiting.result(timeout=15)
        assert (told["status"], bool(told["stranded_at"])) == ("PENDING", True)
        assert frames_until(socket, "elicitation.stranded")[-1]["elicitation"]["stranded_at"]
        assert pool.submit(world.wait, question, 50, wake_on_stranded=True).result(timeout=15)["stranded_at"]

        # A program that only loops on PENDING is parked again, until there is an answer.
        waiting = pool.submit(world.wait, question, 50)
        world.catch_up()
        set_group(world.user, world)
        world.respond(question).raise_for_status()
        answered = waiting.result(timeout=15)
        assert (answered["status"], answered["stranded_at"]) == ("ACCEPTED", None)


def test_a_hook_gives_no_decision_and_says_why(world):
    event = {"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "ls"}}
    with ThreadPoolExecutor() as pool:
        firing = pool.submit(world.agent.post, f"/hooks/claude-code?chat_id={world.chat_id}", json=event)
        [question] = eventually(world.pending)
        remove(world)
        [(key, message)] = firing.result(timeout=15).json().items()
    assert key == "systemMessage" and "Nobody is left" in message
    withdrawn = world.wait(question)
    assert (withdrawn["status"], withdrawn["responded_by"]) == ("CANCELLED", None)


def test_overdue_steps_fire_once_after_a_crash_on_two_processes(start_server):
    first = start_server()
    world = World(first)
    bob, cy = world.colleague(), world.colleague()
    steps = [{"after": 600, "to": [bob.user]}, {"after": 700, "to": [cy.user]}]
    questions = [world.ask(assignees=[world.user], escalate=steps) for _ in range(20)]
    second = start_server()
    first.kill()
    first.start()
    first.django(
        "from datetime import timedelta; from django.db.models import F; hour = timedelta(hours=1)\n"
        "Elicitation.objects.update(created_at=F('created_at') - hour, escalates_at=F('escalates_at') - hour)"
    )
    eventually(lambda: len(cy.person.get("/inbox").json()["results"]) == 20, timeout=30)
    assert world.get(questions[0])["assignees"] == [world.user, bob.user, cy.user]
    assert first.django("result = Event.objects.filter(type='elicitation.escalated').count()") == 40
    assert "Traceback" not in first.log + second.log


def test_a_wait_that_began_stranded_ends_when_that_happens_anew(world):
    question = world.ask(assignees=[set_group(world.user, world)])
    set_group(world.user, server=world.server)
    first = world.get(question)["stranded_at"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(world.wait, question, 50)
        eventually(lambda: world.get(question)["agent_waiting"])
        set_group(world.user, world)
        set_group(world.user, server=world.server)
        assert waiting.result(timeout=15)["stranded_at"] > first
