"""The chat and the inbox as things happen around them."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.support.browser import card, expect_status, press
from tests.support.world import CONFIRMATION, World


def test_two_tabs_stay_in_step_and_count_what_waits(world, tabs):
    one, two = tabs.open(world), tabs.open(world)
    question = world.ask()
    expect(two).to_have_title(re.compile(r"^\(1\) "))
    expect(two.locator("#chat-list .count")).to_have_text("1")
    card(one, question).get_by_label("Answer").fill("Q1")
    press(card(one, question), "Confirm")
    expect(card(two, question).locator(".summary")).to_contain_text("Q1")
    expect(two.locator("#chat-list .count")).to_have_text("")


def test_messages_are_pushed_edited_and_deleted_and_a_card_outlives_its_placeholder(world, page):
    message = world.say("**Done.**\n\n<details><summary>Log</summary>\n\nall green\n</details>")
    expect(page.locator("strong")).to_have_text("Done.")
    expect(page.get_by_text("all green")).to_be_hidden()
    page.get_by_text("Log", exact=True).click()
    expect(page.get_by_text("all green")).to_be_visible()
    question = world.ask()
    route = f"/chats/{world.chat_id}/messages"
    world.agent.patch(f"{route}/{message['id']}", json={"text": "Redone."})
    expect(page.get_by_text("Redone.")).to_be_visible()
    for gone in (question["message_id"], message["id"]):
        world.agent.delete(f"{route}/{gone}")
    expect(page.get_by_text("Redone.")).to_be_hidden()
    expect(card(page, question)).to_be_visible()
    page.reload()
    expect(card(page, question)).to_be_visible()


def test_a_new_card_disturbs_neither_typing_nor_what_is_under_the_pointer(world, tabs):
    earlier = [world.ask(schema=CONFIRMATION) for _ in range(4)]
    question = world.ask()
    page = tabs.open(world, viewport={"width": 900, "height": 600})
    box, button = (
        card(page, question).get_by_label("Answer"),
        card(page, question).get_by_role("button", name="Confirm"),
    )
    box.fill("half a tho")
    button.hover()
    place = button.bounding_box()
    expect(card(page, world.ask(schema=CONFIRMATION))).to_be_attached()
    world.respond(earlier[-1], "decline")
    expect_status(card(page, earlier[-1]), "DECLINED")
    world.wait(question, timeout=0)
    expect(card(page, question)).to_contain_text("The agent is waiting now")
    page.keyboard.type("ught")
    expect(box).to_have_value("half a thought")
    assert button.bounding_box()["y"] == pytest.approx(place["y"], abs=1)
    expect(page.get_by_role("button", name="New below")).to_be_visible()


def test_history_is_paged_and_an_old_pending_question_still_shows(world, tabs):
    question = world.ask()
    world.server.django(
        "from elicit_app.core import messages\n"
        f"agent = keys.identify({world.agent_key!r})\n"
        f"for n in range(90): messages.post({world.chat_id!r}, f'line {{n}}', by=agent)"
    )
    page = tabs.open(world)
    expect(page.locator(".said")).to_have_count(40)
    expect(card(page, question)).to_be_attached()
    for count in (80, 90):
        press(page, "Show earlier messages")
        expect(page.locator(".said")).to_have_count(count)
    assert page.locator(".said .text").all_inner_texts() == [f"line {n}" for n in range(90)]
    expect(page.locator("#timeline > li").first.locator(".card")).to_have_count(1)
    expect(page.locator(".card, .earlier")).to_have_count(1)


def test_a_card_and_its_draft_survive_a_reload_and_a_restart(start_server, tabs):
    server = start_server()
    world = World(server)
    fields = {
        "why": builders.text(),
        "tags": {"type": "array", "items": builders.text()},
        "order": builders.ranking(["a", "b"]),
    }
    question = world.ask(schema=builders.form({**fields, "pick": builders.choice([1, 2])}))
    page = tabs.open(world)
    shown = card(page, question)
    shown.get_by_label("Why").fill("because")
    shown.get_by_label("Tags 1").fill("x")
    press(shown, "Add item")
    page.keyboard.type("y")
    press(shown, "Move b up")
    shown.get_by_label("2", exact=True).check()
    page.reload()
    server.kill()
    expect(page.locator("#connection")).to_have_text("Reconnecting")
    press(shown, "Confirm")
    expect(shown.get_by_role("alert")).to_contain_text("cannot be reached")
    server.django(
        "from elicit_app.core import messages\n"
        f"messages.post({world.chat_id!r}, 'missed', by=keys.identify({world.agent_key!r}))"
    )
    server.start()
    expect(page.get_by_text("missed")).to_be_visible()
    expect(page.locator("#connection")).to_have_text("Live")
    page.reload()
    press(shown, "Confirm")
    assert world.wait(question)["content"] == {
        "why": "because",
        "tags": ["x", "y"],
        "order": ["b", "a"],
        "pick": 2,
    }


def test_an_expired_card_keeps_the_draft_and_can_call_the_agent_back(world, page):
    question = world.ask(expires_in=4)
    shown = card(page, question)
    shown.get_by_label("Answer").fill("A long paragraph")
    expect(shown.get_by_role("timer")).to_have_text(re.compile(r"0:0\d left"))
    expect_status(shown, "EXPIRED")
    expect(shown.get_by_role("button", name="Confirm")).to_have_count(0)
    page.reload()
    expect(shown.get_by_label("Your draft")).to_have_value("Answer: A long paragraph")
    press(shown, "Tell the agent I’m back")
    expect(shown.get_by_role("button", name="Tell the agent")).to_have_count(0)
    told = world.messages()[-1]
    assert (told["about"], told["role"]) == (question["id"], "user")
    assert told["text"] == "I'm back. Please ask again if you still need this."
    assert (world.get(question)["status"], world.get(question)["content"]) == ("EXPIRED", None)


def test_presence_asking_back_and_the_receipt_show_live(world, page):
    question = world.ask(schema=CONFIRMATION)
    shown = card(page, question)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(world.wait, question, 30, wake_on_message="true")
        expect(shown).to_contain_text("The agent is waiting now")
        press(shown, "Ask back")
        page.keyboard.type("Which cluster?\n")
        assert waiting.result()["thread"][0]["text"] == "Which cluster?"
    world.say("Staging.", about=question["id"])
    expect(shown.locator(".thread")).to_contain_text("Staging.")
    press(shown, "Confirm")
    expect(shown).to_contain_text("has yet to pick this up")
    world.wait(question)
    expect(shown).to_contain_text("Collected by the agent")


def test_votes_show_live_and_others_only_watch(world, tabs):
    colleague, watcher = world.colleague(), world.colleague()
    question = world.ask(schema=CONFIRMATION, quorum=2, assignees=[world.user, colleague.user])
    mine, theirs, watched = (card(tabs.open(one), question) for one in (world, colleague, watcher))
    expect(watched.get_by_role("button", name="Confirm")).to_have_count(0)
    press(mine, "Confirm")
    expect(watched).to_contain_text("1 of 2 approvals")
    expect(mine.get_by_role("button", name="Confirm")).to_be_hidden()
    press(theirs, "Confirm")
    expect_status(watched, "ACCEPTED")


def test_the_inbox_is_live_across_chats_and_snoozes(world, tabs):
    page = tabs.open(world, "/inbox")
    expect(page.get_by_text("All clear")).to_be_visible()
    other = world.agent.post("/chats", json={"title": "Second"}).json()
    here, there, withdrawn = world.ask(), world.ask(schema=CONFIRMATION, chat_id=other["id"]), world.ask()
    expect(card(page, there)).to_contain_text("in Second")
    expect(card(page, withdrawn)).to_be_visible()
    world.agent.post(f"/elicitations/{withdrawn['id']}/cancel")
    expect_status(card(page, withdrawn), "CANCELLED")
    press(card(page, there), "Confirm")
    assert world.wait(there)["status"] == "ACCEPTED"
    press(card(page, here), "Later")
    press(card(page, here), "For an hour")
    expect(card(page, here)).to_have_count(0)
    expect(page).to_have_title("Inbox · Elicit")
    page.get_by_role("link", name="Snoozed (1)").click()
    press(page, "Bring back")
    expect(page.get_by_text("Nothing is snoozed")).to_be_visible()
    assert [one["id"] for one in world.person.get("/inbox").json()["results"]] == [here["id"]]


def test_desktop_notifications_are_opt_in(world, tabs):
    page = tabs.open(world, "/inbox")
    page.evaluate(
        """window.sent = []; document.hasFocus = () => false;
        window.Notification = class {
            static permission = "granted";
            static requestPermission = async () => "granted";
            constructor(title, { body }) { sent.push(body); } }; null"""
    )
    expect(card(page, world.ask("First"))).to_be_visible()
    press(page, "Turn on desktop notifications")
    expect(card(page, world.ask("Second"))).to_be_visible()
    assert page.evaluate("sent") == ["Second"]


def test_a_removed_member_is_told_and_sees_no_more(world, page):
    world.server.django(f"chats.remove_member(Member.objects.get(user__username={world.user!r}), by=SERVER)")
    world.ask("Secret")
    expect(page.locator("#connection")).to_have_attribute("data-state", "ended")
    expect(page.locator(".card")).to_have_count(0)


def test_a_person_starts_a_chat_with_a_granted_agent(world, page):
    press(page, "New chat")
    page.get_by_label("Call it").fill("Refunds")
    press(page, "Start")
    expect(page.get_by_role("heading", name="Refunds")).to_be_visible()
    assert "Refunds" in world.agent.get("/chats").text
