"""Tells a full disk from the database's other faults, and finds out when there is room again."""

import errno
import shutil
import tempfile
import threading
from pathlib import Path

from django.db import OperationalError, connection

from elicit_app.models import room

FULL = "The database's disk is full, so nothing can be stored. Free some space on it, then try again."

# Enough for the largest write.
_ROOM = 4 * 1024 * 1024
_POSTGRESQL_DISK_FULL = "53100"

_has_refused_a_write = threading.Event()


def caused(error: BaseException) -> bool:
    """Whether a database fault was for lack of space. If so, `is_full` looks closely from now on."""
    sqlite_name = getattr(error.__cause__, "sqlite_errorname", "")
    is_the_cause = (
        getattr(error.__cause__, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        or sqlite_name == "SQLITE_FULL"
        # This is all that SQLite says of a quota, or of a log's index that cannot grow.
        or (sqlite_name.startswith("SQLITE_IOERR") and not _file_fits())
    )
    if is_the_cause:
        _has_refused_a_write.set()
    return is_the_cause


def is_full() -> bool:
    """It writes only while there is reason to doubt. PostgreSQL gives none until it refuses a write."""
    is_sqlite = connection.vendor == "sqlite"
    if is_sqlite and shutil.disk_usage(_folder()).free < _ROOM:
        return True
    if _has_refused_a_write.is_set() and (_file_fits() if is_sqlite else _table_fits()):
        _has_refused_a_write.clear()
    return _has_refused_a_write.is_set()


def _folder() -> Path:
    return Path(connection.settings_dict["NAME"]).parent


def _file_fits() -> bool:
    try:
        with tempfile.TemporaryFile(dir=_folder()) as file:
            file.write(bytes(_ROOM))
    except OSError as error:
        return error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return True


def _table_fits() -> bool:
    try:
        room.fill_and_free(_ROOM)
    except OperationalError as error:
        if not caused(error):
            raise
        return False
    return True
