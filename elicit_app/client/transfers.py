"""A file's bytes on their way to or from the server, a piece at a time. All of it blocks."""

import hashlib
import io
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http.client import HTTPResponse, IncompleteRead
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote

from elicit_app.client import transport
from elicit_app.client.steps import IsAbandoned
from elicit_app.client.transport import Request, Unreachable
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import ElicitError, Invalid, Problem

_PIECE_BYTES = 256 * 1024
# A proxy that compresses the reply marks it as weak.
_HASH_IN_ETAG = re.compile(r'(?:W/)?"([0-9a-f]{64})')


class Source(NamedTuple):
    """What to upload. It is opened again for each attempt."""

    name: str
    content: Path | bytes

    @classmethod
    def of(cls, given: str | os.PathLike[str] | bytes, name: str | None = None) -> "Source":
        """Refuses at once what could not be read later."""
        if isinstance(given, bytes):
            if not name:
                raise Invalid.field("file", 'Bytes need a name, as in upload(data, name="shot.png").')
            return cls(name, given)
        if not isinstance(given, str | os.PathLike) or not os.fspath(given):
            raise Invalid.field("file", f"Give a file's path, not {given!r:.100}.")
        path = Path(os.path.expanduser(given))
        source = cls(name or path.name, path)
        with source.opened():
            return source

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        if isinstance(self.content, bytes):
            yield io.BytesIO(self.content)
            return
        with self._faults():
            # Before opening it, since a pipe would wait for its writer.
            if not stat.S_ISREG(mode := self.content.stat().st_mode):
                what = "a folder. Pack it into one file" if stat.S_ISDIR(mode) else "not a file on a disk"
                raise Invalid.field("file", f"{self.content} is {what}.")
            file = self.content.open("rb", buffering=0)
        with file:
            yield file

    def size_of(self, file: IO[bytes]) -> int:
        with self._faults():
            return file.seek(0, io.SEEK_END)

    def pieces(self, file: IO[bytes], size: int) -> Iterator[bytes]:
        """Exactly `size` bytes, so a log that is still growing is sent as it stood.

        They are then read again, since a file that was rewritten meanwhile would be part old and part new.
        """
        first, second = hashlib.sha256(), hashlib.sha256()
        for piece in self._from_start(file, size):
            first.update(piece)
            yield piece
        for piece in self._from_start(file, size):
            second.update(piece)
        if first.digest() != second.digest():
            raise self._changed()

    def _from_start(self, file: IO[bytes], size: int) -> Iterator[bytes]:
        file.seek(0)
        while size:
            with self._faults():
                piece = file.read(min(size, _PIECE_BYTES))
            if not piece:
                raise self._changed()
            size -= len(piece)
            yield piece

    def _changed(self) -> Invalid:
        return Invalid.field("file", f"{self.name} changed while it was being read, so it was not sent.")

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise Invalid.field("file", f"Cannot read {self.content!s:.300}: {reason}.") from None


def upload(request: Request, source: Source, is_abandoned: IsAbandoned) -> JSONObject:
    boundary, digest = os.urandom(16).hex(), hashlib.sha256()
    name = quote(source.name, safe="", errors="replace")
    head = f"--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename*=UTF-8''{name}\r\n\r\n"
    tail = f"\r\n--{boundary}--\r\n"

    def body(pieces: Iterable[bytes]) -> Iterator[bytes]:
        yield head.encode()
        yield from _passing(pieces, digest.update, is_abandoned)
        yield tail.encode()

    with source.opened() as file:
        size = source.size_of(file)
        headers = request.headers | {
            "Content-Type": f"multipart/form-data; boundary={boundary}",
            "Content-Length": str(len(head) + size + len(tail)),
        }
        with transport.exchange(request._replace(headers=headers), body(source.pieces(file, size))) as reply:
            record = transport.decode(request.url, reply.status, reply.headers, reply.read())
    if record.get("sha256") != digest.hexdigest():
        raise Unreachable(f"{source.name} was changed on its way to the server.")
    return record


def download(request: Request, sha256: str | None, target: IO[bytes], is_abandoned: IsAbandoned) -> str:
    """Fills `target` anew, and gives the name that the server has for the file."""
    digest = hashlib.sha256()
    with transport.exchange(request) as reply:
        stated = _HASH_IN_ETAG.match(reply.headers.get("ETag", ""))
        if reply.status != 200 or not (sha256 := sha256 or (stated and stated[1])):
            raise transport.refusal(request.url, reply.status, reply.headers, reply.read(_PIECE_BYTES))
        with write_faults():
            target.seek(0)
            target.truncate()
        for piece in _passing(_pieces_of(reply), digest.update, is_abandoned):
            with write_faults():
                target.write(piece)
    if digest.hexdigest() != sha256:
        raise Unreachable("The bytes that came do not have this file's SHA-256, so they were not kept.")
    return reply.headers.get_filename("file")


@contextmanager
def write_faults() -> Iterator[None]:
    """This machine's disk must not pass for a network that is worth another try."""
    try:
        yield
    except (OSError, ValueError) as error:
        reason = f"Cannot save the file: {getattr(error, 'strerror', None) or error}."
        raise ElicitError(reason, [Problem("to", reason)]) from error


def _pieces_of(reply: HTTPResponse) -> Iterator[bytes]:
    while piece := reply.read(_PIECE_BYTES):
        yield piece
    if reply.length:
        raise IncompleteRead(b"", reply.length)


def _passing(
    pieces: Iterable[bytes], note: Callable[[bytes], None], is_abandoned: IsAbandoned
) -> Iterator[bytes]:
    for piece in pieces:
        if is_abandoned():
            raise ElicitError("The transfer was cancelled.")
        note(piece)
        yield piece
