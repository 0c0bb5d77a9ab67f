"""The few threads that run all Django code, each with one lasting database connection."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.db.backends.signals import connection_created

from elicit_app.protocol.errors import Unavailable

P = ParamSpec("P")
T = TypeVar("T")

DATABASE_FAULTS = (OperationalError, InterfaceError)
DATABASE_DOWN = "The database cannot be reached just now. Try again shortly."


@cache
def executor() -> ThreadPoolExecutor:
    connection_created.connect(_limit_stalls)
    return ThreadPoolExecutor(settings.ELICIT_THREADS, thread_name_prefix="elicit")


def _limit_stalls(connection: Any, **signal: Any) -> None:
    """A process that freezes inside a transaction must not keep its chats locked for everyone."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET idle_in_transaction_session_timeout = '15s'; SET lock_timeout = '20s'")


async def run(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call synchronous code from the event loop. Raises `Unavailable` while the database is down."""
    return await asyncio.get_running_loop().run_in_executor(
        executor(), _guarded, partial(function, *args, **kwargs)
    )


def _guarded(call: Callable[[], T]) -> T:
    try:
        return call()
    except DATABASE_FAULTS as error:
        raise Unavailable(DATABASE_DOWN) from error
    finally:
        connection.close_if_unusable_or_obsolete()
