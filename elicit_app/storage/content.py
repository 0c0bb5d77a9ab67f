"""What a file is, from its bytes alone."""

import hashlib
import io
import re
from functools import cache
from typing import IO, Any, NamedTuple

import webencodings

# What every browser draws, and none runs.
_RASTERS = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp")
# A larger image could take a browser's tab down with it.
_MOST_PIXELS = 120_000_000
_HEAD_BYTES = 1024 * 1024
# A phone's portrait states its size only after a depth map and a second copy of the picture.
_IMAGE_HEAD_BYTES = 8 * 1024 * 1024
_LAST_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]*\Z")
_PREVIEW_CHARACTERS = 2000
_PREVIEW_LINES = 40


class Content(NamedTuple):
    size: int
    sha256: str
    media_type: str
    width: int | None
    height: int | None
    preview: str | None


def of(file: IO[bytes]) -> Content:
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    if file.read(1):
        # Half of a character at the cut would make a text look like any other data.
        head = head[:-4] + _LAST_CHARACTER.sub(b"", head[-4:])
    media_type = _media_type(head)
    width, height = _dimensions(file) if media_type in _RASTERS else (None, None)
    preview = None if media_type == "application/pdf" else _preview(head)
    return Content(file.seek(0, io.SEEK_END), sha256(file), media_type, width, height, preview)


def sha256(file: Any) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


def _media_type(head: bytes) -> str:
    try:
        return str(_magic().best_magic_buffer(head).mime_type)
    except ValueError:
        # The library gives up on a file with very many parts.
        return "application/octet-stream"


@cache
def _magic() -> Any:
    from pure_magic_rs import MagicDb

    return MagicDb()


def _dimensions(file: IO[bytes]) -> tuple[int, int] | tuple[None, None]:
    """As a browser draws it, which for a photograph may be turned on its side."""
    import imagesize

    file.seek(0)
    width, height = imagesize.get(io.BytesIO(file.read(_IMAGE_HEAD_BYTES)))
    is_drawable = width > 0 and height > 0 and width * height <= _MOST_PIXELS
    return (width, height) if is_drawable else (None, None)


def _preview(head: bytes) -> str | None:
    text, _ = webencodings.decode(head, "utf-8")
    start = "".join(text[:_PREVIEW_CHARACTERS].splitlines(keepends=True)[:_PREVIEW_LINES])
    if not start or "\0" in start or "\N{REPLACEMENT CHARACTER}" in start:
        return None
    return start if start == text else start + "…"
