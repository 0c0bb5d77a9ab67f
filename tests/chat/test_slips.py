"""Clicks and taps in a hurry: what is stored is what was aimed at, and what is ignored says so."""

import pytest
from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.support.browser import card, expect_status
from tests.support.hands import (
    PHONE,
    TIME_TO_READ_MS,
    SlowNetwork,
    aim,
    button,
    centre,
    expect_said,
    expect_sent,
    open_still,
    read_and_press,
    statuses,
    still_page,  # noqa: F401
    wait,
)
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.browser_only


def confirmations(world, count):
    return [world.ask(f"Step {number}?", schema=CONFIRMATION) for number in range(count)]


def fill_the_screen(world):
    for number in range(14):
        world.say(f"Line {number}")


def test_a_refusal_does_not_hide_the_question(world, tabs):
    page = open_still(tabs, world, **PHONE)
    shown = card(page, world.ask(schema=CONFIRMATION))
    page.touchscreen.tap(*aim(shown))
    expect_said(page, "only just come up")
    words = shown.locator(".question").bounding_box()
    assert page.locator("#bubble").bounding_box()["y"] >= words["y"] + words["height"]


def test_a_card_that_arrives_does_not_move_the_button_that_the_mouse_is_heading_for(world, tabs):
    fill_the_screen(world)
    [first] = confirmations(world, 1)
    page = open_still(tabs, world)
    spot = aim(card(page, first))
    page.mouse.move(spot[0], 200)
    second = world.ask(schema=CONFIRMATION)
    expect(card(page, second)).to_be_attached()
    page.mouse.click(*spot)
    assert statuses(world, page, first, second) == ["ACCEPTED", "PENDING"]


def test_a_click_for_a_card_that_the_chat_scrolled_away_is_ignored_aloud(world, tabs):
    fill_the_screen(world)
    [first] = confirmations(world, 1)
    page = open_still(tabs, world)
    spot = aim(card(page, first))
    second = world.ask(schema=CONFIRMATION)
    expect(button(card(page, second), "Confirm")).to_be_in_viewport()
    page.mouse.click(*spot)
    expect_said(page, "Not sent")
    assert statuses(world, page, first, second) == ["PENDING", "PENDING"]
    wait(page, 600)
    page.mouse.click(*aim(card(page, second)))
    assert statuses(world, page, first, second) == ["PENDING", "ACCEPTED"]


@pytest.mark.parametrize("path", [None, "/inbox"])
def test_a_second_tap_on_a_quorum_is_no_veto(world, tabs, path):
    world.colleague()
    question = world.ask(schema=CONFIRMATION, quorum=2)
    page = open_still(tabs, world, path, **PHONE)
    shown = card(page, question)
    spot, decline = aim(shown), aim(shown, "Decline")
    page.touchscreen.tap(*spot)
    expect(shown).to_contain_text("1 of 2 approvals")
    for pause in (300, 700, 1000):
        wait(page, pause)
        page.touchscreen.tap(*spot)
        expect_said(page, "Your vote is already in")
    assert statuses(world, page, question) == ["PENDING"]
    assert centre(button(shown, "Decline")) == decline


def test_a_changed_vote_does_not_carry_the_old_comment(world, page):
    world.colleague()
    question = world.ask(schema=CONFIRMATION, quorum=2)
    shown = card(page, question)
    read_and_press(shown, "Comment")
    page.keyboard.type("Looks safe")
    read_and_press(shown, "Confirm")
    expect(shown).to_contain_text("1 of 2 approvals")
    expect(shown.get_by_role("textbox", name="Comment")).to_have_value("")
    page.reload()
    read_and_press(shown, "Decline")
    outcome = world.wait(question)
    assert (outcome["status"], outcome["comment"]) == ("DECLINED", None)


def test_closing_the_drawer_presses_nothing_behind_it(world, tabs):
    [question] = confirmations(world, 1)
    page = open_still(tabs, world, **PHONE)
    box = button(card(page, question), "Cancel").bounding_box()
    spot = box["x"] + box["width"] - 4, box["y"] + box["height"] / 2
    drawer = page.get_by_role("navigation", name="Chats")
    button(page, "Chats").tap()
    assert drawer.bounding_box()["width"] < spot[0]
    page.touchscreen.tap(*spot)
    expect(drawer).to_be_hidden()
    wait(page, 600)
    page.touchscreen.tap(*spot)
    expect_said(page, "Not sent")
    assert statuses(world, page, question) == ["PENDING"]

    button(page, "Chats").tap()
    button(page, "Close the menu").tap()
    expect(drawer).to_be_hidden()


@pytest.mark.parametrize("place", [0, 1], ids=["at the top", "as the page turns"])
def test_a_second_tap_in_the_inbox_does_not_reach_the_next_card(world, tabs, place):
    questions = confirmations(world, 7)
    page = open_still(tabs, world, "/inbox", **PHONE)
    for question in questions[: place + 1]:
        spot = aim(card(page, question))
        page.touchscreen.tap(*spot)
        expect_status(card(page, question), "ACCEPTED")
        expect_sent(page)
    wait(page, 900)
    page.touchscreen.tap(*spot)
    expect_said(page, "already")
    assert statuses(world, page, *questions) == ["ACCEPTED"] * (place + 1) + ["PENDING"] * (6 - place)


