import os
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import FileSystemStorage


class FolderStorage(FileSystemStorage):
    """Private to the server's account, and on the disk by the time that `save` returns."""

    faults = OSError

    def __init__(self, location: Path) -> None:
        super().__init__(
            location, file_permissions_mode=0o600, directory_permissions_mode=0o700, allow_overwrite=True
        )

    def check(self) -> None:
        folder = Path(self.location)
        if folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise ImproperlyConfigured(f"ELICIT_DATA_DIR: cannot keep files in {folder}.")

    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        name = super().save(name, content, max_length)
        path = Path(self.path(name))
        # Windows flushes only a file that is open for writing, and cannot open a folder.
        _flush(path, os.O_RDWR)
        if hasattr(os, "O_DIRECTORY"):
            # Each may have gained an entry for it.
            for folder in path.parents[:3]:
                _flush(folder, os.O_DIRECTORY)
        return name


def _flush(path: Path, flags: int) -> None:
    handle = os.open(path, flags)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
