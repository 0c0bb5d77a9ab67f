"""Where a file from someone else is written: whole or not at all, and over nothing unasked."""

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from elicit_app.client.transfers import write_faults
from elicit_app.protocol.errors import Invalid

# What some system reads as a folder, a drive or a stream, or cannot hold in a name.
_UNSAFE = re.compile(r'[/\\:*?"<>|]')
_WINDOWS_DEVICE = re.compile(r"(?=(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$))", re.IGNORECASE)
# Under the 255 of most disks, with room for a number.
_MOST_STEM_BYTES = 200
_LONGEST_SUFFIX = 10


class Destination:
    """A folder, if it is one or ends in a slash. Otherwise the file's own path."""

    def __init__(self, to: str | os.PathLike[str], *, overwrite: bool) -> None:
        text = os.path.expanduser(to)
        is_folder = os.path.isdir(text or ".") or text.endswith(("/", os.sep))
        self._folder = Path(text) if is_folder else Path(text).parent
        self._path = None if is_folder else Path(text)
        self._overwrite = overwrite
        self._part = self._folder / f".elicit-{os.urandom(8).hex()}.part"
        if self._path and os.path.lexists(self._path) and not self._may_replace(self._path):
            raise self._taken()

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """A hidden file beside it, which is removed unless it is kept."""
        with write_faults():
            self._folder.mkdir(parents=True, exist_ok=True)
            file = self._part.open("xb")
        try:
            yield file
        finally:
            with suppress(OSError):
                file.close()
            self._part.unlink(missing_ok=True)

    def keep(self, file: IO[bytes], name: str) -> Path:
        with write_faults():
            file.close()
            for path in [self._path] if self._path else self._paths_for(name):
                if self._may_replace(path):
                    self._part.chmod(path.stat().st_mode & 0o777)
                elif not _claim(path):
                    continue
                return self._part.replace(path)
        raise self._taken()

    def _may_replace(self, path: Path) -> bool:
        """Never a link or a device, such as `/dev/stdout`, which would itself be replaced."""
        return self._overwrite and os.path.isfile(path) and not os.path.islink(path)

    def _paths_for(self, name: str) -> Iterator[Path]:
        stem, suffix = _plain(name)
        yield self._folder / f"{stem}{suffix}"
        yield from (self._folder / f"{stem}-{number}{suffix}" for number in itertools.count(2))

    def _taken(self) -> Invalid:
        why = ", and is not an ordinary file" if self._overwrite else ""
        return Invalid.field("to", f"{self._path} already exists{why}.")


def _claim(path: Path) -> bool:
    """In one step, so that two downloads never take the same name, and no link is followed."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _plain(name: str) -> tuple[str, str]:
    """Its stem and suffix. It is never hidden, as a shell's settings are, and never reads as a flag."""
    name = "".join(filter(str.isprintable, _UNSAFE.sub("_", name))).lstrip(".- ").rstrip(". ") or "file"
    if _WINDOWS_DEVICE.match(name):
        name = f"_{name}"
    stem, suffix = os.path.splitext(name)
    if len(suffix) > _LONGEST_SUFFIX:
        stem, suffix = name, ""
    return stem.encode()[:_MOST_STEM_BYTES].decode(errors="ignore"), suffix
