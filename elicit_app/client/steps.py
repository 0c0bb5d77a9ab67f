"""Each operation is written once, as a generator of steps, and is run by a blocking or an async driver.

A step is a `Request` or a `Transfer`, whose result or error comes back from the `yield`, or a number of
seconds to sleep.
"""

import os
import time
from collections.abc import Callable, Coroutine, Generator
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from elicit_app.client import transport
from elicit_app.client.transport import Request, Unreachable
from elicit_app.protocol.errors import ElicitError, RateLimited, Unavailable

P = ParamSpec("P")
T = TypeVar("T")
IsAbandoned = Callable[[], bool]
# Moves a file between a disk and the server. Disks block, so the async driver gives it a thread.
Transfer = Callable[[IsAbandoned], Any]
Step = Request | Transfer | float
Steps = Generator[Step, Any, T]

PASSING = (Unreachable, Unavailable, RateLimited)

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 3.0


class Blocking:
    def _bind(self, function: Callable[..., Steps[T]]) -> Callable[..., T]:
        def run(*arguments: Any, **keywords: Any) -> T:
            steps = function(*arguments, **keywords)
            outcome: Any = None
            try:
                while True:
                    step = _advance(steps, outcome)
                    try:
                        outcome = _take(step)
                    except ElicitError as error:
                        outcome = error
            except StopIteration as done:
                return done.value
            finally:
                steps.close()

        return run


class Awaiting:
    def _bind(self, function: Callable[..., Steps[T]]) -> Callable[..., Coroutine[Any, Any, T]]:
        from asyncio import sleep

        from elicit_app.client.async_transport import send, transfer

        async def take(step: Step) -> Any:
            if isinstance(step, Request):
                return await send(step)
            return await (transfer(step) if callable(step) else sleep(step))

        async def run(*arguments: Any, **keywords: Any) -> T:
            steps = function(*arguments, **keywords)
            outcome: Any = None
            try:
                while True:
                    step = _advance(steps, outcome)
                    try:
                        outcome = await take(step)
                    except ElicitError as error:
                        outcome = error
            except StopIteration as done:
                return done.value
            finally:
                steps.close()

        return run


def _take(step: Step) -> Any:
    if isinstance(step, Request):
        return transport.send(step)
    if callable(step):
        return step(lambda: False)
    return time.sleep(step)


def _advance(steps: Steps[Any], outcome: Any) -> Step:
    return steps.throw(outcome) if isinstance(outcome, ElicitError) else steps.send(outcome)


class operation(Generic[P, T]):
    """A plain method on a `Blocking` client, and a coroutine method on an `Awaiting` one."""

    def __init__(self, function: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        self.function = function

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: object, owner: type) -> Callable[..., Steps[T]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        """On the class it gives the steps themselves, for one operation to use another."""
        if client is None:
            return self.function
        method = self.function.__get__(client)
        return wraps(method)(client._bind(method))


def persist(
    request: Callable[[], Request | Transfer], *, until: float, warn: Callable[[str], None]
) -> Steps[Any]:
    """Send a request that is safe to repeat, with backoff, until the monotonic time `until`."""
    pause = _FIRST_PAUSE
    while True:
        try:
            return (yield request())
        except PASSING as error:
            left = until - time.monotonic()
            if left <= (error.retry_after or 0):
                raise
            if pause == _FIRST_PAUSE:
                warn(f"{error.message} Trying again.")
            # Jitter, so that a fleet of agents does not return to a restarted server all at once.
            yield min(left, max(error.retry_after or 0, pause * (0.5 + os.urandom(1)[0] / 510)))
            pause = min(pause * 2, _LONGEST_PAUSE)
