"""Attaching files to a message or a reply, clumsily too."""

import pytest
from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.chat.picking import UPLOADS, attach, expect_files, file, give, names_in, sent_by_person
from tests.support.browser import card, press
from tests.support.hands import (
    SlowNetwork,
    button,
    composer,
    expect_marked,
    expect_noted,
)
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.browser_only


def test_a_message_that_waits_is_not_sent_with_what_another_tab_types(world, tabs, page):
    uploads = SlowNetwork(page, UPLOADS)
    attach(page, file())
    press(page, "Send")
    other = page.context.new_page()
    other.goto(page.url)
    composer(other).fill("Half a thou")
    expect_noted(page, "changed in another tab")
    uploads.next().continue_()
    expect_files(page.locator("#composer"), "ready")
    assert sent_by_person(world, page, 0) == []


def test_the_composer_keeps_its_files_until_they_are_sent_once(world, page, tmp_path):
    box = page.locator("#composer")
    composer(page).fill("Here")
    give(page.locator("#sidebar"), "drop", "dropped.txt")
    give(composer(page), "paste", "pasted.txt")
    expect_files(box, "ready", "ready")
    page.reload()
    with (tmp_path / "huge.bin").open("wb") as huge:
        huge.truncate(26 * 2**20)
    uploads = SlowNetwork(page, UPLOADS)
    attach(page, tmp_path / "huge.bin")
    attach(page, file("late.txt"))
    uploads.next().abort()
    expect_files(box, "ready", "ready", "failed", "failed")
    expect(box.get_by_text("It is 26 MiB, over the limit of 25 MiB for a file.")).to_be_visible()
    press(box, "Send")
    expect_noted(page, "“huge.bin” is not uploaded")
    page.unroute(UPLOADS)
    press(box, "Remove huge.bin")
    press(box, "Retry late.txt")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/say", lose_the_reply, times=1)
    press(box, "Send")
    expect_noted(page, "may not have arrived")
    expect_files(box, "ready", "ready", "ready")
    press(box, "Send")
    expect_files(box)
    [message] = sent_by_person(world, page)
    assert (message["text"], names_in(message)) == ("Here", ["dropped.txt", "pasted.txt", "late.txt"])


@pytest.mark.parametrize("schema", [CONFIRMATION, builders.form({"branch": builders.text("Branch")})])
def test_words_with_files_answer_nothing_and_say_so(world, tabs, schema):
    question = world.ask(schema=schema)
    page = tabs.open(world)
    expect_marked(page, question)
    composer(page).press_sequentially("y")
    attach(page, file())
    composer(page).press("Enter")
    expect_noted(page, "with files, this is a message")
    expect(button(page, "Send as the answer")).to_be_hidden()
    press(page, "Send as a message")
    [message] = sent_by_person(world, page)
    assert (message["text"], names_in(message), world.get(question)["status"]) == ("y", ["a.txt"], "PENDING")


def test_a_reply_on_a_card_carries_files(world, page):
    question = world.ask(schema=CONFIRMATION)
    shown = card(page, question)
    press(shown, "Ask back")
    with page.expect_file_chooser() as opened:
        press(shown, "Attach files")
    opened.value.set_files(file("trace.txt", b"one\r\n<b>two\xe2\x80\xae"))
    expect_files(shown, "ready")
    page.reload()
    press(shown, "Ask")
    expect(shown.locator(".thread pre")).to_have_text("one <b>twoU+202E")
    expect_files(shown)
    with page.expect_download() as saved:
        shown.get_by_role("link", name="Download trace.txt").click()
    assert saved.value.suggested_filename == "trace.txt"
    assert names_in(world.get(question)["thread"][0]) == ["trace.txt"]
