"""Files to send, and shortcuts for sending them."""

import io
import struct
import zlib
from pathlib import Path


def png(width=40, height=30, colour=(200, 60, 60)):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    pixels = zlib.compress((b"\0" + bytes(colour) * width) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def send(world, content=b"A note.\n", name="note.txt", *, by=None, **options):
    """Upload as the agent, or `by` another client. Gives the response."""
    client = by or world.agent
    return client.post(f"/chats/{world.chat_id}/files", files={"file": (name, content)}, **options)


def upload(world, content=b"A note.\n", name="note.txt", **options):
    """Gives the file's record."""
    response = send(world, content, name, **options)
    assert response.status_code == 201, response.text
    return response.json()


def store(team, content=b"A note.\n", name="note.txt", *, by=None):
    """As `upload`, in the test's own process. Gives the file's id."""
    # docs/screenshots.py imports this module without Django set up.
    from elicit_app.core import uploads
    from elicit_app.storage import blobs
    from elicit_app.storage.content import of as content_of

    sent = uploads.Upload(team.chat.id, name, content_of(io.BytesIO(content)), by or team.asker, None)
    reserved = uploads.reserve(sent)
    blobs.write(reserved.id, io.BytesIO(content))
    return uploads.confirm(sent, reserved).id


def on_disk(data_dir):
    """The ids of the files in a data folder."""
    return {path.name for path in data_dir.glob("files/*/*")}


def peak_memory(server):
    """In MiB."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def as_browser(world):
    """The headers of this person's page."""
    token = "t" * 32
    return {"Cookie": f"elicit_session={world.session}; csrftoken={token}", "X-CSRFToken": token}
