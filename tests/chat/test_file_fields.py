"""Answering with files on a real page, clumsily too."""

import base64
import io
import time

import imagesize
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.chat.picking import (
    EMBEDDED,
    PHONE,
    STORED,
    UPLOADS,
    expect_files,
    fetch,
    file,
    give,
    noise,
)
from tests.support.browser import card, expect_status, finish_requests, press
from tests.support.files import png
from tests.support.hands import (
    SlowNetwork,
    button,
    centre,
    expect_said,
    open_still,
    read_and_press,
    statuses,
)
from tests.support.world import form

pytestmark = pytest.mark.browser_only


def test_confirm_waits_for_an_upload_and_never_sends_the_file_that_it_replaced(world, page):
    question = world.ask(schema=form(["name"], log=STORED, name={"type": "string", "title": "Name"}))
    shown = card(page, question)
    shown.get_by_label("Log").set_input_files(file("old.txt"))
    expect_files(shown, "ready")
    press(shown, "Confirm")
    expect(shown.get_by_text("This field is required.")).to_be_visible()
    expect_files(shown, "ready")
    shown.get_by_label("Name").fill("Ada")

    uploads = SlowNetwork(page, UPLOADS)
    shown.get_by_label("Log").set_input_files(file("new.txt"))
    press(shown, "Confirm")
    expect(shown.get_by_text("when the upload ends")).to_be_visible()
    uploads.next().abort()
    expect(shown.get_by_text("“new.txt” is not uploaded.")).to_be_visible()

    press(shown, "Retry new.txt")
    press(shown, "Confirm")
    shown.get_by_label("Name").fill("Ada L")
    expect(shown.get_by_text("you changed something")).to_be_visible()
    uploads.next().continue_()
    expect_files(shown, "ready")
    finish_requests(page)
    assert world.get(question)["status"] == "PENDING"

    shown.get_by_label("Log").set_input_files(file("last.txt"))
    press(shown, "Confirm")
    uploads.next().continue_()
    assert fetch(world, world.wait(question)["content"]["log"]) == b"last.txt"


@pytest.mark.parametrize("meanwhile", ["the agent writes", "a reload"])
def test_a_press_does_not_outlast_the_card_that_it_was_for(world, page, meanwhile):
    question = world.ask(schema=form(log=STORED))
    shown = card(page, question)
    uploads = SlowNetwork(page, UPLOADS)
    shown.get_by_label("Log").set_input_files(file())
    press(shown, "Confirm")
    held = uploads.next()
    if meanwhile == "a reload":
        page.reload()
        held.abort()
        expect(shown.get_by_text("Its upload was cut off")).to_be_visible()
        press(shown, "Confirm")
        expect(shown.get_by_text("“a.txt” is not uploaded.")).to_be_visible()
    else:
        world.say("It will be published.", about=question["id"])
        expect(shown.get_by_text("It will be published.")).to_be_visible()
        held.continue_()
        expect(shown.get_by_text("this card changed during the upload")).to_be_visible()
    assert world.get(question)["status"] == "PENDING"


def test_a_second_thought_or_a_long_wait_takes_back_a_press_that_waits(world, tabs):
    question = world.ask(schema=form(log=STORED))
    page = open_still(tabs, world)
    shown = card(page, question)
    uploads = SlowNetwork(page, UPLOADS)

    def decline_too_soon():
        shown.locator(".actions").evaluate("it => it.style.marginLeft = '20px'")
        page.mouse.click(*centre(button(shown, "Decline")))
        expect_said(page, "Not sent")

    second_thoughts = [
        (decline_too_soon, "you pressed something else"),
        (lambda: page.keyboard.press("Escape"), "you pressed Esc"),
        (lambda: page.clock.set_system_time(time.time() + 3600), "took a long time"),
    ]
    for meanwhile, why in second_thoughts:
        shown.get_by_label("Log").set_input_files(file())
        read_and_press(shown, "Confirm")
        expect(shown.get_by_text("when the upload ends")).to_be_visible()
        meanwhile()
        uploads.next().continue_()
        expect_files(shown, "ready")
        expect(shown.locator(".hint")).to_contain_text(why)
        assert statuses(world, page, question) == ["PENDING"]


def test_a_red_card_is_never_accepted_later_than_its_press(world, page):
    question = world.ask(schema=form(log=STORED), danger=True)
    shown = card(page, question)
    uploads = SlowNetwork(page, UPLOADS)
    shown.get_by_label("Log").set_input_files(file())
    press(shown, "I understand")
    press(shown, "Confirm")
    expect_said(page, "still uploading")
    uploads.next().continue_()
    expect_files(shown, "ready")
    assert statuses(world, page, question) == ["PENDING"]
    press(shown, "Confirm")
    assert world.wait(question)["status"] == "ACCEPTED"


