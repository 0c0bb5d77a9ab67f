"""A file's bytes, by its id. Each call may wait on a disk or a network, so none belongs in a transaction."""

import errno
import hashlib
import logging
import math
import shutil
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from elicit_app.protocol.errors import NotFound, Unavailable

logger = logging.getLogger(__name__)

# A `FolderStorage` or a `BucketStorage`, made at its first use.
_store: Any = default_storage

_CHUNK = 256 * 1024
# Files leave this much of the disk alone, so that the database can still store answers.
_KEPT_FREE = 256 * 1024 * 1024
_FULL = "The server's disk has no room for files. Questions and answers without files still work."
_DOWN = "The store of files cannot be used just now. Try again shortly."
_LOST = "This file is on record, but is missing or damaged in the server's store. Tell whoever runs it."


def check() -> None:
    """At start-up. Raises `ImproperlyConfigured` if the store could never work."""
    _store.check()


def scratch() -> IO[bytes]:
    """It has no name, so a crash leaves nothing. The system's own temporary folder may be in memory."""
    return tempfile.TemporaryFile(dir=settings.DATA_DIR)


def require_room(size: int) -> None:
    """For the scratch copy and the stored one."""
    if shutil.disk_usage(settings.DATA_DIR).free < _KEPT_FREE + 2 * size:
        raise Unavailable(_FULL)


def write(file_id: str, content: IO[bytes]) -> None:
    with faults():
        content.seek(0)
        _store.save(_key(file_id), File(content))


def read(file_id: str, sha256: str, size: float = math.inf) -> Generator[bytes]:
    """The last chunk comes only if the hash is right, so nobody gets the whole of a file that has changed.

    Give the `size` if the reader stops there, and so would take the start of a longer file for the whole.
    """
    digest, held, length = hashlib.sha256(), b"", 0
    with faults():
        try:
            stored = _store.open(_key(file_id))
        except FileNotFoundError:
            raise NotFound(_LOST) from None
        with closing(stored):
            while chunk := stored.read(_CHUNK):
                digest.update(chunk)
                if (length := length + len(chunk)) > size:
                    raise NotFound(_LOST)
                if held:
                    yield held
                held = chunk
    if digest.hexdigest() != sha256:
        raise NotFound(_LOST)
    yield held


def is_intact(file_id: str, sha256: str) -> bool:
    try:
        for _ in read(file_id, sha256):
            pass
    except NotFound:
        return False
    return True


def delete(file_id: str) -> None:
    with faults():
        _store.delete(_key(file_id))


@contextmanager
def faults() -> Iterator[None]:
    try:
        yield
    except _store.faults as error:
        logger.warning("The store of files failed: %s", error)
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        raise Unavailable(_FULL if is_full else _DOWN) from error


def _key(file_id: str) -> str:
    """An id ends in random digits, which spread the files over 256 folders."""
    return f"{file_id[-2:]}/{file_id}"
