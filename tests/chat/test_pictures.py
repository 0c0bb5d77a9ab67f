"""An agent's pictures on a real page."""

import hashlib
import random

import pytest
from playwright.sync_api import expect

from tests.chat.picking import PHONE, STORED, expect_files, fetch, sent_by_person
from tests.support.browser import card, press
from tests.support.files import png, upload
from tests.support.hands import (
    SlowNetwork,
    button,
    composer,
    expect_noted,
    expect_said,
    open_still,
    read_and_press,
    statuses,
)
from tests.support.world import CONFIRMATION, form

pytestmark = pytest.mark.browser_only


def test_a_screenshot_goes_to_a_phone_and_20_megabytes_come_back(world, tabs, tmp_path):
    dump = tmp_path / "core.dump"
    dump.write_bytes(random.Random(1).randbytes(20_000_000))
    digest = hashlib.sha256(dump.read_bytes()).hexdigest()
    screenshot = upload(world, png(1280, 800), "checkout.png")
    page = tabs.open(world, **PHONE)
    question = world.ask(
        "Does this look right?", schema=form(["log"], log=STORED), attachments=[screenshot["id"]]
    )
    shown = card(page, question)
    expect(shown.get_by_role("img", name="checkout.png")).to_have_js_property("naturalWidth", 1280)
    assert page.locator(".scroller").evaluate("it => it.scrollWidth <= it.clientWidth")

    with page.expect_file_chooser() as opened:
        shown.get_by_label("Log").tap()
    opened.value.set_files(dump)
    expect_files(shown, "ready")
    button(shown, "Confirm").tap()
    answer = world.wait(question)
    assert hashlib.sha256(fetch(world, answer["content"]["log"])).hexdigest() == digest
    expect(shown.locator(".summary")).to_contain_text("core.dump (application/octet-stream, 19 MiB)")

    with page.expect_file_chooser() as opened:
        page.locator("#composer").get_by_label("Attach files").tap()
    opened.value.set_files(dump.rename(tmp_path / "again.dump"))
    button(page, "Send").tap()
    button(page, "Send").tap()
    [message] = sent_by_person(world, page)
    [attached] = message["attachments"]
    assert (message["text"], attached["name"], attached["sha256"]) == ("", "again.dump", digest)
    assert hashlib.sha256(fetch(world, attached["id"])).hexdigest() == digest


def test_nothing_moves_as_images_load_or_fail(world, tabs):
    sizes = {"wide.png": (1600, 900), "tall.png": (400, 2000), "dot.png": (4, 4)}
    ids = [upload(world, png(*size), name)["id"] for name, size in sizes.items()]
    world.say("", attachments=ids[:1])
    question = world.ask(schema=CONFIRMATION, attachments=ids[1:])
    page = tabs.open(world, "/settings", viewport={"width": 900, "height": 1400})
    images = SlowNetwork(page, "**/files/*")
    page.goto(f"{world.server.url}/chats/{world.chat_id}", wait_until="domcontentloaded")
    waiting = [images.next() for _ in ids]

    def places():
        return [one.bounding_box() for one in page.locator(".attachment, [data-action]").all()]

    before = places()
    for route in waiting:
        route.abort()
    expect(page.get_by_text("could not be loaded").filter(visible=True)).to_have_count(3)
    assert places() == before
    page.unroute("**/files/*")
    for name, (width, _) in sizes.items():
        press(page.locator(".attachment", has_text=name), "Try again")
        expect(page.get_by_role("img", name=name)).to_have_js_property("naturalWidth", width)
    assert places() == before
    with page.expect_popup() as opened:
        card(page, question).get_by_role("img", name="tall.png").click()
    expect(opened.value.locator("img")).to_have_js_property("naturalHeight", 2000)


def test_nothing_accepts_a_card_whose_picture_is_still_on_its_way(world, tabs):
    page = open_still(tabs, world)
    images = SlowNetwork(page, "**/files/*")
    question = world.ask(schema=CONFIRMATION, attachments=[upload(world, png(), "a.png")["id"]])
    shown = card(page, question)
    read_and_press(shown, "Confirm")
    expect_said(page, "has yet to load")
    composer(page).press_sequentially("yes")
    composer(page).press("Enter")
    expect_noted(page, "has yet to load")
    assert statuses(world, page, question) == ["PENDING"]
    images.next().continue_()
    expect(shown.get_by_role("img", name="a.png")).to_have_js_property("complete", True)
    read_and_press(shown, "Confirm")
    assert world.wait(question)["status"] == "ACCEPTED"
