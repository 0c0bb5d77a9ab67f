"""Files in a backup: for each, lines of its bytes in base64, and then a line with its id and hash."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from django.core.management import CommandError

from elicit_app.protocol.errors import ElicitError, NotFound
from elicit_app.storage import blobs, content

# Each file's SHA-256, by its id. It is `None` where the bytes were lost before the backup was made.
Hashes = dict[str, str | None]

_PIECE, _END = b'{"bytes":', b'{"file":'


def lines(hashes: dict[str, str], lost: list[str]) -> Iterator[dict[str, Any]]:
    """One lost file must not stop every backup, so it is added to `lost` instead."""
    for file_id, sha256 in hashes.items():
        try:
            for chunk in blobs.read(file_id, sha256):
                yield {"bytes": base64.b64encode(chunk).decode()}
        except NotFound:
            lost.append(file_id)
            yield {"file": file_id, "sha256": None}
        else:
            yield {"file": file_id, "sha256": sha256}


@contextmanager
def restoring(source: Iterable[bytes], other_lines: Any) -> Iterator[Hashes]:
    """Store the files, and copy every other line. If the block fails, what this added is taken out again."""
    added: list[str] = []
    try:
        yield _store_all(source, other_lines, added)
    except BaseException:
        with suppress(ElicitError):
            for file_id in added:
                blobs.delete(file_id)
        raise


def _store_all(source: Iterable[bytes], other_lines: Any, added: list[str]) -> Hashes:
    hashes: Hashes = {}
    with blobs.scratch() as scratch:
        for line in source:
            if line.startswith(_PIECE):
                scratch.write(base64.b64decode(json.loads(line)["bytes"]))
            elif line.startswith(_END):
                end = json.loads(line)
                hashes[end["file"]] = end["sha256"]
                if end["sha256"]:
                    _store(end["file"], end["sha256"], scratch, added)
                scratch.seek(0)
                scratch.truncate()
            else:
                other_lines.write(line)
    return hashes


def _store(file_id: str, sha256: str, scratch: IO[bytes], added: list[str]) -> None:
    if content.sha256(scratch) != sha256:
        raise CommandError(
            f"This backup is damaged: {file_id} does not match its hash. Nothing was restored."
        )
    # In a move between databases the store has them already, and they are still the old one's too.
    if not blobs.is_intact(file_id, sha256):
        added.append(file_id)
        blobs.write(file_id, scratch)