def test_a_paste_that_is_not_aimed_at_a_field_replaces_nothing(world, page):
    shown = card(page, world.ask(schema=form(log=STORED, name={"type": "string", "title": "Name"})))
    press(shown, "Comment")
    give(shown.get_by_label("Comment"), "paste", "aside.txt")
    expect_said(page, "Not attached")
    shown.get_by_label("Name").focus()
    for name in ("first.txt", "second.txt"):
        give(shown.get_by_label("Name"), "paste", name)
    expect(shown.locator(".picked-files .file-name")).to_have_text("first.txt")
    give(shown.get_by_label("Log"), "drop", "third.txt")
    expect(shown.locator(".picked-files .file-name")).to_have_text("third.txt")


def test_a_photograph_too_large_for_a_data_url_can_be_shrunk_to_fit(world, tabs):
    question = world.ask(schema=form(["logo"], logo=EMBEDDED))
    shown = card(tabs.open(world, **PHONE), question)
    shown.get_by_label("Logo").set_input_files(file("broken.jpg", bytes(900_000), "image/jpeg"))
    press(shown, "Shrink to fit broken.jpg")
    expect(shown.get_by_text("could not be made small enough")).to_be_visible()
    shown.get_by_label("Logo").set_input_files(file("IMG_1.bmp", noise(1600, 1200), "image/bmp"))
    press(shown, "Shrink to fit IMG_1.bmp")
    expect_files(shown, "ready")
    press(shown, "Confirm")
    head, _, data = world.wait(question)["content"]["logo"].partition(",")
    width, height = imagesize.get(io.BytesIO(base64.b64decode(data)))
    assert head == "data:image/jpeg;name=IMG_1.jpg;base64"
    assert 800 < width < 1600 and width / height == pytest.approx(4 / 3, abs=0.01)


def test_a_refused_file_is_named_never_uploaded_and_holds_the_form_back(world, page):
    logo = {**EMBEDDED, "contentMediaType": "image/*", "default": "data:image/png;name=old.png;base64,AAAA"}
    question = world.ask(schema=form(logo=logo))
    shown = card(page, question)
    expect(shown.get_by_text("Up to 760.6 KiB · image/*")).to_be_visible()
    uploads = SlowNetwork(page, UPLOADS)
    shown.get_by_label("Logo").set_input_files(file("<b>.txt"))
    expect(shown.locator(".answer .picked-files")).to_contain_text("<b>.txtThis takes only image/*.")
    shown.get_by_label("Logo").set_input_files(file("big.png", bytes(800_000), "image/png"))
    expect(shown.get_by_text("over the limit of 760.6 KiB for a file. Pick a smaller file")).to_be_visible()
    press(shown, "Confirm")
    expect(shown.get_by_text("“big.png” is not uploaded.")).to_be_visible()
    assert uploads.held == []
    page.unroute(UPLOADS)

    shown.get_by_label("Logo").set_input_files(file("new.png", png(), "image/png"))
    press(shown, "Confirm")
    data = base64.b64encode(png()).decode()
    assert world.wait(question)["content"] == {"logo": f"data:image/png;name=new.png;base64,{data}"}
    expect(shown.get_by_role("img", name="new.png")).to_have_js_property("naturalWidth", 40)


def test_files_in_rows_lists_and_conditions_by_keyboard_drop_and_paste_over_a_reload(world, page):
    kept = "data:text/plain;name=kept.txt;base64,aGk"
    schema = {
        **form(
            logos={"type": "array", "title": "Logos", "items": EMBEDDED, "default": [kept, "data:,gone"]},
            rows={"type": "array", "items": form(log=STORED)},
        ),
        "if": {"properties": {"rows": {"items": {"required": ["log"]}}}, "required": ["rows"]},
        "then": {"properties": {"proof": {**STORED, "title": "Proof"}}},
    }
    question = world.ask(schema=schema)
    shown = card(page, question)
    press(shown, "Remove file")
    expect(shown.get_by_label("Logos")).to_be_focused()
    give(shown.get_by_label("Logos"), "paste", "pasted.txt")
    # Playwright begins to listen without waiting, and a key press straight after could come first.
    with page.expect_file_chooser() as opened:
        press(shown, "Add item")
        expect(shown.get_by_label("Log", exact=True)).to_be_focused()
        page.keyboard.press("Enter")
    opened.value.set_files(file("row.txt"))
    give(shown.get_by_label("Proof"), "drop", "dropped.txt")
    give(shown.locator(".question"), "drop", "astray.txt")
    expect_said(page, "Not attached")
    expect_files(shown, *["ready"] * 4)
    assert [one["id"] for one in Axe().run(page).response["violations"]] == []

    page.reload()
    expect_files(shown, *["ready"] * 4)
    press(shown, "Confirm")
    content = world.wait(question)["content"]
    assert content["logos"] == [kept, "data:text/plain;name=pasted.txt;base64,cGFzdGVkLnR4dA=="]
    assert fetch(world, content["rows"][0]["log"]) == b"row.txt"
    assert fetch(world, content["proof"]) == b"dropped.txt"
    expect_status(shown, "ACCEPTED")
    expect(shown.locator(".draft")).to_be_hidden()
