"""An item that is huge, or cannot be drawn, leaves its page and its sockets working."""

import json
import re

import pytest
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from elicit_app.cards.card import NOT_WHOLE
from elicit_app.core import frames, messages
from elicit_app.models import Elicitation, Message
from elicit_app.rendering import text
from tests.support.browser import card, expect_status, press
from tests.support.team import signed_in
from tests.support.world import CONFIRMATION, World, form

# No release stores this, but any drawing code may one day meet a schema that makes it raise.
UNDRAWABLE = {"type": "object", "properties": {}, "x-elicit": {"context": 5, "command": 5}}


def test_pages_and_polls_show_the_rest(team):
    team.ask("Sound?", CONFIRMATION)
    broken = team.ask("Drop <b>all</b>?", CONFIRMATION)
    client = signed_in(team.person)
    paths = (f"/chats/{team.chat.id}", "/inbox", f"/poll/chats/{team.chat.id}?after=0")
    Elicitation.objects.filter(pk=broken.id).update(schema=UNDRAWABLE)
    for path in paths:
        shown = client.get(path).text
        assert "Drop &lt;b&gt;all&lt;/b&gt;?" in shown and NOT_WHOLE in shown
        assert "Sound?" in shown and shown.count(">Confirm<") == 1


def test_a_message_that_cannot_be_drawn_is_plain_text(team, monkeypatch):
    question = team.ask()
    Message.objects.create(chat=team.chat, seq=0, agent=team.agent, text="**Boom** <i>")
    monkeypatch.setattr(text, "_as_markdown", lambda words: 1 / 0 if "Boom" in words else words)
    shown = signed_in(team.person).get(f"/chats/{team.chat.id}").text
    assert "**Boom** &lt;i&gt;" in shown and question.id in shown


def test_a_programs_socket_gets_past_a_record_that_cannot_be_made(team):
    broken, sound = (team.respond(team.ask(schema=CONFIRMATION)) for _ in range(2))
    Elicitation.objects.filter(pk=broken.id).update(dialect="unipi", origin=None)
    found = map(json.loads, frames.of_chat(team.asker, team.chat.id, 0, frames.with_records).frames)
    closed = [frame for frame in found if frame["type"] == "elicitation.closed"]
    assert [frame.get("elicitation", {}).get("id") for frame in closed] == [None, sound.id]


def test_a_bad_question_still_expires_and_is_listed(team):
    bad, sound = team.ask(), team.ask()
    Elicitation.objects.filter(pk=bad.id).update(schema={"x-elicit": 7}, dialect="unipi")
    Elicitation.objects.filter(chat=team.chat).update(expires_at=timezone.now())
    client = Client(headers={"host": "localhost", "authorization": f"Bearer {team.secret}"})
    listed = [(one["id"], one["status"]) for one in client.get("/api/v1/elicitations").json()["results"]]
    assert listed == [(sound.id, "EXPIRED"), (bad.id, "EXPIRED")]


def test_large_items_come_a_few_to_a_page_and_none_is_lost(team):
    pending = team.ask()
    said = [messages.post(team.chat.id, f"{n} " + "x" * 400_000, by=team.asker)[0].id for n in range(5)]
    client = signed_in(team.person)
    page = client.get(f"/chats/{team.chat.id}").text
    assert pending.id in page and [key in page for key in said] == [False, False, True, True, True]
    [before] = re.findall(r'data-before="(\d+)"', page)
    earlier = client.get(f"/chats/{team.chat.id}/before/{before}").json()
    ids = [re.search(r'<li id="(\w+)"', html)[1] for html in earlier["items"]]
    assert (ids, earlier["before"]) == ([pending.placeholder_id, *said[:2]], 0)


@pytest.mark.browser_only
def test_a_card_that_breaks_on_screen_can_only_be_refused(start_server, tabs):
    world = World(start_server())
    question = world.ask(schema=CONFIRMATION)
    chat, inbox = tabs.open(world), tabs.open(world, "/inbox")
    world.server.django(f"Elicitation.objects.filter(pk={question['id']!r}).update(schema={UNDRAWABLE!r})")
    world.say("One more thing", about=question["id"])
    for page in (chat, inbox):
        expect(card(page, question)).to_contain_text(NOT_WHOLE)
        expect(card(page, question).get_by_role("button")).to_have_text(["Decline", "Cancel"])
    press(card(chat, question), "Decline")
    for page in (chat, inbox):
        expect_status(card(page, question), "DECLINED")
    expect(card(chat, world.ask())).to_be_visible()


@pytest.mark.browser_only
def test_two_thousand_options_and_a_long_message_arrive_live(world, page):
    world.say("word " * 110_000)
    options = [f"Option number {n}" for n in range(2000)]
    question = world.ask(schema=form(["pick"], pick={"enum": options}))
    shown = card(page, question)
    shown.get_by_label("Search the options").fill("number 1999")
    shown.get_by_text("Option number 1999").click()
    press(shown, "Confirm")
    assert world.wait(question)["content"] == {"pick": "Option number 1999"}
    expect(shown).to_contain_text("Collected by the agent")
