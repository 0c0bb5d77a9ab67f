"""`get_file`: a file as a model can take it in, and never more of it than its context can bear."""

import io
from collections.abc import Iterable

import webencodings

from elicit_app.core import files, queries
from elicit_app.core.caller import Caller
from elicit_app.mcp.tool import Call, Image, Shown
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import NotFound
from elicit_app.protocol.files import read_carried_id
from elicit_app.runtime import pool, transfers
from elicit_app.schema.files import Embedded, data_urls, embedded, size_in_words
from elicit_app.storage import blobs, content, names
from elicit_app.storage.content import Content

MOST_CHARACTERS = 20_000
# What models take: these types, up to 5 MB as base64, and up to 8,000 pixels a side.
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_MOST_IMAGE_BYTES = 3_750_000
_MOST_PIXELS = 8000


async def get_file(call: Call) -> Shown:
    given, caller = call.given, call.visitor.caller
    id, offset = given.text("id", needed="a file's id").strip(), given.number("offset") or 0
    if offset < 0 or offset % 1:
        given.report("offset", "Must be a whole number of characters, 0 or more.")
    given.finish()
    pieces: Iterable[bytes]
    if place := read_carried_id(id):
        carried = await pool.run(_carried, caller, *place)
        name, pieces = names.clean(carried.name), [carried.content]
        found = await transfers.run(content.of, io.BytesIO(carried.content))
    else:
        stored = await pool.run(files.readable, caller, id)
        name, pieces = stored.name, blobs.read(stored.id, stored.sha256)
        found = Content(*(getattr(stored, field) for field in Content._fields))
    facts = {"id": id, "name": name, "size": found.size, "media_type": found.media_type}
    return await transfers.run(_show, facts, found, pieces, int(offset))


def _carried(caller: Caller, question_id: str, place: int) -> Embedded:
    question = queries.elicitation(caller, question_id)
    urls = data_urls(question.schema, question.content)
    if place >= len(urls) or not (file := embedded(urls[place])):
        raise NotFound("There is no such file.")
    return file


def _show(facts: JSONObject, found: Content, pieces: Iterable[bytes], offset: int) -> Shown:
    if found.preview is not None or found.media_type.startswith("text/") or not found.size:
        return _text(facts, pieces, offset)
    if found.media_type not in _IMAGE_TYPES or not (found.width and found.height):
        why = "This is neither text in UTF-8 or UTF-16, nor an image that you can be shown."
    elif found.size > _MOST_IMAGE_BYTES or max(found.width, found.height) > _MOST_PIXELS:
        why = f"An image is shown only up to {size_in_words(_MOST_IMAGE_BYTES)} and {_MOST_PIXELS} pixels."
    else:
        return Shown(facts, Image(found.media_type, b"".join(pieces)))
    carried = read_carried_id(facts["id"])
    command = f"elicit fetch {carried[0] if carried else facts['id']}"
    how = f"You have not seen it. To put it on disk, call save_file if you have it, or run `{command}`."
    return Shown(facts | {"next": f"{why} {how}"}, None)


def _text(facts: JSONObject, pieces: Iterable[bytes], offset: int) -> Shown:
    """All of it is counted, so that a model can go straight to the end of a log."""
    end, total, kept = offset + MOST_CHARACTERS, 0, ""
    for text in webencodings.iter_decode(pieces, "utf-8")[0]:
        kept += text[max(0, offset - total) : max(0, end - total)]
        total += len(text)
    facts = facts | {"characters": total, "offset": offset}
    if "\N{REPLACEMENT CHARACTER}" in kept:
        facts["warning"] = "Some of it is not UTF-8, and is shown as U+FFFD. For exact bytes, put it on disk."
    if end < total:
        facts["next"] = f'This is only a part. For the next, call get_file(id="{facts["id"]}", offset={end}).'
    return Shown(facts, kept)
