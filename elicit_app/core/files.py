"""Who may read a file, and its place on a question or message. `core.uploads` has its coming and going."""

from collections.abc import Sequence

from django.conf import settings

from elicit_app.core import payloads, permissions, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, File, FileUse
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid, NotFound
from elicit_app.schema import answers, validate
from elicit_app.schema.fields import Field, Path
from elicit_app.schema.files import Embedded, at_address

# Pairs of a place in a request and the id there.
Named = Sequence[tuple[Path, str]]

_REVIEWING = ("elicit.view_elicitation", "elicit.change_elicitation", "elicit.view_file")
_NOT_HERE = "There is no such file in this chat. A file that nobody attaches is removed after a day."


def readable(caller: Caller, file_id: str) -> File:
    found = File.objects.filter(pk=file_id, is_stored=True).first()
    if not found or not _may_read(caller, found.chat_id):
        raise NotFound("There is no such file.")
    return found


def embedded(caller: Caller, question_id: str, address: str) -> Embedded:
    """A file that is a data URL in a question's answer, or among its defaults."""
    row = Elicitation.objects.filter(pk=question_id).first()
    found = row and _may_read(caller, row.chat_id) and at_address(address, [row.content, row.schema])
    if not found:
        raise NotFound("There is no such file.")
    return found


def _may_read(caller: Caller, chat_id: str) -> bool:
    return queries.is_member(caller, chat_id) or permissions.has_any(caller, *_REVIEWING)


def attachments(chat_id: str, ids: Sequence[str]) -> list[JSONObject] | None:
    """Inside `events.writing`, which keeps the sweep away: the records to store. Then call `keep`."""
    if (count := len(set(ids))) > (most := settings.ELICIT_LIMITS.attachments):
        raise Invalid.field("attachments", f"That is {count} files, over the limit of {most} attachments.")
    return records(chat_id, [(("attachments", place), one) for place, one in enumerate(ids)])


def named_in(form: Field, content: JSONObject) -> Named:
    """The stored files in a valid answer."""
    found = answers.file_ids(form, content) if form.has_files else []
    # Not the limit on attachments, under which a form with many file fields could have no answer.
    if len(found) > (most := settings.ELICIT_LIMITS.fields):
        raise Invalid.field("content", f"That is {len(found)} files, over the limit of {most} in an answer.")
    return found


def records(chat_id: str, named: Named) -> list[JSONObject] | None:
    """Inside `events.writing`. Each file is given once, and `None` stands for no files."""
    ids = list(dict.fromkeys(file_id for _, file_id in named))
    if not ids:
        return None
    found = File.objects.filter(chat=chat_id, is_stored=True).in_bulk(ids)
    if missing := [validate.problem(path, _NOT_HERE) for path, file_id in named if file_id not in found]:
        raise Invalid(missing)
    return [payloads.file(found[file_id]).to_json() for file_id in ids]


def ids_of(stored: list[JSONObject] | None) -> list[str]:
    return [record["id"] for record in stored or ()]


def names_of(stored: list[JSONObject] | None) -> list[str]:
    return [record["name"] for record in stored or ()]


def keep(stored: list[JSONObject] | None, **user: str) -> None:
    """For as long as this `elicitation_id` or `message_id` exists."""
    if stored:
        FileUse.objects.bulk_create(FileUse(file_id=file_id, **user) for file_id in ids_of(stored))
