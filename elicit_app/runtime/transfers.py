"""Threads for work on files' bytes. They never use the database, so a slow store delays only other files."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from elicit_app.core import uploads
from elicit_app.runtime import pool
from elicit_app.storage import blobs

T = TypeVar("T")

_THREADS = 16
_AT_ONCE = 4

_threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="elicit-files")
_places: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()


async def run(function: Callable[..., T], *arguments: Any) -> T:
    """One caller's work takes only a few of the threads."""
    async with turn(("threads", pool.caller())):
        return await asyncio.wrap_future(_threads.submit(function, *arguments))


@asynccontextmanager
async def turn(owner: Hashable) -> AsyncIterator[None]:
    async with _places.setdefault(owner, asyncio.Semaphore(_AT_ONCE)):
        yield


async def remove(file_id: str) -> None:
    """For a file that is not marked as stored."""
    await run(blobs.delete, file_id)
    await pool.run(uploads.forget, file_id)


async def sweep() -> None:
    while condemned := await pool.run(uploads.condemn_unused):
        for file_id in condemned:
            await remove(file_id)
