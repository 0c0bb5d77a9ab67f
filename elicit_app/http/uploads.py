"""An upload's body stays unread until its view has seen who sends it. It then streams in, off the pool."""

import asyncio
import io
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import IO, Any, NamedTuple

from django.http import HttpRequest

from elicit_app.core import payloads, queries, uploads
from elicit_app.core.caller import Caller
from elicit_app.http import detours, multipart
from elicit_app.protocol.errors import ElicitError, Invalid
from elicit_app.protocol.records import FileRecord
from elicit_app.runtime import pool, transfers
from elicit_app.storage import blobs, content, names

# Where the gateway leaves the `Body` in `request.META`.
BODY = "elicit.upload"

_ROUTE = re.compile(rb"(/api/v1)?/chats/[^/?%]+/files/?(\?.*)?")
_STALL_SECONDS = 60


class Body(NamedTuple):
    # 0 if the sender did not say.
    length: int
    receive: Callable[[], Awaitable[Mapping[str, Any]]]

    async def pieces(self) -> AsyncIterator[bytes]:
        has_more = True
        while has_more:
            try:
                async with asyncio.timeout(_STALL_SECONDS):
                    message = await self.receive()
            except TimeoutError:
                raise Invalid.field("file", f"Nothing came for {_STALL_SECONDS} s. Send it again.") from None
            if message["type"] != "http.request":
                raise Invalid.field("file", "The connection ended before the file did.")
            has_more = message.get("more_body", False)
            yield message.get("body", b"")


class Received(NamedTuple):
    record: FileRecord
    status: int


def is_upload(method: bytes, address: bytes) -> bool:
    return method == b"POST" and _ROUTE.fullmatch(address) is not None


def receive(request: HttpRequest, chat_id: str, *, by: Caller, key: str | None = None) -> Received:
    """For the view of an upload route, which runs twice, as with any detour."""
    queries.require_member(by, chat_id)
    if (body := request.META.get(BODY)) is None:
        raise Invalid.field("url", "Write this address without percent-encoding.")
    multipart.require_within_limit(body.length)
    boundary = multipart.boundary_in(request.META["CONTENT_TYPE"])
    return detours.result_of(request, partial(_take, body, boundary, chat_id, by, key))


async def _take(body: Body, boundary: str, chat_id: str, by: Caller, key: str | None) -> Received:
    # The turn bounds the disk that one sender's unfinished uploads can hold.
    async with transfers.turn(("uploads", by.user_id, by.agent_id)):
        await transfers.run(blobs.require_room, body.length)
        with blobs.faults(), await transfers.run(blobs.scratch) as scratch:
            part = multipart.FilePart(boundary, scratch)
            async for piece in body.pieces():
                await transfers.run(part.feed, piece)
            name = names.clean(part.finish())
            found = await transfers.run(content.of, scratch)
            return await _store(uploads.Upload(chat_id, name, found, by, key), scratch)


async def store_bytes(name: str, data: bytes, chat_id: str, *, by: Caller) -> FileRecord:
    """For a file that came whole, inside a JSON body."""
    multipart.require_file_within_limit(len(data))
    await transfers.run(blobs.require_room, len(data))
    found = await transfers.run(content.of, io.BytesIO(data))
    upload = uploads.Upload(chat_id, names.clean(name), found, by, None)
    return (await _store(upload, io.BytesIO(data))).record


async def _store(upload: uploads.Upload, scratch: IO[bytes]) -> Received:
    reserved = await pool.run(uploads.reserve, upload)
    if reserved.is_stored:
        if not await transfers.run(blobs.is_intact, reserved.id, reserved.sha256):
            await transfers.run(blobs.write, reserved.id, scratch)
        return Received(payloads.file(reserved), 200 if upload.key else 201)
    try:
        await transfers.run(blobs.write, reserved.id, scratch)
    except ElicitError:
        await _discard(reserved.id)
        raise
    stored = await pool.run(uploads.confirm, upload, reserved)
    if stored.id != reserved.id:
        await _discard(reserved.id)
    return Received(payloads.file(stored), 200 if upload.key and stored.id != reserved.id else 201)


async def _discard(file_id: str) -> None:
    """What cannot be removed now is left to the sweep."""
    with suppress(ElicitError):
        await transfers.remove(file_id)
