"""Which question a line in the composer answers, if any, and that the line is never lost or doubled."""

import pytest
from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.support.browser import card, expect_status, finish_requests, press
from tests.support.hands import (
    PHONE,
    TIME_TO_READ_MS,
    TIME_TO_SEE_MS,
    SlowNetwork,
    button,
    composer,
    expect_marked,
    expect_noted,
    expect_said,
    expect_sent,
    open_still,
    read_and_press,
    statuses,
    still_page,  # noqa: F401
    wait,
)
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.browser_only

PICK = builders.form({"x": builders.choice(["a", "b", "c"])})
HANDOFF = builders.form({"x": builders.choice([builders.new_session("work", prefill="Carry on"), "stop"])})


def written(world, page):
    finish_requests(page)
    return [message["text"] for message in world.messages() if message["role"] == "user"]


@pytest.mark.parametrize("device", [PHONE, {}], ids=["phone", "desktop"])
def test_y_answers_the_question_above_it_and_never_one_out_of_sight(world, tabs, device):
    page = open_still(tabs, world, **device)
    composer(page).focus()
    production = world.ask("Apply the pending billing migration to production?", schema=CONFIRMATION)
    expect_marked(page, production)
    for number in range(6):
        world.say(f"Checked table {number}.\n\nAll is well.")
    staging = world.ask("Apply the pending billing migration to staging?", schema=CONFIRMATION)
    expect_marked(page, staging)
    wait(page, TIME_TO_SEE_MS)
    wait(page, 1000)
    ending = page.locator(".target-question > span").last
    expect(ending).to_be_in_viewport(ratio=1)
    assert ending.get_attribute("data-text").endswith("to staging?")
    page.keyboard.type("y\n")
    expect_status(card(page, staging), "ACCEPTED")
    expect_sent(page)

    wait(page, 600)
    page.keyboard.type("y\n")
    expect_noted(page, "no question was marked")
    assert (statuses(world, page, production), written(world, page)) == (["PENDING"], [])
    press(page, "Go to the question")
    expect(card(page, production)).to_be_in_viewport()


@pytest.mark.parametrize(
    ("newer", "text", "note"),
    [
        ({}, "2", "Is this your answer"),
        ({"schema": CONFIRMATION, "danger": True}, "y", "two deliberate steps"),
        ({"schema": builders.form({"a": builders.text(), "b": builders.text()})}, "y", "on its card"),
    ],
)
def test_a_short_reply_does_not_pass_over_the_newest_question(world, tabs, newer, text, note):
    questions = world.ask(schema=PICK if text == "2" else CONFIRMATION), world.ask(**newer)
    page = open_still(tabs, world)
    page.keyboard.type(f"{text}\n")
    expect_noted(page, note)
    expect(composer(page)).to_have_value(text)
    assert (written(world, page), statuses(world, page, *questions)) == ([], ["PENDING", "PENDING"])


@pytest.mark.parametrize(
    ("message", "options"),
    [("Clean up?", ["Yes - keep them", "No - delete them"]), ("Keep the backups?", ["Keep", "Delete"])],
)
def test_yes_never_sends_the_opposite(world, tabs, message, options):
    choice = builders.choice(options, recommended=options[1])
    question = world.ask(message, schema=builders.form({"x": choice}))
    page = open_still(tabs, world)
    page.keyboard.type("yes\n")
    expect_sent(page)
    if options[0].startswith("Yes"):
        assert world.get(question)["content"] == {"x": options[0]}
    else:
        expect_noted(page, "Delete")
        assert statuses(world, page, question) == ["PENDING"]


def test_ok_after_later_is_a_message(world, page):
    question = world.ask(schema=CONFIRMATION)
    read_and_press(card(page, question), "Later")
    read_and_press(card(page, question), "For an hour")
    expect(composer(page)).to_be_focused()
    world.say("I will carry on with the rest.")
    expect(page.get_by_text("carry on")).to_be_visible()
    page.keyboard.type("ok\n")
    assert (written(world, page), statuses(world, page, question)) == (["ok"], ["PENDING"])


def test_ok_under_a_later_message_could_mean_two_things(world, tabs):
    question = world.ask(schema=CONFIRMATION)
    world.say("Shall I tidy the logs meanwhile?")
    page = open_still(tabs, world)
    page.keyboard.type("ok\n")
    expect_noted(page, "no question was marked")
    page.keyboard.press("Enter")
    assert written(world, page) == []
    press(page, "Send as a message")
    assert (written(world, page), statuses(world, page, question)) == (["ok"], ["PENDING"])


def test_a_reply_for_one_question_does_not_reach_the_one_that_just_took_the_mark(world, page):
    first = world.ask(schema=CONFIRMATION)
    expect_marked(page, first)
    wait(page, TIME_TO_SEE_MS)
    second = world.ask(schema=CONFIRMATION)
    expect_marked(page, second)
    wait(page, 600)
    page.keyboard.type("y\n")
    expect_noted(page, "something else was here")
    assert statuses(world, page, first, second) == ["PENDING", "PENDING"]
    wait(page, TIME_TO_READ_MS)
    page.keyboard.type("y\n")
    expect_status(card(page, second), "ACCEPTED")
    assert (written(world, page), statuses(world, page, first)) == ([], ["PENDING"])


