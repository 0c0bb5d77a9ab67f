"""A channel is its own package and its settings, and nothing else knows it."""

import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from django.conf import settings

from tests.integrations.outbox import pages, settled
from tests.support.server import ROOT, Server, migrated
from tests.support.world import CONFIRMATION, World

# An email address is also a kind of field and a part of an account, so that word alone proves nothing.
SIGNS = {
    "email": r"integrations\.email|core\.mail|smtp|email_host|by_email|(channel|kind)\W{1,5}email",
    # Git pushes too, and so does the event log.
    "push": r"integrations\.push|web.?push|pushmanager|serviceworker|(channel|kind)\W{1,5}push"
    r"|[\"'/]push[/-]|== [\"']push",
    "telegram": r"telegram",
    "webhook": r"integrations\.webhook|AgentWebhook|[\"']webhook[\"']|\.WEBHOOK\b",
}


@pytest.fixture
def exchange(receiver):
    return receiver.hook(204, 204, 410)


@pytest.fixture
def with_pager(tmp_path, exchange):
    server = Server(migrated(tmp_path), PAGER_URL=exchange.url)
    with closing(server), server.log_path.open("w") as log:
        command = [sys.executable, "-m", "tests.integrations.pager.serve", "serve", f"--port={server.port}"]
        server.process = subprocess.Popen(command, cwd=ROOT, env=server.environment, stdout=log, stderr=log)
        yield server.ready()


def test_a_made_up_channel_gets_settings_routes_notices_and_the_admin(with_pager, exchange):
    world = World(with_pager, staff=True)
    site = pages(world)
    assert "Pager number" in site.get("/settings").text
    assert site.get("/settings/pager/coverage").text == "Everywhere."
    assert "not saved" in site.post("/settings/channels", data={"pager_number": "x", "notify_delay": 0}).text
    site.post("/settings/channels", data={"pager_number": "555", "notify_delay": 0})

    question = world.ask(schema=CONFIRMATION)
    settled(world, question, "sent")
    world.respond(question)
    assert exchange.wait(1).data == {"to": "555", "kind": "notice", "about": question["id"]}
    assert exchange.wait(2).data == {"to": "555", "kind": "update", "about": question["id"]}

    settled(world, world.ask(), "failed")
    listed = site.get("/admin/elicit/delivery/?channel=pager").text
    assert f"Pager notice to {world.user}" in listed and "The exchange said 410." in listed
    assert "Pager notice" not in site.get("/admin/elicit/delivery/?channel=webhook").text


def sources():
    for folder in ("elicit_app", "templates", "static"):
        for path in (ROOT / folder).rglob("*"):
            # A migration says what once was.
            if path.suffix in (".py", ".html", ".js", ".css") and "migrations" not in path.parts:
                yield path


@pytest.mark.runs_once
@pytest.mark.parametrize("package", settings.ELICIT_CHANNELS)
def test_nothing_outside_its_package_names_a_channel(package):
    name = package.rpartition(".")[2]
    home = ROOT / Path(*package.split("."))
    sign = re.compile(SIGNS.get(name, rf"integrations\.{name}|[\"']{name}[\"']"), re.IGNORECASE)
    naming = [path for path in sources() if sign.search(path.read_text())]
    assert naming, "The pattern does not even find the channel itself."
    assert [str(path.relative_to(ROOT)) for path in naming if not path.is_relative_to(home)] == []
