"""Uploading and downloading, by key and from a page."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest

from tests.support.files import as_browser, png, send, upload
from tests.support.world import fields_of


def test_a_file_comes_back_as_it_was_sent(world):
    content = os.urandom(3 * 2**20)
    record = upload(world, content, "dump.bin")
    digest = hashlib.sha256(content).hexdigest()
    assert (record["name"], record["size"], record["sha256"]) == ("dump.bin", len(content), digest)
    fetched = world.person.get(f"/files/{record['id']}")
    assert fetched.content == content
    assert fetched.headers["Content-Disposition"] == 'attachment; filename="dump.bin"'
    assert fetched.headers["Cache-Control"] == "private, no-cache"
    assert fetched.headers["X-Content-Type-Options"] == "nosniff"
    assert fetched.headers["Content-Security-Policy"].endswith("; sandbox")
    again = world.person.get(f"/files/{record['id']}", headers={"If-None-Match": f'"{digest}"'})
    assert (again.status_code, again.content) == (304, b"")
    assert world.person.head(f"/files/{record['id']}").headers["Content-Length"] == str(len(content))


def test_an_upload_to_an_address_with_a_nul_is_refused(world):
    address = f"{world.server.url}/chats/{world.chat_id}/files?a=%00"
    refused = world.person.post(address, files={"file": ("a.txt", b"a")}, headers=as_browser(world))
    assert (refused.status_code, fields_of(refused)) == (400, ["url"])


def test_a_page_uploads_and_downloads(world):
    address = f"{world.server.url}/chats/{world.chat_id}/files"
    files, headers = {"file": ("shot.png", png(64, 48))}, as_browser(world)
    assert world.person.post(address, files=files, headers=headers | {"X-CSRFToken": ""}).status_code == 403
    record = world.person.post(address, files=files, headers=headers).raise_for_status().json()
    assert (record["media_type"], record["width"], record["height"]) == ("image/png", 64, 48)
    for query, disposition in (("", "inline"), ("?download", "attachment")):
        fetched = world.person.get(f"{world.server.url}/files/{record['id']}{query}", headers=headers)
        assert (fetched.content, fetched.headers["Content-Type"]) == (png(64, 48), "image/png")
        assert fetched.headers["Content-Disposition"].startswith(disposition)
        assert fetched.headers["Content-Security-Policy"].endswith("; sandbox")


@pytest.mark.parametrize(
    ("content", "media_type", "served_as"),
    [
        (b"<!doctype html><script>1</script>", "text/html", "application/octet-stream"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml", "application/octet-stream"),
        (b"%PDF-1.4\n", "application/pdf", "application/pdf"),
        (b"", "application/octet-stream", "application/octet-stream"),
    ],
)
def test_only_a_raster_image_is_inline_whatever_the_sender_claims(world, content, media_type, served_as):
    files = {"file": ("cat.png", content, "image/png")}
    record = world.agent.post(f"/chats/{world.chat_id}/files", files=files).json()
    assert (record["media_type"], record["width"]) == (media_type, None)
    fetched = world.person.get(f"/files/{record['id']}")
    assert (fetched.content, fetched.headers["Content-Type"]) == (content, served_as)
    assert fetched.headers["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("résumé 日本語 🙂.txt", "résumé 日本語 🙂.txt"),
        ('the "final"; v2.txt', 'the "final"; v2.txt'),
        ("C:\\Users\\ana\\log.txt", "log.txt"),
        ("../../log.txt", "log.txt"),
        ("R&amp;D 100%.txt", "R&amp;D 100%.txt"),
    ],
)
def test_names(world, sent, kept):
    record = upload(world, name=sent)
    assert record["name"] == kept
    stated = world.agent.get(f"/files/{record['id']}").headers["Content-Disposition"]
    is_encoded = "filename*=" in stated
    assert (unquote(stated) if is_encoded else stated.replace('\\"', '"')[:-1]).endswith(kept)


def test_a_retry_does_not_double(world):
    with ThreadPoolExecutor() as pool:
        [only] = {record["id"] for record in pool.map(lambda _: upload(world), range(6))}
    assert world.server.django(f"result = File.objects.filter(chat={world.chat_id!r}).count()") == 1
    assert upload(world, name="other.txt")["id"] != only != upload(world, by=world.person)["id"]
    keyed = {"headers": {"Idempotency-Key": "one"}}
    first, repeat, other = (send(world, content, **keyed) for content in (b"a", b"a", b"b"))
    assert [one.status_code for one in (first, repeat, other)] == [201, 200, 409]
    assert first.json() == repeat.json()


def test_a_body_of_another_shape_is_told_the_right_one(world):
    address = f"/chats/{world.chat_id}/files"
    multipart = {"Content-Type": "multipart/form-data; boundary=b"}
    cut = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nhalf'
    refusals = [
        ("body", {}),
        ("body", {"json": {"file": "x"}}),
        ("body", {"content": b"--b\r\nnon sense\r\n", "headers": multipart}),
        ("file", {"content": b"", "headers": multipart}),
        ("file", {"content": cut, "headers": multipart}),
        ("file", {"files": {"file": (None, "report.pdf")}}),
        ("upload", {"files": {"upload": ("a", b"a")}}),
        ("file", {"files": [("file", ("a", b"a")), ("file", ("b", b"b"))]}),
    ]
    for field, request in refusals:
        refused = world.agent.post(address, **request)
        assert (refused.status_code, fields_of(refused)) == (400, [field])
    assert world.server.django(f"result = File.objects.filter(chat={world.chat_id!r}).count()") == 0
