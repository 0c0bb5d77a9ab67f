"""Files as parts of a card: those attached to it, and those in its fields."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from elicit_app.cards.parts import Attachment, Attachments
from elicit_app.protocol import JSONObject
from elicit_app.protocol.records import FileRecord
from elicit_app.schema import answers, controls, files, work
from elicit_app.schema.fields import Field
from elicit_app.schema.secrets import MASK

_RASTERS = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp")


def records(stored: list[JSONObject] | None) -> list[FileRecord]:
    """From the column of a question or a message."""
    return list(map(FileRecord.from_json, stored or ()))


def part(attached: Iterable[FileRecord]) -> Attachments | None:
    shown = tuple(map(_stored, attached))
    return Attachments(shown) if shown else None


def _stored(file: FileRecord) -> Attachment:
    return Attachment(
        name=file.name,
        media_type=file.media_type,
        size=file.size,
        path=f"/files/{file.id}",
        id=file.id,
        is_image=file.width is not None,
        width=file.width,
        height=file.height,
        preview=file.preview or "",
    )


@dataclass(frozen=True)
class FieldFiles:
    """The files that the values of one question's fields stand for."""

    question_id: str = ""
    known: Sequence[FileRecord] = ()

    def defaults(self, field: Field) -> tuple[Attachment, ...]:
        if field.kind not in ("file", "files"):
            return ()
        return tuple(Attachment(MASK) if field.is_secret else self._of(one) for one in controls.held(field))

    @work.on_an_answer(instead=lambda *_: None)
    def answered(self, form: Field, content: JSONObject) -> Attachments | None:
        values = (text for _, field, text in answers.file_values(form, content) if not field.is_secret)
        found = tuple(file for file in map(self._of, dict.fromkeys(values)) if file.size is not None)
        return Attachments(found) if found else None

    def _of(self, value: str) -> Attachment:
        if record := next((one for one in self.known if one.id == value), None):
            return _stored(record)
        if files.is_id(value):
            return Attachment("The agent’s file", path=f"/files/{value}", id=value)
        if not (file := files.embedded(value)):
            return Attachment(value[:100])
        path = f"/questions/{self.question_id}/files/{files.address_of(value)}"
        # Only a claim. What is served goes by the bytes, so a false one just fails to load.
        is_image = file.media_type in _RASTERS
        return Attachment(file.name, file.media_type, len(file.content), path, is_image=is_image)
