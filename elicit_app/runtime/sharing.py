"""One read for all of a person's sockets that the same news has woken.

Nothing is kept: a socket can only join a read that has not begun, so it never gets an older view than its own
read would have given. Everything here but `_read` runs on the event loop.
"""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from elicit_app.core.caller import Caller
from elicit_app.protocol.errors import ElicitError, Unavailable
from elicit_app.runtime import pool
from elicit_app.runtime.credentials import Credentials

T = TypeVar("T")

# The function, the caller that it reads for, and its other arguments.
_Read = tuple[Callable[..., Any], Caller, tuple[Hashable, ...]]

_gathering: dict[_Read, list[tuple[Credentials, asyncio.Future[Any]]]] = {}
_running: set[asyncio.Task[None]] = set()


async def read(proof: Credentials, function: Callable[..., T], caller: Caller, *arguments: Hashable) -> T:
    """`function(caller, *arguments)` on the pool. Raises unless `proof` is still that caller's afterwards."""
    wanted = function, caller, arguments
    if wanted not in _gathering:
        _gathering[wanted] = []
        # Its first step comes after those of all the tasks that were woken along with this one.
        task = asyncio.create_task(_serve(wanted))
        _running.add(task)
        task.add_done_callback(_running.discard)
    outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    _gathering[wanted].append((proof, outcome))
    return await outcome


async def _serve(wanted: _Read) -> None:
    party = _gathering.pop(wanted)
    proofs = {proof for proof, _ in party}
    refusals: dict[Credentials, Exception]
    try:
        result, refusals = await pool.run(_read, wanted, proofs)
    except Exception as error:
        result, refusals = None, dict.fromkeys(proofs, error)
    for proof, outcome in party:
        if outcome.cancelled():
            continue
        if proof in refusals:
            outcome.set_exception(refusals[proof])
        else:
            outcome.set_result(result)


def _read(wanted: _Read, proofs: set[Credentials]) -> tuple[Any, dict[Credentials, Exception]]:
    function, caller, arguments = wanted
    result = function(caller, *arguments)
    refusals: dict[Credentials, Exception] = {}
    for proof in proofs:
        try:
            if proof.identify() != caller:
                raise Unavailable("The caller has been renamed, and must connect again.")
        except ElicitError as error:
            refusals[proof] = error
    return result, refusals
