"""The outbox's bookkeeping: what is due, taking a turn at it, and recording how that went."""

import random
from collections.abc import Collection
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from elicit_app.core import audience, channels, health, outbox
from elicit_app.delivery import leases
from elicit_app.delivery.outcomes import ChannelDown, ContactRefused, Failed, Skipped, Throttled
from elicit_app.models import Contact, Delivery, Lease
from elicit_app.models.rows import first as first_row

Kind, State = Delivery.Kind, Delivery.State

_MINUTE, _HOUR = 60, 3600
BACKOFF = (
    3,
    15,
    _MINUTE,
    5 * _MINUTE,
    30 * _MINUTE,
    2 * _HOUR,
    5 * _HOUR,
    10 * _HOUR,
    24 * _HOUR,
    24 * _HOUR,
)
KEPT = timedelta(days=30)
_LARGEST_DIGEST = 5000
# After this many attempts, which take about six minutes, a passing failure is no longer passing.
_LASTING = 5
_STILL_TRYING = "It is tried again for up to three days. Until then, watch your inbox here."


class Due(NamedTuple):
    id: str
    channel: str
    lane: str
    receiver: str


def due(
    channel_names: Collection[str], busy_lanes: Collection[str], full_receivers: Collection[str]
) -> list[Due]:
    now = timezone.now()
    # An idle server asks this every second, and nearly always for nothing.
    if not first_row("SELECT 1 FROM elicit_delivery WHERE due_at <= %s LIMIT 1", now):
        return []
    rows = (
        Delivery.objects.filter(due_at__lte=now, channel__in=channel_names)
        .exclude(lane__in=Lease.objects.filter(until__gt=now).values("name"))
        .exclude(lane__in=busy_lanes)
        .exclude(receiver__in=full_receivers)
    )
    return [Due(*row) for row in rows.order_by("due_at").values_list(*Due._fields)[:100]]


@transaction.atomic
def begin(first: Due) -> list[Delivery]:
    """Lease its lane and give what to send in one go. With nothing to send, no lease is held."""
    if not leases.take(first.lane):
        return []
    queued = Delivery.objects.filter(due_at__isnull=False).select_related(
        "elicitation__agent", "user", "contact__user"
    )
    batch = list(queued.filter(pk=first.id, due_at__lte=timezone.now()))
    if batch and batch[0].kind == Kind.NOTICE:
        batch = _still_wanted(batch)
    if batch and _digest(batch[0]):
        others = queued.filter(contact=batch[0].contact, lane=first.lane, kind=Kind.NOTICE).exclude(
            pk=first.id
        )
        batch += _still_wanted(list(others.order_by("id")[:_LARGEST_DIGEST]))
    if not batch:
        leases.release(first.lane)
    _rows(batch).update(attempts=F("attempts") + 1)
    return batch


@transaction.atomic
def finish(batch: list[Delivery], problem: Failed | Skipped | None) -> None:
    first, rows = batch[0], _rows(batch)
    if not leases.release(first.lane, rest=_rest(first, problem)) and problem:
        # Whoever has the lane now has the last word, unless this attempt got through.
        return
    # A batch follows the schedule of its newest member.
    earlier = min(delivery.attempts for delivery in batch)
    reason = str(problem or "")[:500].replace("\x00", "")
    if not isinstance(problem, Failed):
        _end(rows, State.SKIPPED if problem else State.SENT, reason)
    elif isinstance(problem, Throttled):
        rows.update(attempts=F("attempts") - 1, outcome=reason)
    elif problem.final or earlier >= len(BACKOFF):
        _end(rows, State.FAILED, reason)
    else:
        wait = max(BACKOFF[earlier] * random.uniform(1, 1.2), min(problem.retry_after, BACKOFF[-1]))
        rows.update(due_at=timezone.now() + timedelta(seconds=wait), outcome=reason)
    _note_health(first, problem)


@transaction.atomic
def resume(channel: str) -> None:
    """The channel can send. If it could not before, what was put off meanwhile need wait no longer."""
    if health.channel_works(channel, health.Part.SENDING):
        now = timezone.now()
        Delivery.objects.filter(channel=channel, due_at__gt=now, attempts__gt=0).update(due_at=now)
        outbox.announce()


