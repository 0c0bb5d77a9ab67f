"""The one place where a status changes."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from elicit_app.core import events, outbox, payloads, presence, votes
from elicit_app.core.caller import SERVER, Caller
from elicit_app.models import Elicitation, rows
from elicit_app.models.elicitations import OPEN
from elicit_app.protocol import Status
from elicit_app.protocol.errors import AlreadyClosed
from elicit_app.protocol.records import ElicitationRecord

_EXPIRY_BATCH = 100
_NEAR = timedelta(seconds=1)


def close(
    elicitation: Elicitation, status: Status, *, by: Caller, revision: int | None = None, **columns: Any
) -> ElicitationRecord | None:
    """Inside `events.writing`: close it and give its record, unless it is closed or its deadline forbids.

    The record pins the card as it was at `revision`, or else as it is now.
    """
    now = timezone.now()
    columns |= _closed(status, by, now)
    columns |= {"agent_process": None, "agent_seen_at": presence.of(elicitation).seen_at}
    deadline = "expires_at <= %s" if status is Status.EXPIRED else "(expires_at IS NULL OR expires_at > %s)"
    condition = f"closed_at IS NULL AND revision = %s AND {deadline}"
    while True:
        columns["closed_revision"] = elicitation.revision if revision is None else revision
        update = (Elicitation, elicitation.id, columns, condition, elicitation.revision, now)
        if closed := rows.update_if(*update, returning=outbox.HAS_NOTICES):
            break
        if not _was_reworded(elicitation):
            return None
    if elicitation.has_assignees or elicitation.escalation:
        # It may have been passed on between the reading of its row and the locking of its chat.
        elicitation.refresh_from_db(fields=["has_groups", "escalation", "reassignments", "stranded_at"])
    if elicitation.quorum > 1:
        votes.lapse_absent(elicitation)
    for name, value in columns.items():
        setattr(elicitation, name, value)
    record = payloads.elicitation(elicitation)
    [has_notices] = closed
    if has_notices:
        outbox.retract(elicitation)
    announce(elicitation, record, by=by)
    return record


def close_unstored(elicitation: Elicitation, status: Status, *, by: Caller, **columns: Any) -> None:
    """For a row about to be inserted, which is then never pending. Its asker gets the outcome at once."""
    now = elicitation.created_at
    vars(elicitation).update(columns, **_closed(status, by, now), closed_revision=0, collected_at=now)


def announce(elicitation: Elicitation, record: ElicitationRecord, *, by: Caller) -> None:
    events.record(
        events.Type.CLOSED,
        elicitation.chat_id,
        by,
        elicitation_id=elicitation.id,
        subject=events.Subject(record),
        status=record.status,
    )
    outbox.closed(elicitation, record)


def _closed(status: Status, by: Caller, now: datetime) -> dict[str, Any]:
    return {"status": status.value, "closed_at": now, "closed_by": by.name, "channel": by.channel}


def _was_reworded(elicitation: Elicitation) -> bool:
    """Whether the card changed between the reading of its row and the locking of its chat."""
    known = elicitation.revision
    elicitation.refresh_from_db(fields=["revision"])
    return elicitation.revision != known


def cancel(elicitation: Elicitation, *, by: Caller, reason: str = "") -> None:
    """Withdraw it, for its asker or for staff. The same caller may repeat this."""
    with events.writing(elicitation.chat_id):
        if close(elicitation, Status.CANCELLED, by=by, comment=reason):
            return
    error = already_closed(elicitation)
    is_withdrawn = elicitation.status == Status.CANCELLED and not elicitation.responded_by_id
    if not is_withdrawn or elicitation.closed_by != by.name or elicitation.answered_elsewhere_at:
        raise error


def already_closed(elicitation: Elicitation) -> AlreadyClosed:
    """Reload a question that could not be closed, and say what became of it."""
    elicitation.refresh_from_db()
    status = current(elicitation).status
    if elicitation.answered_elsewhere_at:
        return AlreadyClosed("This question is already closed: it ran, approved in the agent’s own prompt.")
    return AlreadyClosed(f"This question is already closed: it is {status}.")


def current(elicitation: Elicitation) -> Elicitation:
    """Expire it if its time has come. Storing that first means no late answer can contradict the read."""
    if elicitation.is_overdue:
        with events.writing(elicitation.chat_id):
            if not close(elicitation, Status.EXPIRED, by=SERVER):
                elicitation.refresh_from_db()
    return elicitation


def expire_due() -> datetime | None:
    """Expire all that is overdue. Gives the next deadline, if one is near."""
    # Every list begins with this, so the usual answer must be cheap.
    is_near = "SELECT 1 FROM elicit_elicitation WHERE closed_at IS NULL AND expires_at <= %s LIMIT 1"
    if not rows.first(is_near, timezone.now() + _NEAR):
        return None
    upcoming = Elicitation.objects.filter(OPEN, expires_at__isnull=False).order_by("expires_at")
    while (deadline := upcoming.values_list("expires_at", flat=True).first()) and deadline <= timezone.now():
        due = list(upcoming.filter(expires_at__lte=timezone.now()).select_related("agent")[:_EXPIRY_BATCH])
        with events.writing(*(elicitation.chat_id for elicitation in due)):
            for elicitation in due:
                close(elicitation, Status.EXPIRED, by=SERVER)
    return deadline