@pytest.mark.parametrize("path", [None, "/inbox"])
def test_a_card_that_leaves_a_short_list_moves_no_other(world, tabs, path):
    first, second, third = confirmations(world, 3)
    page = open_still(tabs, world, path, **{**PHONE, "viewport": {"width": 390, "height": 844}})
    gone, kept = aim(card(page, first)), aim(card(page, second))
    world.agent.post(f"/elicitations/{first['id']}/cancel")
    expect_status(card(page, first), "CANCELLED")
    page.touchscreen.tap(*gone)
    expect_said(page, "that question has just gone")
    wait(page, 1700)
    assert centre(button(card(page, second), "Confirm")) == pytest.approx(kept, abs=1)
    page.touchscreen.tap(*kept)
    assert statuses(world, page, second, third) == ["ACCEPTED", "PENDING"]


@pytest.mark.parametrize("path", [None, "/inbox"])
def test_a_button_that_has_not_moved_works_whatever_happens_around_it(world, tabs, path):
    questions = confirmations(world, 2)
    page = open_still(tabs, world, path, **PHONE)
    spot = aim(card(page, questions[1]))
    questions += confirmations(world, 4)
    world.respond(questions[0], "decline")
    expect_status(card(page, questions[0]), "DECLINED")
    expect(card(page, questions[-1])).to_be_attached()
    page.touchscreen.tap(*spot)
    assert statuses(world, page, *questions) == ["DECLINED", "ACCEPTED", *["PENDING"] * 4]


def test_a_click_just_after_an_edit_does_not_accept_the_new_words(world, page):
    question = world.ask(schema=CONFIRMATION)
    scope = world.say("Only staging", about=question["id"])
    shown = card(page, question)
    expect(shown).to_contain_text("Only staging")
    wait(page, TIME_TO_READ_MS)
    spot = aim(shown)
    world.agent.patch(f"/chats/{world.chat_id}/messages/{scope['id']}", json={"text": "Production too"})
    expect(shown).to_contain_text("Production too")
    page.mouse.click(*spot)
    expect_said(page, "Not sent")
    assert statuses(world, page, question) == ["PENDING"]


def test_a_slow_answer_shows_that_it_is_on_its_way_and_is_sent_once(world, page):
    [question] = confirmations(world, 1)
    shown = card(page, question)
    network = SlowNetwork(page, "**/respond")
    spot, decline = aim(shown), aim(shown, "Decline")
    wait(page, TIME_TO_READ_MS)
    page.mouse.click(*spot)
    expect(shown).to_have_attribute("aria-busy", "true")
    wait(page, 600)
    expect_said(page, "Sending…")
    assert centre(shown.locator("button.sending")) == spot
    for again in (spot, decline):
        page.mouse.click(*again)
        expect_said(page, "still on its way")
    network.next().continue_()
    expect_status(shown, "ACCEPTED")
    assert network.held == []


@pytest.mark.parametrize("has_arrived", [True, False])
def test_a_closed_card_does_not_ask_for_another_try(world, page, has_arrived):
    [question] = confirmations(world, 1)
    shown = card(page, question)
    network = SlowNetwork(page, "**/respond")
    read_and_press(shown, "Confirm")
    wait(page, 600)
    expect_said(page, "Sending…")
    route = network.next()
    if has_arrived:
        route.fetch()
    else:
        world.agent.post(f"/elicitations/{question['id']}/cancel")
    expect_status(shown, "ACCEPTED" if has_arrived else "CANCELLED")
    route.abort()
    expect(page.locator("#bubble")).to_be_empty()
    alerts = [] if has_arrived else ["This question closed before that arrived."]
    expect(shown.get_by_role("alert")).to_have_text(alerts)


@pytest.mark.parametrize("path", [None, "/inbox"])
def test_the_second_step_comes_into_view_and_not_under_the_finger(world, tabs, path):
    fill_the_screen(world)
    script = "\n".join(f"rm -rf ./build/{number}" for number in range(30))
    question = world.ask(schema=builders.command(script), danger=True)
    page = open_still(tabs, world, path, **PHONE)
    shown = card(page, question)
    button(shown, "I understand").evaluate("it => it.scrollIntoView({block: 'end'})")
    spot = aim(shown, "I understand")
    wait(page, 100)
    for _ in range(3):
        page.touchscreen.tap(*spot)
        wait(page, 700)
    assert statuses(world, page, question) == ["PENDING"]
    page.touchscreen.tap(*aim(shown, "Run"))
    assert world.wait(question)["status"] == "ACCEPTED"
    expect_sent(page)
    expect(button(card(page, world.ask(schema=CONFIRMATION)), "Confirm")).to_be_in_viewport()


def test_a_parked_mouse_does_not_stop_the_chat_following(world, tabs):
    fill_the_screen(world)
    [first] = confirmations(world, 1)
    page = open_still(tabs, world)
    page.mouse.move(*aim(card(page, first)))
    wait(page, 100)
    page.keyboard.type("Still here\n")
    expect(page.locator(".item.own")).to_be_in_viewport()
    expect(button(card(page, world.ask(schema=CONFIRMATION)), "Confirm")).to_be_in_viewport()