def test_one_answer_after_another_needs_no_mouse(world, tabs):
    first, second, third = (world.ask(schema=schema) for schema in (CONFIRMATION, CONFIRMATION, PICK))
    page = open_still(tabs, world)
    for key in ("ArrowUp", "2", "Enter"):
        page.keyboard.press(key)
    expect(composer(page)).to_be_focused()
    for question in (second, first):
        expect_marked(page, question)
        wait(page, TIME_TO_SEE_MS)
        page.keyboard.type("y\n")
        expect_status(card(page, question), "ACCEPTED")
        expect_sent(page)
    assert (written(world, page), world.get(third)["content"]) == ([], {"x": "b"})


def test_a_second_y_with_nothing_left_to_answer_is_not_posted(world, page):
    question = world.ask(schema=CONFIRMATION)
    expect_marked(page, question)
    wait(page, TIME_TO_SEE_MS)
    page.keyboard.type("y\n")
    expect_status(card(page, question), "ACCEPTED")
    expect_sent(page)
    wait(page, 600)
    page.keyboard.type("y\n")
    expect_noted(page, "Not sent")
    assert written(world, page) == []


def test_a_second_y_on_a_slow_network_answers_no_other_question(world, tabs):
    older, newer = world.ask(schema=CONFIRMATION), world.ask(schema=CONFIRMATION)
    page = open_still(tabs, world)
    network = SlowNetwork(page, "**/say")
    page.keyboard.type("y\n")
    wait(page, 600)
    expect_said(page, "Sending…")
    page.keyboard.type("y\n")
    expect_said(page, "still on its way")
    network.next().continue_()
    page.unroute("**/say")
    expect_marked(page, older)
    expect_sent(page)
    for _ in range(2):
        page.keyboard.press("Enter")
        expect_noted(page, "already closed")
        wait(page, TIME_TO_READ_MS)
    assert (written(world, page), statuses(world, page, older, newer)) == ([], ["PENDING", "ACCEPTED"])


def test_up_and_enter_confirm(world, tabs):
    question = world.ask(schema=CONFIRMATION)
    page = open_still(tabs, world)
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    assert world.wait(question)["status"] == "ACCEPTED"


def test_text_under_a_text_question_is_offered_as_its_answer(world, tabs):
    question = world.ask("Which branch?")
    page = open_still(tabs, world)
    page.keyboard.type("one moment\n")
    expect_noted(page, "Is this your answer")
    wait(page, TIME_TO_READ_MS)
    page.keyboard.press("Enter")
    expect(page.locator(".item.own")).to_have_count(1)
    page.keyboard.type("release/2.4\n")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(button(page, "Send as the answer")).to_be_focused()
    page.keyboard.press("Enter")
    assert world.wait(question)["content"] == {"answer": "release/2.4"}
    assert written(world, page) == ["one moment"]
    expect(composer(page)).to_have_value("")


def test_an_offer_does_not_pass_to_a_revised_question(world, tabs):
    old = world.ask("Which branch to keep?")
    page = open_still(tabs, world)
    page.keyboard.type("main\n")
    new = world.ask("Which branch to delete?", replaces=old["id"])
    expect_marked(page, new)
    button(page, "Send as the answer").click(force=True)
    expect_said(page, "already closed")
    expect_noted(page, "already closed")
    expect(composer(page)).to_have_value("main")
    assert statuses(world, page, new) == ["PENDING"]


@pytest.mark.parametrize(
    ("fields", "note"),
    [({}, "Is this your answer"), ({"schema": CONFIRMATION, "danger": True}, "two deliberate")],
)
def test_a_notice_says_when_its_question_closes_and_keeps_its_buttons_in_place(world, tabs, fields, note):
    other, question = world.ask(), world.ask(**fields)
    page = open_still(tabs, world, **PHONE)
    composer(page).press_sequentially("y\n")
    expect_noted(page, note)
    place = button(page, "Send as a message").bounding_box()
    world.respond(other, "cancel").raise_for_status()
    expect_status(card(page, other), "CANCELLED")
    expect_noted(page, note)

    world.agent.post(f"/elicitations/{question['id']}/cancel", json={}).raise_for_status()
    expect_noted(page, "already closed")
    expect(page.locator("#composer [name=answer]")).to_be_disabled()
    assert button(page, "Send as a message").bounding_box() == place
    press(page, "Send as a message")
    assert written(world, page) == ["y"]


def test_a_message_whose_reply_was_lost_is_kept_and_posted_once(world, page):
    network = SlowNetwork(page, "**/say")
    page.keyboard.type("Deploy is done\n")
    wait(page, 600)
    expect_said(page, "Sending…")
    route = network.next()
    route.fetch()
    route.abort()
    page.unroute("**/say")
    expect_noted(page, "cannot be reached")
    page.reload()
    expect(composer(page)).to_have_value("Deploy is done")
    composer(page).press("Enter")
    expect(composer(page)).to_have_value("")
    assert written(world, page) == ["Deploy is done"]


