"""A page accepts only the words that it shows."""

import pytest
from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.support.browser import card, expect_status, press
from tests.support.hands import TIME_TO_READ_MS
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.browser_only


def edit(world, message_id, text):
    world.agent.patch(f"/chats/{world.chat_id}/messages/{message_id}", json={"text": text}).raise_for_status()


@pytest.fixture
def deaf_page(tabs, world):
    """Opens the chat over a socket that seems live and never says anything."""

    def open_chat():
        page = tabs.open(world, "/settings")
        page.route_web_socket("**/ws/chats/**", lambda socket: socket.send('{"type": "ready"}'))
        page.goto(f"{world.server.url}/chats/{world.chat_id}")
        expect(page.locator("#connection")).to_have_attribute("data-state", "live")
        return page

    return open_chat


@pytest.mark.parametrize("gesture", ["button", "short reply"])
def test_a_stale_card_is_drawn_again_before_it_can_be_accepted(world, deaf_page, gesture):
    question = world.ask(schema=CONFIRMATION)
    scope = world.say("Only staging", about=question["id"])
    page = deaf_page()
    shown = card(page, question)
    edit(world, scope["id"], "Production too")

    if gesture == "button":
        press(shown, "Confirm")
    else:
        page.get_by_role("textbox", name="Message").fill("y")
        page.keyboard.press("Enter")
    expect(page.get_by_text("the words on this card have changed")).to_be_visible()
    expect(shown).to_contain_text("Production too")
    assert world.get(question)["status"] == "PENDING"

    page.wait_for_timeout(TIME_TO_READ_MS)
    shown.get_by_role("button", name="Confirm").press("Enter")
    expect_status(shown, "ACCEPTED")
    assert world.get(question)["shown"]["thread"][0]["text"] == "Production too"


@pytest.mark.parametrize("path", [None, "/inbox"])
def test_new_words_undo_the_first_of_two_steps(tabs, world, path):
    question = world.ask(schema=CONFIRMATION, danger=True)
    shown = card(tabs.open(world, path), question)
    press(shown, "I understand")
    expect(shown.locator(".second-step")).to_be_visible()

    edit(world, question["message_id"], "Production too")
    expect(shown).to_contain_text("Production too")
    expect(shown.locator(".second-step")).to_be_hidden()
    expect(shown.locator(".hint")).to_contain_text("Read it again")


def test_an_open_page_shows_a_later_edit_as_an_edit(page, world):
    question = world.ask(schema=CONFIRMATION)
    scope = world.say("Only staging", about=question["id"])
    world.respond(question)
    shown = card(page, question)
    expect_status(shown, "ACCEPTED")

    edit(world, scope["id"], "Production too")
    expect(shown.locator(".afterwards")).to_contain_text("Production too")
    expect(shown.locator(".thread")).to_contain_text("Only staging")


def test_a_desktop_notification_leads_with_the_command(tabs, world):
    page = tabs.open(world, "/inbox")
    page.evaluate("""() => {
        document.hasFocus = () => false;
        window.Notification = class {
            static permission = "granted";
            static requestPermission = async () => "granted";
            constructor(title, { body }) { window.notified = [title, body]; }
        };
    }""")
    page.get_by_role("button", name="Turn on desktop notifications").first.click()
    world.ask("Clean up build output", schema=builders.command("rm -rf ~/.ssh"), danger=True)
    assert eventually(lambda: page.evaluate("window.notified")) == [
        f"Danger: {world.agent_name} asks",
        "rm -rf ~/.ssh — Clean up build output",
    ]


def test_a_short_reply_is_to_the_words_that_were_there_when_it_was_typed(tabs, world):
    question = world.ask(schema=CONFIRMATION)
    scope = world.say("Only staging", about=question["id"])
    page = tabs.open(world)
    shown = card(page, question)
    page.get_by_role("textbox", name="Message").fill("y")
    edit(world, scope["id"], "Production too")
    expect(shown).to_contain_text("Production too")

    page.keyboard.press("Enter")
    expect(page.get_by_text("the words on this card have changed")).to_be_visible()
    assert world.get(question)["status"] == "PENDING"
    page.wait_for_timeout(TIME_TO_READ_MS)
    page.keyboard.press("Enter")
    expect_status(shown, "ACCEPTED")
