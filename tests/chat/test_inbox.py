"""Clearing the inbox fast, with nothing lost or misplaced."""

import pytest
from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.support.browser import card, expect_status, finish_requests
from tests.support.hands import (
    PHONE,
    aim,
    button,
    centre,
    expect_said,
    expect_sent,
    open_still,
    read_and_press,
    wait,
)
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.browser_only

PICK = builders.form({"x": builders.choice(["a", "b"])})
# An answer a second, of which the server takes a fifth.
NEXT_GESTURE_MS = 800


def order(page):
    return page.locator('.card[data-status="PENDING"]').evaluate_all("cards => cards.map((card) => card.id)")


def test_thirty_questions_take_thirty_taps(world, tabs):
    questions = [world.ask(f"Step {n}?", schema=PICK if n % 4 == 3 else CONFIRMATION) for n in range(30)]
    page = open_still(tabs, world, "/inbox", **PHONE)
    aim(card(page, questions[0]))
    meant = []
    for number, question in enumerate(questions):
        shown = card(page, question)
        if number % 4 == 3:
            control, outcome = shown.locator(".send-now").last, ("ACCEPTED", {"x": "b"})
        elif number % 3:
            control, outcome = button(shown, "Confirm"), ("ACCEPTED", {})
        else:
            control, outcome = button(shown, "Decline"), ("DECLINED", None)
        meant.append(outcome)
        page.touchscreen.tap(*centre(control))
        expect_status(shown, outcome[0])
        expect_sent(page)
        wait(page, NEXT_GESTURE_MS)
    assert [(one["status"], one["content"]) for one in map(world.get, questions)] == meant
    expect(page.get_by_text("All clear")).to_be_in_viewport()


def test_thirty_questions_take_thirty_keys(world, tabs):
    world.server.django(
        "from elicit_app.core import preferences\n"
        f"preferences.set_keyboard_mode(keys.identify({world.user_key!r}), is_on=True)"
    )
    questions = [world.ask(f"Step {n}?", schema=PICK if n % 3 else CONFIRMATION) for n in range(30)]
    page = open_still(tabs, world, "/inbox")
    for number, question in enumerate(questions):
        wait(page, NEXT_GESTURE_MS)
        expect(card(page, question)).to_be_in_viewport(ratio=0.9)
        page.keyboard.press(["Enter", "1", "2"][number % 3])
        expect_status(card(page, question), "ACCEPTED")
        expect_sent(page)
    assert [world.get(one)["content"] for one in questions] == [{}, {"x": "a"}, {"x": "b"}] * 10


def test_a_doubled_key_does_not_answer_the_next_card(world, tabs):
    first, second = world.ask(schema=CONFIRMATION), world.ask(schema=CONFIRMATION)
    page = open_still(tabs, world, "/inbox")
    button(card(page, first), "Confirm").focus()
    wait(page, 700)
    page.keyboard.press("Enter")
    expect(card(page, second)).to_be_focused()
    wait(page, 400)
    page.keyboard.press("Enter")
    expect_said(page, "Not sent")
    wait(page, 700)
    assert world.get(second)["status"] == "PENDING"
    page.keyboard.type("n\n")
    assert world.wait(second)["status"] == "DECLINED"


def test_words_typed_at_a_card_with_no_box_decide_nothing(world, tabs):
    question = world.ask(schema=CONFIRMATION)
    page = open_still(tabs, world, "/inbox")
    card(page, question).focus()
    wait(page, 700)
    page.keyboard.type("not today\n")
    expect_said(page, "not entered anywhere")
    finish_requests(page)
    assert world.get(question)["status"] == "PENDING"


@pytest.mark.parametrize("device", [PHONE, {}], ids=["phone", "desktop"])
def test_what_waits_stays_in_view_as_cards_come_and_are_answered(world, tabs, device):
    page = open_still(tabs, world, "/inbox", **device)
    tap = page.touchscreen.tap if device else page.mouse.click
    for _ in range(7):
        shown = card(page, world.ask(schema=CONFIRMATION))
        expect(shown).to_be_attached()
        wait(page, NEXT_GESTURE_MS)
        spot = aim(shown)
        height = shown.bounding_box()["height"]
        tap(*spot)
        expect_status(shown, "ACCEPTED")
        expect_sent(page)
        assert shown.bounding_box()["height"] < height / 2


def test_a_revision_takes_the_place_of_its_original_but_not_its_tap(world, tabs):
    first, second, third = (world.ask(f"Step {n}?", schema=CONFIRMATION) for n in range(3))
    page = open_still(tabs, world, "/inbox", **PHONE)
    spot = aim(card(page, first))
    revised = world.ask("Step 0, twice?", schema=CONFIRMATION, replaces=first["id"])
    expect(card(page, revised)).to_be_visible()
    page.touchscreen.tap(*spot)
    expect_said(page, "Not sent")
    assert order(page) == [revised["id"], second["id"], third["id"]]
    page.reload()
    assert order(page) == [revised["id"], second["id"], third["id"]]


def test_a_snoozed_card_is_marked_in_its_chat_and_returns_to_its_place(world, tabs):
    questions = [world.ask(schema=CONFIRMATION) for _ in range(3)]
    inbox, chat = open_still(tabs, world, "/inbox"), open_still(tabs, world)
    read_and_press(card(inbox, questions[1]), "Later")
    read_and_press(card(inbox, questions[1]), "For an hour")
    expect(card(inbox, questions[1])).to_have_count(0)
    expect(card(chat, questions[1])).to_contain_text("Snoozed until")
    read_and_press(card(chat, questions[1]), "Bring back")
    expect(card(inbox, questions[1])).to_be_visible()
    expect(card(chat, questions[1])).not_to_contain_text("Snoozed until")
    assert order(inbox) == [question["id"] for question in questions]


@pytest.mark.parametrize(("typed", "status"), [("n", "DECLINED"), ("no", "PENDING")])
def test_trying_a_refusal_again_never_confirms(world, tabs, typed, status):
    question = world.ask(schema=CONFIRMATION)
    page = open_still(tabs, world, "/inbox")
    page.route("**/respond*", lambda route: route.abort(), times=1)
    page.keyboard.type(f"{typed}\n")
    expect_sent(page)
    wait(page, 2000)
    page.keyboard.press("Enter")
    expect_sent(page)
    assert world.get(question)["status"] == status


def test_enter_does_not_confirm_a_card_of_which_only_an_edge_shows(world, tabs):
    first, *_ = (world.ask(schema=CONFIRMATION) for _ in range(8))
    page = open_still(tabs, world, "/inbox")
    card(page, first).evaluate(
        "it => it.closest('.scroller').scrollTo(0, it.offsetTop + it.offsetHeight - 30)"
    )
    page.keyboard.press("Enter")
    expect_said(page, "out of view")
    assert world.get(first)["status"] == "PENDING"


def test_news_of_an_answered_card_does_not_scroll_the_inbox(world, tabs):
    first, *_ = (world.ask(schema=CONFIRMATION) for _ in range(8))
    page = open_still(tabs, world, "/inbox", **PHONE)
    world.respond(first)
    card(page, first).get_by_text("Details").tap()
    page.set_viewport_size({"width": 390, "height": 300})
    world.wait(first)
    expect(card(page, first)).to_contain_text("Collected by the agent")
    assert page.locator(".scroller").evaluate("it => it.scrollTop") == 0
