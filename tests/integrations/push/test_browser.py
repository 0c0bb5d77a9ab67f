"""The settings page and the service worker, in Chromium."""

import json
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.integrations.outbox import pages
from tests.integrations.push.phone import Phone
from tests.support.browser import card, expect_status, press
from tests.support.files import png, upload
from tests.support.timing import eventually
from tests.support.world import CONFIRMATION, PASSWORD, form

pytestmark = pytest.mark.browser_only


@pytest.fixture
def phone(tabs, world, service):
    return Phone(tabs, world, service).turn_on()


def message(tag=None, title="", *, waiting, closed=(), at=None, urgent=False):
    path = "/inbox" if tag == "several" else f"/questions/{tag}"
    show = tag and {"tag": tag, "title": title, "body": "", "path": path, "stands_alone": urgent}
    return json.dumps({"at": at or time.time(), "waiting": waiting, "closed": closed, "show": show})


def addresses(world):
    theirs = f"Contact.objects.filter(user__username={world.user!r})"
    return world.server.django(f"result = [contact.address for contact in {theirs}]")


def test_a_push_is_shown_and_a_tap_opens_its_card_without_deciding(phone, world):
    assert Axe().run(phone.page).violations_count == 0
    question = world.ask("Deploy?", schema=CONFIRMATION, priority="urgent")
    title = f"Urgent: {world.agent_name} asks"
    phone.receive(phone.subscription.wait().text)
    phone.expect_tray(title)
    assert phone.tap() == [f"/questions/{question['id']}"], "A tab on Settings is not taken over."
    phone.expect_tray()

    phone.page.goto(f"{world.server.url}/inbox")
    phone.receive(phone.subscription.wait().text)
    phone.expect_tray(title)
    assert phone.tap() == []
    phone.page.wait_for_url(f"**/chats/{world.chat_id}?question={question['id']}")
    expect(card(phone.page, question)).to_be_in_viewport()
    assert world.get(question)["status"] == "PENDING"
    press(card(phone.page, question), "Confirm")
    expect_status(card(phone.page, question), "ACCEPTED")

    secret = card(phone.page, world.ask(schema=form(token={"type": "string", "format": "password"})))
    secret.locator("[type=password]").fill("in no draft")
    eventually(lambda: "elicit-unkept" in str(phone.page.evaluate("navigator.locks.query()")))
    phone.receive(message("test", "Another", waiting=1))
    phone.expect_tray("Another")
    assert phone.tap() == ["/questions/test"], "Nor is a tab that holds a secret."


def test_with_the_tab_closed_a_notification_goes_when_its_question_closes(phone, world):
    phone.page.goto("about:blank")
    question = world.ask(schema=CONFIRMATION, priority="urgent")
    phone.receive(phone.subscription.wait().text)
    phone.expect_tray(f"Urgent: {world.agent_name} asks")
    world.respond(question)
    phone.receive(phone.subscription.wait(2).text)
    phone.expect_tray("A question has closed")
    # The notice again, as if the news that it has closed had overtaken it.
    phone.receive(phone.subscription.wait().text)
    phone.expect_tray("A question no longer waits for you")
    phone.expect_tray()

    waiting = world.ask()
    phone.receive(message(waiting["id"], "Kept for a day", waiting=1, at=1))
    phone.expect_tray("Kept for a day")
    phone.context.clear_cookies()
    phone.receive(message("other", "Private", waiting=2, at=1))
    phone.expect_tray("Kept for a day", "Sign in to Elicit to see your questions")


def test_a_run_of_questions_is_gathered_sounds_once_and_counts_down(phone):
    phone.page.goto("about:blank")
    for count in (1, 2, 3):
        phone.receive(message(f"q{count}", str(count), waiting=count))
    phone.expect_tray("1", "2", "3")
    for count in (4, 5):
        phone.receive(message(f"q{count}", str(count), waiting=count))
    phone.receive(message("one", "Urgent", waiting=6, urgent=True))
    phone.expect_tray("5 questions wait for you", "Urgent")
    assert phone.sounds() == 2

    # Late news spares what is newer.
    phone.receive(message(waiting=0, at=1))
    phone.receive(message(waiting=2, closed=["other"]))
    phone.expect_tray("2 questions wait for you", "Urgent")
    phone.receive(message(waiting=1, closed=["one"]))
    phone.expect_tray("A question waits for you")


def test_an_open_page_clears_stale_notifications_and_doubles_none(phone, world):
    phone.page.goto("about:blank")
    answered, waiting = world.ask(schema=CONFIRMATION), world.ask(schema=CONFIRMATION)
    phone.receive(message(answered["id"], "Answered", waiting=1))
    phone.receive(message(waiting["id"], "Waiting", waiting=2))
    phone.expect_tray("Answered", "Waiting")
    world.respond(answered)
    phone.page.goto(f"{world.server.url}/inbox")
    phone.expect_tray("Waiting")
    world.respond(waiting)
    phone.expect_tray()

    phone.page.get_by_role("button", name="Turn on desktop notifications").click()
    phone.page.evaluate("document.hasFocus = () => false; null")
    pages(world).post("/settings/channels", data={"hide_push_text": "on", "notify_delay": 3600})
    question = world.ask("Quokka?")
    phone.expect_tray("A question waits for you")
    assert phone.page.evaluate(f"standIn.get('tray/{question['id']}')")["body"] == ""
    sounds = phone.sounds()
    phone.receive(message(question["id"], "Its push", waiting=1))
    phone.expect_tray("Its push")
    assert phone.sounds() == sounds, "The page has told of it already."


