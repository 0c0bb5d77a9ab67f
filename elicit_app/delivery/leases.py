"""Named work that one process has to itself, for as long as it keeps renewing."""

import asyncio
import secrets
from collections.abc import Coroutine, Iterable
from datetime import timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection
from django.utils import timezone

from elicit_app.models import Lease
from elicit_app.runtime import pool

T = TypeVar("T")

_HOLDER = secrets.token_hex(16)


class Lost(Exception):
    """This process stalled for so long that another took the work over."""


def take(name: str) -> bool:
    """Take it if it is free or has run out; renew it if it is ours."""
    now = timezone.now()
    times = map(connection.ops.adapt_datetimefield_value, (now + _length(), now))
    # Plain SQL: the ORM has no conditional upsert.
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO elicit_lease (name, holder, until) VALUES (%s, %s, %s)"
            " ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, until = excluded.until"
            " WHERE elicit_lease.holder = excluded.holder OR elicit_lease.until <= %s",
            [name, _HOLDER, *times],
        )
        return bool(cursor.rowcount)


def release(name: str, *, rest: float = 0) -> bool:
    """Give it up; nobody can take it for `rest` seconds. False if it was no longer ours."""
    ours = Lease.objects.filter(name=name, holder=_HOLDER)
    if rest:
        return bool(ours.update(holder="", until=timezone.now() + timedelta(seconds=rest)))
    return bool(ours.delete()[0])


def end_rests(names: Iterable[Any]) -> None:
    Lease.objects.filter(name__in=names, holder="").delete()


def release_all() -> None:
    Lease.objects.filter(holder=_HOLDER).delete()


async def renewing(name: str, work: Coroutine[Any, Any, T]) -> T:
    """Do `work` under a lease that is already taken, and stop it if the lease cannot be kept."""
    task = asyncio.create_task(work)
    try:
        while True:
            await asyncio.wait([task], timeout=_length().total_seconds() / 3)
            if task.done():
                return task.result()
            if not await pool.run(_renew, name):
                raise Lost(name)
    finally:
        task.cancel()


def _renew(name: str) -> bool:
    return bool(Lease.objects.filter(name=name, holder=_HOLDER).update(until=timezone.now() + _length()))


def _length() -> timedelta:
    return timedelta(seconds=settings.ELICIT_LEASE_SECONDS)
