"""A file's bytes, by its id. Each call may wait on a disk or a network, so none belongs in a transaction."""

import errno
import logging
import shutil
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from elicit_app.protocol.errors import NotFound, Unavailable

logger = logging.getLogger(__name__)

CHUNK = 256 * 1024
# Files leave this much of the disk alone, so that the database can still store answers.
_KEPT_FREE = 256 * 1024 * 1024
_FULL = "The server's disk has no room for files. Questions and answers without files still work."
_DOWN = "The store of files cannot be used just now. Try again shortly."
_LOST = "This file is on record, but its bytes are missing from the server's store. Tell whoever runs it."


def scratch() -> IO[bytes]:
    """It has no name, so a crash leaves nothing. The system's own temporary folder may be in memory."""
    with faults():
        return tempfile.TemporaryFile(dir=settings.DATA_DIR)


def require_room(size: int) -> None:
    """For the scratch copy and the stored one."""
    if shutil.disk_usage(settings.DATA_DIR).free < _KEPT_FREE + 2 * size:
        raise Unavailable(_FULL)


def save(file_id: str, content: IO[bytes]) -> None:
    with faults():
        content.seek(0)
        default_storage.save(_key(file_id), File(content))


def read(file_id: str) -> Generator[bytes]:
    with faults():
        try:
            stored = default_storage.open(_key(file_id))
        except FileNotFoundError:
            logger.error("%s is missing from the store of files.", file_id)
            raise NotFound(_LOST) from None
        with closing(stored):
            while chunk := stored.read(CHUNK):
                yield chunk


def delete(file_id: str) -> None:
    with faults():
        default_storage.delete(_key(file_id))


@contextmanager
def faults() -> Iterator[None]:
    try:
        yield
    except getattr(default_storage, "faults", OSError) as error:
        logger.warning("The store of files failed: %s", error)
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        raise Unavailable(_FULL if is_full else _DOWN) from error


def _key(file_id: str) -> str:
    """An id ends in random digits, which spread the files over 256 folders."""
    return f"{file_id[-2:]}/{file_id}"
