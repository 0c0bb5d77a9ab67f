"""Nothing typed on a card is lost, and none of it leaves the browser unasked."""

import pytest
from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.support.browser import card, expect_status, press
from tests.support.world import form

pytestmark = pytest.mark.browser_only

TEXT = {"type": "string"}
MOMENT = {**TEXT, "format": "date-time"}
TWO_BOXES = form(name=TEXT, why=TEXT)


def second_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    return other


def draft(shown):
    return shown.get_by_label("Your draft")


def test_what_two_tabs_typed_comes_together_on_a_reload(world, page):
    rows = {
        "type": "array",
        "items": form(sku=TEXT, due=MOMENT),
        "default": [{"due": "2030-01-02T03:04:00Z"}],
    }
    fields = {"name": TEXT, "lines": rows, "v": builders.choice(["ok", "redo"])}
    question = world.ask(schema=form(**fields, why=builders.note("v", "redo", "Why")))
    here, there = card(page, question), card(second_tab(page), question)
    here.get_by_label("Sku").fill("A-1")
    there.get_by_label("redo", exact=True).check()
    there.get_by_label("Why").fill("Too long")
    here.get_by_label("Name").fill("Oak")
    press(there, "Comment")
    there.get_by_label("Comment").fill("Soon")
    press(here, "Ask back")
    here.locator(".ask-back input").fill("Which?")
    expect(there.get_by_label("Name")).to_have_value("")
    there.page.reload()
    expect(there.locator(".ask-back input")).to_have_value("Which?")
    expect(there.get_by_label("Sku")).to_have_value("A-1")
    expect(there.locator(".kept")).to_have_count(0)
    press(there, "Confirm")
    answered = world.wait(question)
    lines = [{"sku": "A-1", "due": "2030-01-02T03:04:00Z"}]
    assert answered["content"] == {"name": "Oak", "lines": lines, "v": "redo", "why": "Too long"}
    assert answered["comment"] == "Soon"
    for shown in (there, here):
        expect(draft(shown)).to_have_value("Ask back: Which?")


def test_a_stale_tab_neither_wipes_nor_brings_back_a_field(world, page):
    question = world.ask(schema=form(name=TEXT, why=TEXT, note=TEXT))
    here = card(page, question)
    here.get_by_label("Name").fill("Regretted")
    stale = card(second_tab(page), question)
    expect(stale.get_by_label("Name")).to_have_value("Regretted")
    here.get_by_label("Name").clear()
    here.get_by_label("Why").fill("A long paragraph")
    here.get_by_label("Note").fill("First")
    stale.get_by_label("Why").fill("x")
    stale.get_by_label("Why").clear()
    stale.get_by_label("Note").fill("Second")
    page.reload()
    for label, text in {"Name": "", "Why": "A long paragraph", "Note": "Second"}.items():
        expect(here.get_by_label(label)).to_have_value(text)
    expect(here.locator(".kept")).to_contain_text("Note: First")


def test_an_answer_sends_what_its_tab_shows_and_the_rest_stays_to_copy(world, page):
    question = world.ask(schema=form(at=MOMENT, why=TEXT))
    here, there = card(page, question), card(second_tab(page), question)
    there.get_by_label("Why").fill("Because")
    here.get_by_label("At").fill("2030-01-02T03:04")
    press(here, "Confirm")
    assert list(world.wait(question)["content"]) == ["at"]
    for shown in (here, there):
        expect(draft(shown)).to_have_value("Why: Because")


def test_a_date_without_its_time_is_kept_and_refused_by_name(world, tabs):
    question = world.ask(schema=form(start=MOMENT, end={**MOMENT, "default": "2031-05-06T07:08:09.5Z"}))
    page = tabs.open(world, timezone_id="Asia/Kolkata", locale="en-US")
    shown = card(page, question)
    date, time = (shown.get_by_role("textbox", name=f"Start: {half}") for half in ("date", "time"))
    shown.get_by_text("Start", exact=True).click()
    page.keyboard.type("01022030")
    page.reload()
    expect(date).to_have_value("2030-01-02")
    press(shown, "Confirm")
    expect(shown.locator('[data-path="start"]')).to_contain_text("Finish the date and the time")
    time.fill("03:04")
    press(shown, "Confirm")
    content = world.wait(question)["content"]
    assert content == {"start": "2030-01-02T03:04:00+05:30", "end": "2031-05-06T07:08:09.5Z"}
    expect_status(shown, "ACCEPTED")
    expect(draft(shown)).to_be_hidden()


