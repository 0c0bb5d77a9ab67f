"""Tells the other processes, through Redis, to read the event log now instead of at their next poll.

A hint carries no data, so one that is lost costs half a second and one that is forged costs a query.
"""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

from channels.layers import get_channel_layer

from elicit_app.runtime import metrics
from elicit_app.runtime.feed import feed

logger = logging.getLogger(__name__)

_GROUP = "events"
_RETRY_SECONDS = 1
# With nothing to say, a process still checks this often that Redis is there.
_CHECK_SECONDS = 5


class Relay:
    def __init__(self) -> None:
        self._layer = get_channel_layer()
        self._name = secrets.token_hex(8)
        self._channel = ""
        self._has_written = asyncio.Event()
        self._is_up: bool | None = None
        feed.on_own_event.append(lambda notice: self._has_written.set())

    async def send_hint(self) -> None:
        """One round. Events written while a hint is on its way share the next one."""
        from redis import RedisError

        group = _GROUP if self._has_written.is_set() else "check"
        self._has_written.clear()
        try:
            await self._layer.group_send(group, {"type": "hint", "from": self._name})
        except (RedisError, OSError) as error:
            self._note(error)
            await asyncio.sleep(_RETRY_SECONDS)
            return
        self._note(None)
        if (task := asyncio.current_task()) and task.cancelling():
            # redis-py can swallow a cancellation that comes during a send.
            raise asyncio.CancelledError
        with suppress(TimeoutError):
            async with asyncio.timeout(_CHECK_SECONDS):
                await self._has_written.wait()

    async def receive_hint(self) -> None:
        """One round. Once subscribed, the layer subscribes again by itself after an outage."""
        from redis import RedisError

        if not self._channel:
            try:
                channel = await self._layer.new_channel()
                await self._layer.group_add(_GROUP, channel)
            except (RedisError, OSError):
                await self._layer.flush()
                await asyncio.sleep(_RETRY_SECONDS)
                return
            self._channel = channel
        if (await self._layer.receive(self._channel)).get("from") != self._name:
            metrics.HINTS.inc()
            feed.nudge()

    def _note(self, error: Exception | None) -> None:
        if error and self._is_up is not False:
            logger.warning("Redis cannot be reached, so news between processes is slower: %s", error)
        elif not error and self._is_up is False:
            logger.warning("Redis is back.")
        self._is_up = error is None
        metrics.REACHABLE.labels("redis").set(self._is_up)


def jobs() -> list[Callable[[], Awaitable[None]]]:
    if get_channel_layer() is None:
        return []
    relay = Relay()
    return [relay.send_hint, relay.receive_hint]