@transaction.atomic
def retry(chosen: QuerySet[Delivery]) -> int:
    """Send these now. One that had ended starts its schedule afresh."""
    again: dict[str, Any] = {"state": State.QUEUED, "due_at": timezone.now(), "finished_at": None}
    rows = Delivery.objects.filter(pk__in=chosen.values("pk"))
    leases.end_rests(rows.filter(state=State.QUEUED).values("lane"))
    count = rows.filter(state=State.QUEUED).update(**again)
    count += rows.filter(state__in=(State.FAILED, State.SKIPPED)).update(**again, attempts=0)
    outbox.announce()
    return count


def forget_old() -> None:
    old = timezone.now() - KEPT
    ended = Delivery.objects.filter(finished_at__lt=old).values("pk")
    while Delivery.objects.filter(pk__in=ended[:1000]).delete()[0]:
        pass
    Lease.objects.filter(until__lt=old).delete()


def _note_health(delivery: Delivery, problem: Failed | Skipped | None) -> None:
    if isinstance(problem, ChannelDown):
        health.channel_fails(delivery.channel, health.Part.SENDING, str(problem), advice=problem.advice)
    elif isinstance(problem, ContactRefused):
        if contact := _contact(delivery):
            health.contact_fails(contact, str(problem), advice=problem.advice)
    elif _keeps_failing(delivery, problem) and delivery.contact:
        health.contact_fails(delivery.contact, str(problem), advice=_STILL_TRYING)
    elif problem is None and delivery.user_id and delivery.kind != Kind.UPDATE:
        # An update may have found nothing to change, so it proves nothing.
        resume(delivery.channel)
        if contact := _contact(delivery):
            health.contact_works(contact)


def _keeps_failing(delivery: Delivery, problem: Failed | Skipped | None) -> bool:
    is_passing = isinstance(problem, Failed) and not (problem.final or isinstance(problem, Throttled))
    return is_passing and delivery.attempts + 1 >= _LASTING


def _contact(delivery: Delivery) -> Contact | None:
    """What names no contact goes to the person's linked account."""
    linked = Contact.objects.filter(user=delivery.user_id or 0, channel=delivery.channel, can_answer=True)
    return delivery.contact or linked.first()


def _digest(delivery: Delivery) -> channels.Digest | None:
    channel = channels.named(delivery.channel)
    is_urgent = delivery.elicitation and delivery.elicitation.is_urgent
    return channel.digest if channel and delivery.kind == Kind.NOTICE and not is_urgent else None


def _rest(delivery: Delivery, problem: Failed | Skipped | None) -> float:
    """For how long its lane sends nothing after this attempt."""
    if isinstance(problem, Throttled):
        return problem.retry_after
    digest = _digest(delivery)
    return digest.rest_seconds if digest and not problem else 0


def _still_wanted(notices: list[Delivery]) -> list[Delivery]:
    """Of one contact's notices, keep those to send now. The others are put off, or ended."""
    if not notices:
        return []
    contact = notices[0].contact
    if not (contact and audience.is_listening(contact)):
        _end(_rows(notices), State.SKIPPED, "This person no longer gets these.")
        return []
    times = audience.still_due(contact, [notice.elicitation_id or "" for notice in notices])
    now = timezone.now()
    wanted, pointless = [], []
    for notice in notices:
        due_at = times.get(notice.elicitation_id or "")
        if due_at is None:
            pointless.append(notice)
        elif due_at > now:
            _rows([notice]).update(due_at=due_at, outcome="Snoozed.")
        else:
            wanted.append(notice)
    _end(_rows(pointless), State.SKIPPED, "The question no longer waits for this person.")
    return wanted


def _rows(deliveries: list[Delivery]) -> QuerySet[Delivery]:
    return Delivery.objects.filter(pk__in=[delivery.pk for delivery in deliveries])


def _end(rows: QuerySet[Delivery], state: str, outcome: str) -> None:
    rows.update(state=state, outcome=outcome, due_at=None, finished_at=timezone.now())
