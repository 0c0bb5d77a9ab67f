"""Keeps a socket to Slack open in a few of the server's processes, and replies to what arrives on it."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import timezone

from elicit_app.delivery import leases
from elicit_app.delivery.outcomes import Failed
from elicit_app.integrations.messengers.reception import Reception
from elicit_app.integrations.slack import NAME, api, dialogs, drawing, receiving
from elicit_app.integrations.slack.models import SlackBot, SlackPayload
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Unavailable
from elicit_app.runtime import pool

if TYPE_CHECKING:
    from elicit_app.integrations.slack.sdk import Acknowledge, Socket

logger = logging.getLogger(__name__)

# Slack allows an app ten sockets, and a process has two while it changes over.
_SEATS = [f"slack:socket:{number}" for number in range(4)]
_WATCH_SECONDS = 0.5
# What has arrived on a socket must be acknowledged on it, which Slack awaits for this long.
_PARTING_SECONDS = 3
_RETRY_SECONDS = (1, 2, 5, 15, 30, 60)
# Fewer failures in a row than this are no news.
_LASTING = 2
# Slack sends an event again for up to a day.
_REMEMBERED = timedelta(days=2)
_NOT_OPENED = "The form could not be opened in time. Press the button again, or open the question in Elicit."


class Listener:
    def __init__(self) -> None:
        self._reception = Reception(NAME, lasting=_LASTING)
        # A burst must leave the pool's threads to requests.
        self._acting = asyncio.Semaphore(2)

    async def listen_to_slack(self) -> None:
        """One round: listen for as long as a seat is ours."""
        if seat := await pool.run(_take_a_seat):
            with suppress(leases.Lost):
                await leases.renewing(seat, self._keep_listening())
        await asyncio.sleep(settings.ELICIT_LEASE_SECONDS / 3)

    async def _keep_listening(self) -> None:
        sockets: list[Socket] = []
        try:
            while True:
                try:
                    await self._connect(sockets)
                except Failed as error:
                    await _close(sockets)
                    await self._rest(error)
                    continue
                # The old one goes only now, so that no press finds nobody listening.
                if len(sockets) > 1:
                    await asyncio.sleep(_PARTING_SECONDS)
                    await sockets.pop(0).close()
                while await sockets[0].is_usable():
                    await asyncio.sleep(_WATCH_SECONDS)
        finally:
            await _close(sockets)

    async def _connect(self, sockets: list["Socket"]) -> None:
        bot = await pool.run(_store_bot, await api.call("auth.test"))
        sockets.append(await api.new_socket(partial(self._receive, bot)))
        await sockets[-1].open()
        await self._reception.works()

    async def _rest(self, error: Failed) -> None:
        pause = _RETRY_SECONDS[min(self._reception.failures, len(_RETRY_SECONDS) - 1)]
        await self._reception.fails(error)
        await asyncio.sleep(max(pause, error.retry_after))

    async def _receive(self, bot: SlackBot, payload: JSONObject, acknowledge: "Acknowledge") -> None:
        """Only what is stored is acknowledged. Of anything else Slack warns the person, or sends it again."""
        received_at = timezone.now()
        try:
            async with self._acting:
                reply = await pool.run(receiving.consume, bot, payload, received_at)
        except Unavailable:
            return
        await acknowledge(reply.response)
        try:
            await _reply(payload, reply)
        except Failed as error:
            logger.warning("A reply could not be shown in Slack: %s", str(error))


async def forget_old_payloads() -> None:
    await pool.run(SlackPayload.objects.filter(received_at__lt=timezone.now() - _REMEMBERED).delete)
    await asyncio.sleep(3600)


def _take_a_seat() -> str | None:
    return next(filter(leases.take, _SEATS), None)


def _store_bot(me: JSONObject) -> SlackBot:
    columns = {
        "member_id": me["user_id"],
        "name": me["user"],
        "workspace_id": me["team_id"],
        "workspace": me["team"],
        "enterprise_id": me.get("enterprise_id") or "",
    }
    bot = SlackBot(**columns)
    SlackBot.objects.bulk_create([bot], update_conflicts=True, unique_fields=["id"], update_fields=[*columns])
    return bot


async def _close(sockets: list["Socket"]) -> None:
    while sockets:
        await sockets.pop().close()


async def _reply(payload: JSONObject, reply: receiving.Reply) -> None:
    """Not worth the outbox: it is about a gesture that was made just now."""
    if not (reply.said or reply.dialog):
        return
    said = reply.said or _NOT_OPENED
    words = drawing.post(drawing.own_words(said), said)
    if event := payload.get("event"):
        await api.call("chat.postMessage", channel=event["channel"], **words)
        return
    try:
        # A dialog is seen however far up the message is, and moves no buttons.
        await api.call(
            "views.open", trigger_id=payload["trigger_id"], view=reply.dialog or dialogs.alert(said)
        )
    except Failed:
        place = {"channel": payload["container"]["channel_id"], "user": payload["user"]["id"]}
        await api.call("chat.postEphemeral", **place, **words)
