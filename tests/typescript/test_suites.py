"""Runs the files in clients/typescript/test against a real server."""

import re

import pytest

from tests.support.world import World
from tests.typescript.projects import PACKAGE, settings_of

pytestmark = pytest.mark.runs_once

WEBHOOKS = "webhooks.test.js"
SUITES = sorted(path.name for path in PACKAGE.glob("test/*.test.js") if path.name != WEBHOOKS)


def run_suite(project, name, world, **extra):
    settings = settings_of(world) | {"ELICIT_USER_KEY": world.user_key, "AGENT_NAME": world.agent_name}
    report = project.node("--test-reporter=tap", name, settings=settings | extra)
    assert re.search(r"^# pass [1-9]\d*\n# fail 0\n# cancelled 0\n# skipped 0$", report, re.MULTILINE), report


@pytest.mark.parametrize("name", SUITES)
def test_suite(project, world, name):
    run_suite(project, name, world)


def test_the_adapter_on_version_7(project_on_ai7, world):
    run_suite(project_on_ai7, "ai.test.js", world, AI_VERSION="7")


def test_webhooks_after_a_rotation(project, own_server):
    world = World(own_server)
    old = world.agent.get("/webhook").json()["secret"]
    world.server.django(
        "from elicit_app.core import agents; from elicit_app.models import Agent\n"
        f"agents.rotate_secret(Agent.objects.get(name={world.agent_name!r})); result = None"
    )
    run_suite(project, WEBHOOKS, world, OLD_SECRET=old)
