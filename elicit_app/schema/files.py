"""The values of file fields: a file that travels inside the answer, or the id of a stored one."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes

from elicit_app.protocol import JSONObject
from elicit_app.schema import work

DATA_URL = "data-url"
FILE_ID = "file-id"
FORMATS = (DATA_URL, FILE_ID)
INSTEAD = "Pick a smaller file, or send this one in a message."

_ID = re.compile(r"file_[0-9a-z]{1,40}")
_HEAD = re.compile(r"data:\s*([\w.+-]{1,127}/[\w.+-]{1,127})?\s*(;[^,]*)?,", re.IGNORECASE | re.ASCII)
_NAME = re.compile(r";\s*(?:file)?name=([^;]*)", re.IGNORECASE)
_LONGEST_NAME = 255
# What is kept free for the type before the data, and for the rest of a request around it.
_HEAD_ROOM = 100
_BODY_ROOM = 10_000
_TESTED_LENGTH = 2000
_MEDIA_TYPE = re.compile(r"\b\w+/(?:\*|[\w.+-]+)", re.ASCII)


class Embedded(NamedTuple):
    """What a data URL holds. Its name and type are only what the sender said."""

    name: str
    media_type: str
    content: bytes

    @property
    def in_words(self) -> str:
        return in_words(self.name, self.media_type, len(self.content))


def embedded(value: Any) -> Embedded | None:
    """`None` for anything but a data URL. It is as lenient as a browser."""
    head = _HEAD.match(value) if isinstance(value, str) else None
    if not head:
        return None
    work.spend(5 + len(value) * 0.01 + value.count("%") * 0.2)
    parameters, content = head[2] or "", unquote_to_bytes(value[head.end() :])
    if parameters.rstrip().lower().endswith("base64"):
        digits = content.translate(None, b" \t\r\n").rstrip(b"=")
        try:
            content = base64.b64decode(digits + b"=" * (-len(digits) % 4), validate=True)
        except ValueError:
            return None
    named = _NAME.search(parameters)
    name = unquote(named[1]).strip('"')[:_LONGEST_NAME] if named else ""
    return Embedded(name or "file", (head[1] or "text/plain").lower(), content)


def spellings(file: Embedded) -> list[str]:
    """With its name, as form libraries write it, and then without."""
    data = base64.b64encode(file.content).decode()
    names = (f";name={quote(file.name, safe='')}", "")
    return [f"data:{file.media_type}{name};base64,{data}" for name in names]


def is_id(value: Any) -> bool:
    return isinstance(value, str) and bool(_ID.fullmatch(value))


def is_well_formed(format: str, value: Any) -> bool:
    return is_id(value) if format == FILE_ID else embedded(value) is not None


def most_embedded(schema: JSONObject) -> int:
    """The bytes of the largest file that a data URL under this schema can hold."""
    characters = min(schema.get("maxLength", work.limits.body_bytes), work.limits.body_bytes - _BODY_ROOM)
    return max(0, int(characters) - _HEAD_ROOM) // 4 * 3


def most_bytes(schema: JSONObject) -> int:
    most = work.limits.file_bytes
    return min(most, most_embedded(schema)) if schema["format"] == DATA_URL else most


def media_types(schema: JSONObject) -> list[str]:
    """Those that may be picked. With none, any may."""
    return _MEDIA_TYPE.findall(str(schema.get("contentMediaType", ""))[:1000].lower())


def address_of(url: str) -> str:
    """What a data URL goes by in a link."""
    return hashlib.sha256(url.encode()).hexdigest()


def at_address(address: str, value: Any) -> Embedded | None:
    """The file whose data URL is anywhere in this JSON."""
    found: dict[str, str] = {}
    _replaced(value, lambda url: found.setdefault(address_of(url), url))
    return embedded(found.get(address))


def abridged(value: Any) -> Any:
    """For showing JSON: each long data URL in it gives way to a few words."""

    def described(url: str) -> str:
        file = embedded(url) if len(url) > _HEAD_ROOM else None
        return f"(a data URL: {file.in_words})" if file else url

    return _replaced(value, described)


def cut_short(value: Any) -> Any:
    """For choosing which fields to draw. Each condition would otherwise pay for all of each file's data."""
    return _replaced(value, lambda url: url[:_TESTED_LENGTH])


def _replaced(value: Any, change: Callable[[str], str]) -> Any:
    """With each data URL in it changed."""
    work.spend(0.5)
    if isinstance(value, dict):
        return {key: _replaced(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [_replaced(inner, change) for inner in value]
    return change(value) if isinstance(value, str) and _HEAD.match(value) else value


def data_urls(schema: JSONObject | None, content: Any) -> list[str]:
    """Those in an answer, in its order, if its form asks for any. It needs no compiled form."""
    return list(filter(embedded, _texts_in(content))) if DATA_URL in _texts_in(schema) else []


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)


def in_words(name: str, media_type: str, size: int) -> str:
    return f"{name} ({media_type}, {size_in_words(size)})"


def size_in_words(size: int) -> str:
    """Rounded down, so that a file of a stated limit is within it."""
    for unit, step in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if size >= step:
            return f"{size * 10 // step / 10:g} {unit}"
    return "1 byte" if size == 1 else f"{size} bytes"
