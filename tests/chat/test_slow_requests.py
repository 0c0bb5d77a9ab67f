"""A slow request is not lost, and its reply does not undo what the page has heard since."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.browser import card, press
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION, World

pytestmark = pytest.mark.browser_only


def hold_reply(page, verb, act):
    """Let the server carry out the POST that `act` makes. Gives a function that delivers its reply."""
    routes = []
    page.route(f"**/questions/*/{verb}*", lambda route: routes.append(route))
    act()
    eventually(lambda: page.evaluate("null") or routes)
    sender, response = page.query_selector("[aria-busy]"), routes[0].fetch()

    def deliver():
        routes[0].fulfill(response=response)
        page.wait_for_function("(sender) => !sender.ariaBusy", arg=sender)

    return deliver


def test_a_receipt_that_came_with_the_closed_card_stays(world, tabs):
    question, page, sockets = world.ask(schema=CONFIRMATION), tabs.blank(), []

    def connect(socket):
        """The first stays silent, so the second replays the answer and the receipt in one batch."""
        sockets.append(socket.connect_to_server() if sockets else socket.send('{"type": "ready"}'))

    page.route_web_socket("**/ws/chats/**", connect)
    shown = card(tabs.visit(page, world), question)
    deliver = hold_reply(page, "respond", lambda: press(shown, "Confirm"))
    world.wait(question)
    is_stored = f"result = bool(Elicitation.objects.get(pk={question['id']!r}).collected_at)"
    eventually(lambda: world.server.django(is_stored))
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(shown).to_contain_text("Collected by the agent")
    deliver()
    assert "Collected by the agent" in shown.inner_text()


def test_a_signal_is_not_shown_again_over_a_newer_card(world, page):
    question = world.ask(schema=CONFIRMATION)
    shown = card(page, question)
    press(shown, "Ask back")
    deliver = hold_reply(page, "ask-back", lambda: page.keyboard.type("Which cluster?\n"))
    with ThreadPoolExecutor() as pool:
        pool.submit(world.wait, question, 30)
        expect(shown.locator(".hearing")).to_contain_text("Posted, but the agent is not listening for")
        world.say("Staging.", about=question["id"])
        expect(shown.locator(".thread")).to_contain_text("Staging.")
        deliver()
        hearing = shown.locator(".hearing").inner_text()
        world.respond(question, "cancel").raise_for_status()
    assert hearing.startswith("The agent is not listening for")


@pytest.mark.runs_once
def test_an_answer_that_waits_for_a_thread_outlives_its_page(start_server, tabs):
    world = World(start_server(ELICIT_THREADS=2))
    question, page = world.ask(schema=CONFIRMATION), tabs.open(world)
    database = sqlite3.connect(world.server.data_dir / "elicit.sqlite3", timeout=30)
    expect(card(page, question)).to_be_visible()
    with ThreadPoolExecutor() as pool, closing(database):
        database.execute("BEGIN IMMEDIATE")
        pool.submit(world.say, "This takes the one thread that callers have")
        press(card(page, question), "Confirm")
        expect(page.get_by_text("Sending…").first).to_be_visible()
        page.goto("about:blank")
    assert world.wait(question)["status"] == "ACCEPTED"
