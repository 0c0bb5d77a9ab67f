"""What a page's file pickers post, as the values of their fields.

Every file is uploaded first and posted by its id, so a data URL is made here and never passes through a page.
"""

from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from typing import Any

from django.http import HttpRequest

from elicit_app.http import detours
from elicit_app.models import File
from elicit_app.protocol import jsontext
from elicit_app.protocol.errors import Invalid
from elicit_app.runtime import transfers
from elicit_app.schema import controls, files
from elicit_app.schema.fields import Field
from elicit_app.schema.judge import accepts
from elicit_app.schema.typed import Unreadable
from elicit_app.storage import blobs

_UNREADABLE = "The files could not be read. Reload the page."
# How the names of the two kinds of picker end.
_EMBEDDING, _STORING = "dataurl", "fileid"
# A post also holds the files of options that are not picked, so more is fetched than one answer can take.
_ANSWERS_FETCHED = 8


class PickedFiles:
    """A `FileReader` for one post. It leaves the view by a detour if it needs any file's bytes."""

    def __init__(self, request: HttpRequest, chat_id: str) -> None:
        self._request, self._chat_id = request, chat_id
        # The bytes that each entry puts inside the answer. Conditions read a field more than once.
        self._embedded: dict[tuple[str, int], int] = {}

    def __call__(self, field: Field, texts: list[str]) -> list[str]:
        entries = _entries(texts)
        if len(entries) > 1 and not field.item:
            raise Unreadable("This takes only one file.")
        return [self._value(field, place, entry) for place, entry in enumerate(entries)]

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
        if sum(self._embedded.values()) > (most := files.most_embedded({})) or file.id not in self._contents:
            raise Unreadable(_too_large("Together, the files in this form are", most))
        spellings = files.spellings(files.Embedded(file.name, file.media_type, self._contents[file.id]))
        return next((one for one in spellings if accepts(each.schema, one)), spellings[0])

    def _uploaded(self, entry: dict[str, Any]) -> File:
        name = f"“{str(entry.get('name', 'A file'))[:255]}”"
        if not isinstance(entry.get("id"), str):
            raise Unreadable(f"{name} is not uploaded. Retry it, or remove it.")
        if entry["id"] not in self._stored:
            raise Unreadable(f"{name} is no longer on the server. Remove it, and pick it again.")
        return self._stored[entry["id"]]

    def _posted_ids(self, *endings: str) -> set[str]:
        ids: set[str] = set()
        for name, texts in self._request.POST.lists():
            # Its own field reports it, if that is read.
            with suppress(Unreadable):
                entries = _entries(texts) if name.endswith(endings) else []
                ids.update(entry["id"] for entry in entries if files.is_id(entry.get("id")))
        return ids

    @cached_property
    def _stored(self) -> dict[str, File]:
        in_chat = File.objects.filter(chat=self._chat_id, is_stored=True)
        return in_chat.in_bulk(self._posted_ids(_EMBEDDING, _STORING))

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        posted = [self._stored[one] for one in self._posted_ids(_EMBEDDING) & self._stored.keys()]
        posted.sort(key=lambda file: file.size)
        room = _ANSWERS_FETCHED * files.most_embedded({})
        totals = accumulate(file.size for file in posted)
        wanted = [file for file, total in zip(posted, totals, strict=True) if total <= room]
        return detours.result_of(self._request, partial(transfers.run, _read, wanted))


def _entries(texts: list[str]) -> list[dict[str, Any]]:
    try:
        entries = jsontext.loads(next(filter(None, texts), "[]"))
    except Invalid:
        entries = None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise Unreadable(_UNREADABLE)
    return entries


def _default(field: Field, place: Any) -> str:
    defaults = controls.held(field)
    if type(place) is not int or not 0 <= place < len(defaults):
        raise Unreadable(_UNREADABLE)
    return defaults[place]


def _too_large(subject: str, most: int) -> str:
    return f"{subject} over the limit of {files.size_in_words(most)}. {files.INSTEAD}"


def _read(wanted: list[File]) -> dict[str, bytes]:
    return {file.id: _content(file.id, file.sha256) for file in wanted}


@lru_cache(maxsize=8)
def _content(file_id: str, sha256: str) -> bytes:
    """A form with conditions is read again at each edit."""
    return b"".join(blobs.read(file_id, sha256))
