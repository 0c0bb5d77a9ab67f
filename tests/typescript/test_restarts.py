import json

import pytest

from tests.support.timing import eventually
from tests.support.world import World
from tests.typescript.projects import output_of, script, settings_of, waited_for

pytestmark = pytest.mark.runs_once


def test_a_wait_outlasts_a_killed_server(bare, own_server):
    world = World(own_server)
    asking = script('console.log((await new Client({ retryFor: 0 }).ask("Still there?")).value)')
    with bare.started(*asking, settings=settings_of(world)) as process:
        [question] = waited_for(world, process)
        world.server.kill()
        world.server.start()
        world.respond(question, content={"answer": "yes"}).raise_for_status()
        assert output_of(process) == "yes\n"


def test_a_killed_agent_finds_its_cards_on_a_restarted_server(project, own_server):
    world = World(own_server)
    settings = settings_of(world)
    with project.started("resumable-agent.js", "run.json", "generateText", settings=settings) as killed:
        early, meanwhile, late = waited_for(world, killed, 3)
        world.respond(early).raise_for_status()
        killed.kill()
        assert killed.stdout.read() == ""
    world.server.kill()
    world.server.start()
    world.respond(meanwhile, "decline", comment="Too much").raise_for_status()

    with project.started("resumable-agent.js", "run.json", "agent.stream", settings=settings) as resumed:
        eventually(lambda: world.get(meanwhile)["collected_at"], timeout=60)
        assert [question["id"] for question in world.pending()] == [late["id"]]
        world.respond(late).raise_for_status()
        *ran, told = map(json.loads, output_of(resumed).splitlines())
    assert ran == [{"amount": 1, "note": "a\r\nb"}, {"amount": 3, "note": "a\r\nb"}]
    assert told == ["The person declined this call, so it did not run. Comment: Too much"]

    with project.started("resumable-agent.js", "new.json", "generateText", settings=settings) as new:
        assert {question["id"] for question in waited_for(world, new, 3)}.isdisjoint(
            question["id"] for question in (early, meanwhile, late)
        )