def test_the_same_words_typed_anew_are_another_message(world, page):
    network = SlowNetwork(page, "**/say")
    page.keyboard.type("continue\n")
    route = network.next()
    route.fetch()
    route.abort()
    page.unroute("**/say")
    expect_noted(page, "cannot be reached")
    composer(page).clear()
    page.keyboard.type("continue\n")
    assert written(world, page) == ["continue", "continue"]


def test_two_tabs_share_what_is_being_written(world, page):
    other = page.context.new_page()
    other.goto(page.url)
    composer(page).fill("First half")
    expect(composer(other)).to_have_value("First half")
    composer(other).press_sequentially(", second half\n")
    expect(composer(page)).to_have_value("")
    assert written(world, other) == ["First half, second half"]


def test_a_failed_handoff_is_offered_once_and_joined_to_nothing(world, tabs):
    question = world.ask(schema=HANDOFF)
    world.respond(question, content={"x": "work"}).raise_for_status()
    typing, idle, resending = (open_still(tabs, world) for _ in range(3))
    composer(typing).fill("Something else")
    world.agent.post(f"/elicitations/{question['id']}/handoff", json={"status": "failed", "error": "No."})
    for page in (idle, resending):
        expect(composer(page)).to_have_value("Carry on")
    expect(card(typing, question)).to_contain_text("did not start")
    expect(composer(typing)).to_have_value("Something else")

    composer(resending).press("Enter")
    eventually(lambda: written(world, resending) == ["Carry on", "Carry on"])
    expect(composer(idle)).to_have_value("")
    expect(composer(open_still(tabs, world))).to_have_value("")


def test_a_word_from_an_input_method_is_aimed_from_its_first_letter(world, tabs):
    staging = world.ask("Staging?", schema=CONFIRMATION)
    page = open_still(tabs, world)
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "yes", "selectionStart": 3, "selectionEnd": 3})
    production = world.ask("Production?", schema=CONFIRMATION)
    expect_marked(page, production)
    wait(page, TIME_TO_READ_MS)
    keyboard.send("Input.insertText", {"text": "yes"})
    page.keyboard.press("Enter")
    expect_noted(page, "no longer the marked one")
    assert statuses(world, page, staging, production) == ["PENDING", "PENDING"]


def test_yes_to_a_question_in_the_thread_does_not_approve_the_card(world, tabs):
    question = world.ask("Drop the table?", schema=CONFIRMATION)
    world.say("Shall I make a backup first?", about=question["id"])
    page = open_still(tabs, world)
    page.keyboard.type("yes\n")
    expect_noted(page, "Not sent")
    assert statuses(world, page, question) == ["PENDING"]


def test_a_corrected_answer_is_offered_again_above_a_phones_keyboard(world, tabs):
    for number in range(14):
        world.say(f"Line {number}")
    question = world.ask("Which branch?")
    page = open_still(tabs, world, **PHONE)
    composer(page).tap()
    page.set_viewport_size({"width": 390, "height": 420})
    page.wait_for_timeout(200)
    expect_marked(page, question)
    for keys in (["m", "a", "i", "n", "n"], ["Backspace"]):
        wait(page, TIME_TO_READ_MS)
        for key in [*keys, "Enter"]:
            page.keyboard.press(key)
        expect_noted(page, "Is this your answer")
    press(page, "Send as the answer")
    assert (world.wait(question)["content"], written(world, page)) == ({"answer": "main"}, [])


def test_a_notice_leaves_the_marked_question_in_sight_and_its_line_uncovered(world, tabs):
    world.ask(schema=CONFIRMATION)
    page = open_still(tabs, world, **{**PHONE, "viewport": {"width": 360, "height": 600}})
    page.touchscreen.tap(180, 110)
    question = world.ask("Which branch?")
    expect_marked(page, question)
    wait(page, TIME_TO_READ_MS)
    jump, line = (page.locator(name).bounding_box() for name in ("#jump", "#target"))
    assert line["x"] + line["width"] <= jump["x"]
    composer(page).press_sequentially("main\n")
    expect_noted(page, "Is this your answer")
    expect(card(page, question).locator(".question")).to_be_in_viewport()
    press(page, "Send as the answer")
    assert world.wait(question)["content"] == {"answer": "main"}


def test_a_doubled_enter_on_a_card_does_not_post_a_half_written_message(world, tabs):
    question = world.ask(schema=CONFIRMATION)
    page = open_still(tabs, world)
    composer(page).fill("By the way")
    card(page, question).press("Enter")
    expect_status(card(page, question), "ACCEPTED")
    expect_sent(page)
    page.keyboard.press("Enter")
    assert written(world, page) == []


def test_a_tab_that_opens_during_a_send_does_not_leave_it_to_be_sent_twice(world, page):
    network = SlowNetwork(page, "**/say")
    page.keyboard.type("Once\n")
    route = network.next()
    other = page.context.new_page()
    other.goto(page.url)
    expect(composer(page)).to_have_value("Once")
    route.continue_()
    for tab in (page, other):
        expect(composer(tab)).to_have_value("")
