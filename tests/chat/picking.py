"""Giving files to a page, and seeing what became of them."""

import random
import struct

from playwright.sync_api import expect

from tests.support.browser import finish_requests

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
