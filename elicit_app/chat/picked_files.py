"""From what a file picker posts to the values of its field.

A page uploads every file, whichever kind of field it is for, and posts only an entry for each.
"""

from functools import lru_cache
from typing import Any

from elicit_app.core import files as stored
from elicit_app.core.caller import Caller
from elicit_app.models import File
from elicit_app.protocol import jsontext
from elicit_app.protocol.errors import NotFound
from elicit_app.schema import controls, files
from elicit_app.schema.fields import Field
from elicit_app.schema.judge import accepts
from elicit_app.schema.typed import Unreadable
from elicit_app.storage import blobs

_UNREADABLE = "The files could not be read. Reload the page."


class PickedFiles:
    """A `FileReader` for one post."""

    def __init__(self, person: Caller, chat_id: str) -> None:
        self._person, self._chat_id = person, chat_id
        # The bytes that each entry puts inside the answer. Conditions read a field more than once.
        self._embedded: dict[tuple[str, int], int] = {}

    def __call__(self, field: Field, texts: list[str]) -> list[str]:
        entries = jsontext.loads(texts[0]) if texts else []
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise Unreadable(_UNREADABLE)
        values = [self._value(field, place, entry) for place, entry in enumerate(entries)]
        if len(values) > 1 and not field.item:
            raise Unreadable("This takes only one file.")
        return values

    def _value(self, field: Field, place: int, entry: dict[str, Any]) -> str:
        if "default" in entry:
            return _default(field, entry["default"])
        file = self._uploaded(entry)
        each = field.item or field
        if each.format == files.FILE_ID:
            return file.id
        self._embedded[field.name, place] = file.size
        if file.size > (most := files.most_embedded(each.schema)):
            raise Unreadable(_too_large(f"“{file.name}” is", most))
        if sum(self._embedded.values()) > (most := files.most_embedded({})):
            raise Unreadable(_too_large("Together, the files in this form are", most))
        spellings = files.spellings(
            files.Embedded(file.name, file.media_type, _content(file.id, file.sha256))
        )
        return next((one for one in spellings if accepts(each.schema, one)), spellings[0])

    def _uploaded(self, entry: dict[str, Any]) -> File:
        name = f"“{str(entry.get('name', 'A file'))[:255]}”"
        if not isinstance(entry.get("id"), str):
            raise Unreadable(f"{name} is not uploaded. Retry it, or remove it.")
        try:
            file = stored.readable(self._person, entry["id"])
        except NotFound:
            file = None
        if not file or file.chat_id != self._chat_id:
            raise Unreadable(f"{name} is no longer on the server. Remove it, and pick it again.")
        return file


def _default(field: Field, place: Any) -> str:
    defaults = controls.held(field)
    if type(place) is not int or not 0 <= place < len(defaults):
        raise Unreadable(_UNREADABLE)
    return defaults[place]


def _too_large(subject: str, most: int) -> str:
    return f"{subject} over the limit of {files.size_in_words(most)}. {files.INSTEAD}"


@lru_cache(maxsize=8)
def _content(file_id: str, sha256: str) -> bytes:
    """A form with conditions is read again at each edit."""
    return b"".join(blobs.read(file_id, sha256))