def test_a_date_that_the_browser_hides_is_said_to_be_lost(world, page):
    rows = {"type": "array", "items": form(due=MOMENT)}
    shown = card(page, world.ask(schema=form(day={**TEXT, "format": "date"}, lines=rows)))
    shown.get_by_label("Day").press("1")
    press(shown, "Add item")
    shown.get_by_label("Due").press("1")
    page.reload()
    lost = shown.get_by_text("the browser could not keep it")
    expect(lost).to_have_count(2)
    shown.get_by_label("Day").fill("2030-01-02")
    expect(lost).to_have_count(1)


def test_a_draft_outlasts_the_persons_own_cancel_decline_or_other_answer(world, page):
    cancelled, declined, elsewhere = (world.ask(schema=TWO_BOXES) for _ in range(3))
    for question in (cancelled, declined, elsewhere):
        card(page, question).get_by_label("Why").fill("A long paragraph")
    card(page, elsewhere).get_by_label("Name").fill("Oak")
    world.respond(elsewhere, content={"name": "Oak", "why": "Short"}).raise_for_status()
    press(card(page, declined), "Comment")
    card(page, declined).get_by_label("Comment").fill("Not now")
    press(card(page, declined), "Decline")
    expect_status(card(page, declined), "DECLINED")
    box = card(page, cancelled).get_by_label("Name")
    box.click()
    card(page, cancelled).get_by_role("button", name="Cancel").click(trial=True)
    box.press("Escape")
    box.press("Escape")
    expect_status(card(page, cancelled), "CANCELLED")
    page.reload()
    for question in (cancelled, declined, elsewhere):
        expect(draft(card(page, question))).to_be_visible()
        expect(draft(card(page, question))).to_have_value("Why: A long paragraph")


def test_someone_who_cannot_answer_keeps_their_ask_back(world, page):
    box = card(page, world.ask(assignees=[world.colleague().user])).locator(".ask-back input")
    box.fill("Why not me?")
    page.reload()
    expect(box).to_have_value("Why not me?")


def test_a_draft_from_an_earlier_release_still_opens(world, page):
    pending, withdrawn = world.ask(schema=TWO_BOXES), world.ask(schema=TWO_BOXES)
    shown = card(page, pending)
    name = shown.get_by_label("Name").get_attribute("name")
    expect(card(page, withdrawn)).to_be_attached()
    page.evaluate(
        """([ids, name]) => ids.forEach((id) => localStorage.setItem(
            `elicit:${document.body.dataset.user}:draft:${id}`,
            JSON.stringify({ entries: [[name, "Oak"]], text: "Name: Oak", asking: "Why?", at: Date.now() }),
        ))""",
        [[pending["id"], withdrawn["id"]], name],
    )
    world.agent.post(f"/elicitations/{withdrawn['id']}/cancel")
    page.reload()
    expect(draft(card(page, withdrawn))).to_have_value("Name: Oak\nWhy?")
    shown.get_by_label("Why").fill("Because")
    page.reload()
    expect(shown.get_by_label("Name")).to_have_value("Oak")
    expect(shown.get_by_label("Why")).to_have_value("Because")
    expect(shown.locator(".ask-back input")).to_have_value("Why?")


def test_a_draft_reaches_the_chat_only_by_its_own_button(world, page):
    question = world.ask(schema=TWO_BOXES)
    shown = card(page, question)
    shown.get_by_label("Name").fill("Oak")
    shown.get_by_label("Why").fill("*Private*\nthoughts")
    world.server.django(
        f"Elicitation.objects.filter(pk={question['id']!r}).update(expires_at='2020-01-01T00:00Z')"
    )
    press(shown, "Tell the agent I’m back")
    expect(shown).to_contain_text("Please ask again")
    assert "Private" not in str(world.messages())
    expect(shown.get_by_label("Your draft, which was not sent")).to_be_visible()
    expect(shown).to_contain_text("every person and agent in this chat can read it")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/send-draft", lose_the_reply)
    press(shown, "Send draft to the chat")
    expect(draft(shown)).to_be_hidden()
    assert (
        world.messages()[-1]["text"]
        == "My draft, which is not an answer:\nName: Oak\nWhy: *Private*\nthoughts"
    )
    assert (world.get(question)["status"], world.get(question)["content"]) == ("EXPIRED", None)
