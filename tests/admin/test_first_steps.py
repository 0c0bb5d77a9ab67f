"""The pages end in commands and links. These tests run and open those very ones, on a real server."""

import json
import re
import sys
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.admin.pages import address, submit, text
from tests.integrations.email.mailbox import Mailbox
from tests.light_client.machine import finish
from tests.support.browser import press
from tests.support.hands import button
from tests.support.server import ROOT, eventually
from tests.support.world import World


def answer_yes(world):
    [question] = eventually(lambda: world.person.get("/inbox").json()["results"], timeout=60)
    world.respond(question, content={"answer": "Yes"}).raise_for_status()


def printed(process):
    ran = finish(process)
    assert ran.code == 0, ran.err
    return json.loads(ran.out)


def follow(page, *links):
    for name in links:
        page.get_by_role("link", name=name, exact=True).click()


def tick(page, picker, name):
    page.get_by_role("group", name=picker, exact=True).get_by_role("checkbox", name=name).check()


@pytest.mark.browser_only
def test_a_person_connects_an_agent_from_settings(tabs, world, machine):
    page = tabs.open(world, "/settings")
    page.get_by_label("Agent name").fill(world.agent_name.upper())
    press(page, "Connect an agent")
    expect(page.get_by_text("That name is taken.")).to_be_in_viewport()
    expect(page.get_by_label("Agent name")).to_be_focused()
    page.get_by_label("Agent name").fill(f"{world.user} laptop")
    press(page, "Connect an agent")
    light, whole = (page.locator(part).text_content() for part in ("#command", "#whole-command"))

    for command, variables in ((light, {}), (whole, {"PATH": Path(sys.executable).parent})):
        asking = machine.start("/bin/sh", "-c", command, **variables)
        answer_yes(world)
        assert printed(asking) == {"answer": "Yes"}

    page.reload()
    expect(page.locator("#command")).to_have_count(0)
    press(page, f"Disconnect {world.user} laptop")
    expect(page.get_by_text("is disconnected")).to_be_visible()
    assert "revoked" in machine.run("/bin/sh", "-c", light).err


def test_a_grant_that_is_not_yet_saved_counts_for_the_key(root, team):
    added = submit(root, "/admin/elicit/agent/add/", {"name": "scout", "people": None, "_key": "yes"})
    assert "cannot ask anyone yet" in text(added) and 'id="command"' not in added.text
    scout = added.context["owner"]

    saved = submit(root, address(scout), {"people": team.person.pk, "_key": "yes"})
    chats = [submit(root, saved.url).context["chat"] for _ in range(2)]
    assert chats[0] == chats[1] and sorted(map(str, chats[0].members.all())) == ["ada", "scout"]


def test_a_new_agent_asks_in_the_chat_that_it_joins(root, team):
    added = submit(root, "/admin/elicit/agent/add/", {"name": "scout", "chats": team.chat.id, "_key": "yes"})
    assert f"ELICIT_CHAT_ID={team.chat.id}" in added.text
    assert team.chat.members.filter(agent__name="scout").exists()


@pytest.mark.browser_only
@pytest.mark.timeout(400)
def test_ten_people_are_escalated_to_by_following_the_manual(tabs, start_server, machine):
    """The numbered steps of docs/teams.md."""
    with closing(Mailbox()) as mailbox:
        server = start_server(
            ELICIT_EMAIL_HOST="127.0.0.1", ELICIT_EMAIL_PORT=mailbox.port, ELICIT_EMAIL_FROM="e@example.com"
        )
        owner = World(server, user="owner", agent="assistant")
        page = tabs.open(owner, "/admin/")
        groups = {
            "oncall": [f"engineer{n}@example.com" for n in range(8)],
            "leads": ["kim@example.com", "lee@example.org"],
        }
        for group in groups:
            follow(page, "Groups", "Add group")
            page.get_by_label("Name").fill(group)
            press(page, "Save")

        follow(page, "Agents", "Add agent")
        page.get_by_label("Name").fill("deployer")
        press(page, "Save and make a key")
        first_command = page.locator("#command").text_content()
        asking = machine.start("/bin/sh", "-c", first_command)
        answer_yes(owner)
        assert printed(asking) == {"answer": "Yes"}

        for group, addresses in groups.items():
            follow(page, "People", "Invite people")
            page.get_by_label("Email addresses").fill("\n".join(addresses))
            tick(page, "Groups", group)
            tick(page, "Chats", "deployer")
            press(page, "Invite")
            expect(page.get_by_text("Mailed", exact=True)).to_have_count(len(addresses), timeout=60_000)

        everyone = [*groups["oncall"], *groups["leads"]]
        for person in everyone:
            page.context.clear_cookies()
            [link] = re.findall(r"http\S+", mailbox.wait(person).get_content())
            # As a scanner that runs scripts would, and then as its person.
            for _ in range(2 if person == everyone[0] else 1):
                page.goto(link, wait_until="networkidle" if person == everyone[0] else "load")
            press(page, f"Sign in as {person.partition('@')[0]}")
            expect(page.get_by_role("link", name="set a password")).to_be_visible()

        [command] = re.findall(r"elicit-client ask .*", (ROOT / "docs/teams.md").read_text())
        exports = first_command.rpartition("\n")[0]
        asking = machine.start("/bin/sh", "-c", f"{exports}\n{command.replace(' 300:', ' 2:')}")
        for person in everyone:
            eventually(
                lambda to=person: any("Fail over" in mail["Subject"] for mail in mailbox.to(to)), timeout=60
            )

        page.goto(f"{server.url}/inbox")
        confirm = button(page.locator("[data-elicitation-id]"), "Confirm")
        confirm.hover()
        confirm.click()
        assert printed(asking) == {}
        [latest, _] = owner.person.get("/elicitations").json()["results"]
        assert (latest["responded_by"], latest["escalations"][0]["told"]) == ("lee", ["kim", "lee"])
