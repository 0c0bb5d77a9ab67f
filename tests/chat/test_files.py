"""Files on a real page: seeing them, attaching them and answering with them, clumsily too."""

import base64
import hashlib
import io
import random
import struct
import time

import imagesize
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from elicit_app.protocol import builders
from tests.support.browser import card, expect_status, finish_requests, press
from tests.support.files import png, upload
from tests.support.hands import (
    SlowNetwork,
    button,
    centre,
    composer,
    expect_marked,
    expect_noted,
    expect_said,
    open_still,
    read_and_press,
    statuses,
)
from tests.support.world import CONFIRMATION, form

pytestmark = pytest.mark.browser_only

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
STORED = {"type": "string", "format": "file-id", "title": "Log"}
EMBEDDED = {"type": "string", "format": "data-url", "title": "Logo"}
UPLOADS = "**/chats/*/files"
_GIVE = """(target, [how, name]) => {
    const files = new DataTransfer();
    files.items.add(new File([name], name, {type: "text/plain"}));
    const options = {bubbles: true, cancelable: true, dataTransfer: files, clipboardData: files};
    return !target.dispatchEvent(new (how === "drop" ? DragEvent : ClipboardEvent)(how, options));
}"""


def file(name="a.txt", content=None, kind="text/plain"):
    return {"name": name, "mimeType": kind, "buffer": name.encode() if content is None else content}


def noise(width, height):
    """A bitmap that compresses badly."""
    head = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + width * height * 3, 54, 40, width, height, 1, 24)
    return head + random.Random(1).randbytes(width * height * 3)


def give(target, how, name):
    """Drop or paste a file, which the page must keep from the browser."""
    assert target.evaluate(_GIVE, [how, name])


def attach(page, *files):
    page.locator("#composer").get_by_label("Attach files").set_input_files(files)


def expect_files(holder, *states):
    expect(holder.locator(".picked-files > li")).to_have_count(len(states))
    for row, state in zip(holder.locator(".picked-files > li").all(), states, strict=True):
        expect(row).to_have_attribute("data-state", state)


def fetch(world, file_id):
    return world.agent.get(f"/files/{file_id}").raise_for_status().content


def names_in(message):
    return [one["name"] for one in message["attachments"]]


def sent_by_person(world, page, count=1):
    expect(page.locator(".item.own")).to_have_count(count)
    finish_requests(page)
    return [one for one in world.messages() if one["role"] == "user"]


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