def test_an_iphone_s_app_keeps_its_page_for_a_file_and_offline_shows_no_card(phone, world, tabs):
    page = phone.page
    page.add_init_script("navigator.standalone = true; navigator.share = async (it) => (window.shared = it)")
    question = world.ask("Quokka?", attachments=[upload(world, png(900, 600), "shot.png")["id"]])
    page.goto(question["link"])
    page.get_by_role("link", name="opens at full size").click()
    expect(page.get_by_role("dialog").locator("img")).to_be_in_viewport(ratio=1)
    press(page.get_by_role("dialog"), "Close")
    page.get_by_role("link", name="Download").click()
    press(page.get_by_role("dialog"), "Save or share")
    assert page.evaluate("[shared.files[0].name, shared.files[0].size]") == ["shot.png", len(png(900, 600))]

    phone.context.set_offline(True)
    phone.page.reload()
    expect(phone.page.get_by_role("heading")).to_have_text("Elicit cannot be reached")
    assert phone.worker.evaluate("caches.keys()") == ["platform"]
    assert "503" in tabs.errors.pop()
    phone.context.set_offline(False)
    phone.page.get_by_role("link", name="Try again").click()
    expect(card(phone.page, question)).to_be_visible()


def lapse(world, subscription):
    subscription.replies = [410]
    world.ask(priority="urgent")
    eventually(lambda: addresses(world) == [])


def test_a_subscription_that_changes_or_lapses_is_renewed(phone, world):
    lapse(world, phone.subscription)
    fresh = phone.offer()
    phone.worker.evaluate(
        """async () => {
          await standIn.drop("subscription");
          dispatchEvent(Object.assign(new Event("pushsubscriptionchange"), { waitUntil() {} }));
        }"""
    )
    eventually(lambda: addresses(world) == [fresh.endpoint])

    rebound = phone.offer()
    phone.page.evaluate(
        "standIn.get('subscription').then((it) => standIn.put('subscription', {...it, key: 'b2xk'}))"
    )
    phone.page.reload()
    eventually(lambda: addresses(world) == [rebound.endpoint])

    lapse(world, rebound)
    last = phone.offer()
    phone.page.reload()
    expect(phone.page.locator("#this-device")).to_be_visible()
    assert addresses(world) == [last.endpoint]

    phone.page.get_by_role("button", name="Remove ").dblclick()
    expect(phone.page.get_by_role("button", name="Turn on for this device")).to_be_in_viewport()
    eventually(lambda: not phone.is_subscribed())
    assert addresses(world) == []


def test_it_outlasts_its_own_change_of_password_and_ends_at_sign_out(phone, world):
    page = phone.page
    page.get_by_label("Old password").fill(PASSWORD)
    for name in ("new_password1", "new_password2"):
        page.locator(f"[name={name}]").fill("a longer horse battery")
    page.locator("[name=new_password2]").press("Enter")
    expect(page.get_by_text("Your password is saved")).to_be_visible()
    expect(page.locator("#this-device")).to_be_visible()
    expect(page.locator("[data-trouble]")).to_have_count(0)
    page.get_by_role("button", name="Test ").click()
    phone.receive(phone.subscription.wait().text)
    phone.expect_tray("Notifications work")

    page.get_by_role("button", name="Chats").click()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/accounts/login/")
    eventually(lambda: not phone.is_subscribed())
    assert addresses(world) == []
    assert not page.evaluate("standIn.get('tray/test')")


def test_the_next_person_on_a_browser_does_not_inherit_it(phone, world, tabs):
    tabs.visit(phone.page, world.colleague(), "/settings")
    eventually(lambda: not phone.is_subscribed())
    expect(phone.page.get_by_role("button", name="Turn on for this device")).to_be_enabled()
    assert "Linux" not in pages(world).get("/settings").text


def test_each_obstacle_says_what_to_do(tabs, world, service):
    page = Phone(tabs, world, service).page
    advice = page.locator("#push-advice")
    for permission, words in {
        "denied": "blocked",
        "default": "choose Allow",
        "granted": "push service",
    }.items():
        page.evaluate("(given) => { globalThis.permission = given; }", permission)
        page.get_by_role("button", name="Turn on for this device").click()
        expect(advice).to_contain_text(words)
    for script, words in {
        "delete window.PushManager": "private window",
        "navigator.standalone = false": "Add to Home Screen",
        "Object.defineProperty(window, 'isSecureContext', {value: false})": "HTTPS",
    }.items():
        page.add_init_script(script)
        page.reload()
        expect(advice).to_contain_text(words)
        expect(page.get_by_role("button", name="Turn on for this device")).to_be_disabled()
    assert addresses(world) == []
