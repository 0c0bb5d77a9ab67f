"""Groups, priority, steps, reassigning and stranding, through the library and the command."""

from elicit_app.client import Client
from tests.client.commands import next_question
from tests.support.oncall import remove, set_group
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION


def test_the_command_routes_and_reassigns(world, elicit, client):
    bob = world.colleague()
    group = set_group(world.user, world)
    steps = ["--escalate", f"600:{bob.user}, {group}", "--escalate", f"60:{bob.user}"]
    id = elicit("create", "Go?", "--assignee", group, "--priority", "Urgent", *steps).out.strip()
    question = client.get(id)
    assert (question.priority, question.assignees) == ("urgent", [group])
    assert [(step.after, step.to) for step in question.escalate] == [
        (60, [bob.user]),
        (600, [bob.user, group]),
    ]
    assert "[urgent] Go?" in elicit("pending").out

    ran = elicit("reassign", id, bob.user, "--comment", "Yours", ELICIT_USER_KEY=world.user_key)
    assert (ran.code, ran.out) == (0, f"{id} is now for {group}, {bob.user}\n")
    assert client.get(id).reassignments[0].comment == "Yours"
    for step in ("60", "soon:ada"):
        refused = elicit("create", "Go?", "--escalate", step)
        assert refused.code == 1 and "--escalate" in refused.err


def test_a_wait_warns_once_and_goes_on(world, meanwhile):
    bob, warnings = world.colleague(), []
    client = Client(world.server.url, world.agent_key, world.chat_id, on_warning=warnings.append)

    def lose_and_mend():
        question = next_question(world)
        eventually(lambda: world.get(question)["agent_waiting"])
        remove(bob)
        eventually(lambda: warnings)
        set_group(world.user, world)
        world.respond(question).raise_for_status()

    meanwhile(lose_and_mend)
    assert client.confirm("Go?", assignees=[set_group(world.user, bob)], max_wait=40)
    assert len(warnings) == 1 and "Nobody is left" in warnings[0]


def test_a_wait_can_stop_instead(world, elicit, client):
    question = client.create("Go?")
    remove(world)
    assert client.wait(question, wake_on_stranded=True).stranded
    ran = elicit("wait", question.id, "--wake-on-stranded")
    assert (ran.code, ran.out, ran.err.count("Nobody is left")) == (5, "", 1)
    assert "[stranded] Go?" in elicit("pending").out


def test_the_terminal_leads_with_what_is_urgent_and_can_reassign(world, elicit):
    bob = world.colleague()
    low = world.ask("Tidy up?", schema=CONFIRMATION, priority="low")
    skipped = world.ask("Deploy?", schema=CONFIRMATION)
    steps = [{"after": 600, "to": [bob.user]}]
    urgent = world.ask(
        "Fail over?", schema=CONFIRMATION, priority="urgent", assignees=[world.user], escalate=steps
    )
    typed = f"/reassign {bob.user} over to you\n/skip\ny\n".encode()
    ran = elicit("inbox", stdin=typed, ELICIT_USER_KEY=world.user_key)
    assert "── URGENT" in ran.out and f"escalates to {bob.user}" in ran.out
    assert world.get(urgent)["assignees"] == [bob.user]
    assert [world.get(one)["status"] for one in (skipped, low)] == ["PENDING", "ACCEPTED"]


def test_a_wait_by_id_warns_at_once_of_one_that_is_stranded_already(world, meanwhile):
    question, warnings = world.ask(schema=CONFIRMATION, assignees=[set_group(world.user, world)]), []
    set_group(world.user, server=world.server)

    def mend():
        eventually(lambda: warnings)
        set_group(world.user, world)
        world.respond(question).raise_for_status()

    meanwhile(mend)
    client = Client(world.server.url, world.agent_key, on_warning=warnings.append)
    assert client.wait(question["id"], max_wait=40).accepted and len(warnings) == 1


def read_until(process, words):
    assert any(words in line for line in process.stdout)


def test_nothing_urgent_takes_a_line_that_a_script_meant_for_another(world, spawn):
    first, second = (world.ask(message, schema=CONFIRMATION) for message in ("Deploy?", "Migrate?"))
    process = spawn("inbox", ELICIT_USER_KEY=world.user_key)
    read_until(process, "Deploy?")
    urgent = world.ask("Drop it all?", schema=CONFIRMATION, priority="urgent")
    process.finish("y\ny\n")
    assert [world.get(one)["status"] for one in (first, second, urgent)] == [
        "ACCEPTED",
        "ACCEPTED",
        "PENDING",
    ]


def test_whoever_watches_is_shown_one_that_is_handed_back(world, spawn):
    bob = world.colleague()
    question = world.ask(schema=CONFIRMATION, assignees=[world.user])
    process = spawn("inbox", "--watch", ELICIT_USER_KEY=world.user_key)
    print(f"/reassign {bob.user}\ny", file=process.stdin, flush=True)
    read_until(process, "Handed to")
    bob.person.post(f"/elicitations/{question['id']}/reassign", json={"to": world.user}).raise_for_status()
    assert world.wait(question, 30)["responded_by"] == world.user


def test_the_terminal_says_why_it_cannot_reassign(world, elicit):
    world.ask(schema=CONFIRMATION)
    ran = elicit("inbox", stdin=b"/reassign bob\n", ELICIT_USER_KEY=world.user_key)
    assert "has no assignees" in ran.err and "still waiting" in ran.err
