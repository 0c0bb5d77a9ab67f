"""What a card says of its agent, its snooze and its handoff is so."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from elicit_app.core.inbox import SHOWN
from elicit_app.protocol import builders
from tests.support.browser import card, finish_requests, press
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION, form

TEXT = {"type": "string"}


def snooze(world, question, **later):
    until = datetime.now(UTC) + timedelta(**later)
    return world.person.post(f"/elicitations/{question['id']}/snooze", json={"until": until.isoformat()})


def inbox(world):
    return [one["id"] for one in world.person.get("/inbox").json()["results"]]


def test_a_snoozed_card_is_marked_for_that_person_alone(world, tabs):
    question = world.ask()
    snooze(world, question, hours=1).raise_for_status()
    mine, theirs = (card(tabs.open(one), question) for one in (world, world.colleague()))
    expect(mine.and_(mine.page.locator("[data-snoozed]"))).to_contain_text("Snoozed until")
    expect(mine.get_by_role("button", name="Bring back")).to_be_visible()
    expect(theirs).not_to_contain_text("Snoozed")
    assert theirs.get_attribute("data-snoozed") is None


@pytest.mark.browser_only
def test_snoozes_beyond_the_snapshots_list_are_fetched_only_when_they_change(world, tabs):
    questions = [world.ask(schema=CONFIRMATION) for _ in range(SHOWN + 2)]
    *sooner, beyond, last = questions
    for question in sooner:
        snooze(world, question, hours=1).raise_for_status()
    snooze(world, beyond, hours=2).raise_for_status()
    page = tabs.open(world)

    def fetches():
        finish_requests(page)
        return sum(request.url.endswith(f"{beyond['id']}/card") for request in page.requests())

    expect(page.locator("#chat-list .count")).to_have_text("1")
    page.wait_for_load_state("networkidle")
    before = fetches()
    world.ask()
    expect(page.locator("#chat-list .count")).to_have_text("2")
    assert fetches() == before
    snooze(world, last, hours=3).raise_for_status()
    expect(card(page, last)).to_contain_text("Snoozed until")
    world.person.post(f"/elicitations/{beyond['id']}/snooze", json={"until": None}).raise_for_status()
    expect(card(page, beyond)).not_to_contain_text("Snoozed until")
    expect(tabs.visit(page, world, "/inbox").locator("#snoozed-count")).to_have_text(f"({SHOWN + 1})")


def test_a_card_names_its_revision_and_its_one_text_box(world, tabs):
    boxes = {
        world.ask(schema=schema)["id"]: label
        for schema, label in [
            (form(why=TEXT), "Why"),
            (form(["name"], why=TEXT, name=TEXT), "Name"),
            (form(why=TEXT, name=TEXT), None),
            (form(["day"], day={**TEXT, "format": "date"}), None),
            (CONFIRMATION, None),
        ]
    }
    old = world.ask()
    new = world.ask(replaces=old["id"], assignees=[world.colleague().user])
    page = tabs.open(world)
    expect(card(page, old)).to_have_attribute("data-replaced-by", new["id"])
    for id, label in {**boxes, old["id"]: None, new["id"]: None}.items():
        shown = card(page, {"id": id})
        name = label and shown.get_by_label(label, exact=True).get_attribute("name")
        assert shown.get_attribute("data-text-answer") == name


def test_a_failed_handoffs_message_is_owed_until_the_person_next_writes(world, tabs):
    question = world.ask(
        schema=builders.form({"x": builders.choice([builders.new_session("a", prefill="Plan")])})
    )
    world.respond(question, content={"x": "a"}).raise_for_status()
    world.agent.post(f"/elicitations/{question['id']}/handoff", json={"status": "failed"}).raise_for_status()
    world.say("The agent's own words settle nothing.")
    expect(card(tabs.open(world), question)).to_have_attribute("data-failed-prefill", "Plan")

    world.person.post(f"/chats/{world.chat_id}/messages", json={"text": "Plan"}).raise_for_status()
    elsewhere = tabs.open(world)
    shown = card(elsewhere, question)
    expect(shown.locator("footer")).to_contain_text("The new session did not start. Its message was: Plan")
    assert shown.get_attribute("data-failed-prefill") is None
    expect(elsewhere.locator("#composer textarea")).to_have_value("")


def test_a_snooze_past_the_deadline_is_refused_on_a_page(world, tabs):
    question = world.ask(expires_in=40)
    shown = card(tabs.open(world, "/inbox"), question)
    press(shown, "Later")
    press(shown, "For an hour")
    expect(shown).to_contain_text(
        re.compile(r"Not snoozed: it would expire first. Its deadline is in \d+ sec")
    )
    assert inbox(world) == [question["id"]]


def test_a_programs_snooze_ends_before_the_deadline(world):
    soon, later = world.ask(expires_in=40), world.ask(expires_in=5 * 60 + 3)
    for question in (soon, later):
        snooze(world, question, hours=1).raise_for_status()
    assert inbox(world) == [soon["id"]]
    eventually(lambda: inbox(world) == [soon["id"], later["id"]])


def test_a_programs_snooze_leaves_time_to_answer(world):
    question = world.ask(expires_in=40)
    snooze(world, question, seconds=35).raise_for_status()
    assert inbox(world) == [question["id"]]


def test_a_card_says_whether_an_ask_back_will_be_heard(world, page):
    question = world.ask(schema=CONFIRMATION)
    shown = card(page, question)
    press(shown, "Ask back")
    box, line = shown.locator(".ask-back input"), shown.locator(".hearing")
    expect(line).to_be_visible()
    expect(box).to_have_accessible_description("The agent is not listening now, so a reply may never come.")
    world.wait(question, 0, wake_on_message="true")
    expect(line).to_have_text("The agent is listening. It gets what you ask at once.")
    with ThreadPoolExecutor() as pool:
        pool.submit(world.wait, question, 20)
        expect(line).to_contain_text("The agent is not listening for messages")
        expect(shown.locator(".presence")).to_have_text("The agent is waiting now, for an answer only")
        box.fill("Which cluster?")
        box.press("Enter")
        expect(line).to_contain_text("Posted, but the agent is not listening for messages")
        world.wait(question, 0, wake_on_message="true")
        expect(line).to_have_text("The agent is listening. It has yet to reply.")
        world.respond(question)


def test_an_agent_that_left_with_the_message_is_not_said_to_have_missed_it(world, page):
    question = world.ask(schema=CONFIRMATION)
    line = card(page, question).locator(".hearing")

    def ask_back(text):
        body = {"text": text, "about": question["id"]}
        return world.person.post(f"/chats/{world.chat_id}/messages", json=body).json()["id"]

    listening = {"wake_on_message": "true", "after": ask_back("Why?")}
    # Hanging up ends its presence sooner than a wait that returns.
    with pytest.raises(httpx.ReadTimeout):
        world.agent.get(f"/elicitations/{question['id']}/wait", params=listening, timeout=0.5)
    expect(line).to_have_text("The agent was given the message. It has yet to reply.")
    ask_back("And when?")
    expect(line).to_contain_text("Posted, but the agent is not listening now")
