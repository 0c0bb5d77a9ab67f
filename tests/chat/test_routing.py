"""Groups, priority, steps and reassigning, on open pages."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import card, expect_status, press
from tests.support.calls import shell
from tests.support.hands import TIME_TO_READ_MS, aim, button, expect_said, open_still, statuses, wait
from tests.support.oncall import remove, set_group
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.browser_only


def order(page):
    return page.locator("#inbox .card").evaluate_all("(cards) => cards.map((card) => card.id)")


def test_open_pages_follow_the_group_and_keep_a_draft(world, tabs):
    other = world.colleague()
    question = world.ask("Which host?", assignees=[set_group(world.user, other)])
    chat, inbox = tabs.open(world), tabs.open(world, "/inbox")
    box = card(chat, question).get_by_role("textbox", name="Answer")
    expect(box).to_have_count(0)
    expect(card(chat, question)).to_contain_text("not yours to answer")

    set_group(world.user, world)
    box.fill("db-2")
    expect(button(card(inbox, question), "Confirm")).to_be_visible()
    expect(chat.locator("#sidebar [data-total]")).to_have_text("1")

    set_group(world.user, server=world.server)
    expect(card(chat, question)).to_contain_text("Nobody is left who can answer")
    expect(box).to_have_count(0)
    expect(card(inbox, question)).to_have_count(0)

    set_group(world.user, world)
    expect(box).to_have_value("db-2")
    expect(card(chat, question)).not_to_contain_text("Nobody is left")
    remove(world, agent__name=world.agent_name)
    for page in (chat, inbox):
        expect(card(page, question)).to_contain_text("The agent that asked was removed")
    expect(box).to_have_value("db-2")


def test_a_step_brings_the_card_and_shows_on_it(world, tabs):
    first = world.colleague()
    inbox = tabs.open(world, "/inbox")
    steps = [{"after": 1, "to": [world.user]}, {"after": 600, "to": [first.user]}]
    shown = card(inbox, world.ask(schema=CONFIRMATION, assignees=[first.user], escalate=steps))
    expect(shown.locator(".moves > li > span")).to_have_text(
        [f"Escalated to {world.user}", f"Unless it is answered, escalates to {first.user}"]
    )
    press(shown, "Confirm")
    expect_status(shown, "ACCEPTED")


def test_handing_over_from_the_card(world, tabs):
    receiver = world.colleague()
    question = world.ask("", call=shell("make deploy"), assignees=[world.user])
    page, theirs = tabs.open(world), tabs.open(receiver, "/inbox")
    shown = card(page, question)
    press(shown, "Reassign")
    for _ in range(2):
        page.keyboard.press("Escape")
    press(shown, "Reassign")
    press(shown, "Hand over")
    expect_said(page, "Choose a person")
    shown.get_by_label("Hand it to").select_option(receiver.user)
    shown.get_by_label("Note for them").fill("Check the backup <b>first</b>")
    page.keyboard.press("Enter")
    expect_said(page, "A note goes with Hand over")
    button(shown, "Hand over").dblclick()

    expect(shown).to_contain_text(f"{world.user} handed it to {receiver.user}")
    expect(button(shown, "Run")).to_have_count(0)
    assert statuses(world, page, question) == ["PENDING"]
    # A row would hide the note, so it cannot be approved unopened.
    press(card(theirs, question), "Review")
    expect(card(theirs, question).locator(".moves q")).to_have_text("Check the backup <b>first</b>")


@pytest.mark.parametrize("grouping", ["session", "none"])
def test_an_urgent_card_leads_and_moves_nothing_under_the_pointer(world, tabs, grouping):
    low = world.ask("Tidy up?", schema=CONFIRMATION, priority="low")
    page = open_still(tabs, world, f"/inbox?group={grouping}")
    expect(page.locator("#connection")).to_have_attribute("data-state", "live")
    first, second = (world.ask(message, schema=CONFIRMATION) for message in ("Deploy?", "Migrate?"))
    expect(card(page, second)).to_be_visible()
    wait(page, TIME_TO_READ_MS)
    spot = aim(card(page, first))
    page.mouse.move(*spot)

    urgent = world.ask("Fail over?", schema=CONFIRMATION, priority="urgent")
    expect(card(page, urgent).locator("header")).to_contain_text("Urgent")
    assert aim(card(page, first)) == pytest.approx(spot, abs=1)
    assert order(page) == [one["id"] for one in (urgent, first, second, low)]
    page.get_by_role("button", name="1 urgent above").click()
    expect(button(card(page, urgent), "Confirm")).to_be_in_viewport()
    expect(page.locator("#to-above")).to_be_hidden()
    page.reload()
    assert order(page) == [one["id"] for one in (urgent, first, second, low)]
    assert len(world.pending()) == 4


@pytest.mark.parametrize("grouping", ["session", "agent"])
def test_a_row_under_the_urgent_heading_says_whose_it_is(world, tabs, grouping):
    question = world.ask(
        "", call=shell("make deploy"), priority="urgent", session={"id": "1", "label": "release"}
    )
    row = card(tabs.open(world, f"/inbox?group={grouping}"), question).locator(".line")
    for name in (world.agent_name, "release"):
        expect(row.get_by_text(name)).to_be_visible()
