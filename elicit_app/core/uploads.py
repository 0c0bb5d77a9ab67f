"""A file's row, from its upload until it is swept. The bytes move between these steps, in no transaction."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.db.models.functions import Greatest
from django.utils import timezone

from elicit_app.core import events, queries
from elicit_app.core.caller import Caller
from elicit_app.models import Agent, File, FileUse
from elicit_app.protocol.errors import IdempotencyConflict, Problem, QuotaExceeded, Unavailable
from elicit_app.storage.content import Content

_UNATTACHED_LIFE = timedelta(days=1)
# No store takes this long over one file, so its process has died.
_UNFINISHED_LIFE = timedelta(hours=1)
# A disk gives even an empty file a block, so the quota bounds the number of files too.
_LEAST_CHARGE = 4096
_SWEEP_BATCH = 100


class Upload(NamedTuple):
    chat_id: str
    name: str
    content: Content
    by: Caller
    key: str | None


def reserve(upload: Upload) -> File:
    """A row that holds its place in the quota, or else the stored file that this upload repeats."""
    with events.writing(upload.chat_id):
        queries.require_member(upload.by, upload.chat_id)
        if earlier := _repeated(upload):
            return earlier
    with transaction.atomic():
        _require_quota(upload.by, upload.content.size)
        return File.objects.create(
            chat_id=upload.chat_id,
            name=upload.name,
            idempotency_key=upload.by.scoped(upload.key),
            **upload.by.party,
            **upload.content._asdict(),
        )


def confirm(upload: Upload, reserved: File) -> File:
    """Once its bytes are stored. Gives another file if the same upload finished first."""
    with events.writing(upload.chat_id):
        if earlier := _repeated(upload):
            return earlier
        in_time = File.objects.filter(pk=reserved.id, uploaded_at__gt=timezone.now() - _UNFINISHED_LIFE)
        if not in_time.update(is_stored=True):
            raise Unavailable("The file took too long to store. Send it again.")
    return reserved


def condemn_unused() -> list[str]:
    """The next files to remove, which nobody can now read or attach. Delete their bytes, then `forget`."""
    now = timezone.now()
    unused = without(FileUse.objects.all())
    if chats := dict(unused.values_list("pk", "chat_id")[:_SWEEP_BATCH]):
        with events.writing(*chats.values()):
            unused.filter(pk__in=chats).update(is_stored=False, uploaded_at=now - _UNFINISHED_LIFE)
    abandoned = File.objects.filter(is_stored=False, uploaded_at__lte=now - _UNFINISHED_LIFE)
    return list(abandoned.values_list("pk", flat=True)[:_SWEEP_BATCH])


def without(uses: QuerySet[FileUse]) -> QuerySet[File]:
    """The files that have none of these uses, and are too old to be waiting for their first."""
    is_used = Exists(uses.filter(file=OuterRef("pk")))
    return File.objects.filter(~is_used, is_stored=True, uploaded_at__lt=timezone.now() - _UNATTACHED_LIFE)


def forget(file_id: str) -> None:
    File.objects.filter(pk=file_id, is_stored=False).delete()


def _repeated(upload: Upload) -> File | None:
    """The same name and bytes from the same sender are the same file, with or without a key."""
    own = File.objects.filter(chat=upload.chat_id, is_stored=True, **upload.by.party)
    same = {"sha256": upload.content.sha256, "name": upload.name}
    if upload.key and own.filter(idempotency_key=upload.by.scoped(upload.key)).exclude(**same).exists():
        raise IdempotencyConflict("This Idempotency-Key was used for a different file.")
    if earlier := own.filter(**same).first():
        own.filter(pk=earlier.id).update(uploaded_at=timezone.now())
    return earlier


def _require_quota(by: Caller, size: int) -> None:
    """Each agent and person has their own, so nobody can use up another's. Their row is the lock on it."""
    senders = Agent.objects.filter(pk=by.agent_id) if by.agent_id else User.objects.filter(pk=by.user_id or 0)
    list(senders.select_for_update(no_key=True).values_list("pk"))
    charged = Sum(Greatest("size", _LEAST_CHARGE), default=0)
    used = File.objects.filter(**by.party).aggregate(used=charged)["used"]
    if used + max(size, _LEAST_CHARGE) > (quota := settings.ELICIT_LIMITS.file_quota_bytes):
        reason = (
            f"This file would take {by.name} over the file quota of {quota} bytes, of which {used} are used."
            " Whoever runs the server can prune old history, or raise ELICIT_MAX_FILE_QUOTA_BYTES."
        )
        raise QuotaExceeded(reason, [Problem("file", reason)])
