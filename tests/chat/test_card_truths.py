"""What a card says of its agent, its snooze and its handoff is so."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.support.browser import card
from tests.support.world import CONFIRMATION, form

TEXT = {"type": "string"}


def snooze(world, question, **later):
    until = datetime.now(UTC) + timedelta(**later)
    return world.person.post(f"/elicitations/{question['id']}/snooze", json={"until": until.isoformat()})


def test_a_snoozed_card_is_marked_for_that_person_alone(world, tabs):
    question = world.ask()
    snooze(world, question, hours=1).raise_for_status()
    mine, theirs = (card(tabs.open(one), question) for one in (world, world.colleague()))
    expect(mine.and_(mine.page.locator("[data-snoozed]"))).to_contain_text("Snoozed until")
    expect(mine.get_by_role("button", name="Bring back")).to_be_visible()
    expect(theirs).not_to_contain_text("Snoozed")
    assert theirs.get_attribute("data-snoozed") is None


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
