"""Takes updates by long polling, in whichever process holds the lease, and acts on each exactly once."""

import asyncio
import html
import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from elicit_app.delivery import leases
from elicit_app.delivery.outcomes import Failed
from elicit_app.integrations import wording
from elicit_app.integrations.messengers.reception import Reception
from elicit_app.integrations.telegram import NAME, api, drawing, replies, taps
from elicit_app.integrations.telegram.models import TelegramBot
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import ElicitError
from elicit_app.runtime import pool

logger = logging.getLogger(__name__)

_LEASE = "telegram:updates"
_WAIT_SECONDS = 25
# Until a poll has worked. It is still long enough for a rival poller to cut in.
_TRIAL_SECONDS = 8
_RETRY_SECONDS = 3
# One failure is usual when another process takes over.
_LASTING = 3
# Telegram keeps updates for a day, and after a quiet week numbers them from a random place.
_OFFSET_LIFE = timedelta(days=2)


class Poller:
    def __init__(self) -> None:
        self._courtesies: set[asyncio.Task[None]] = set()

    async def poll_telegram(self) -> None:
        """One round: poll for as long as the lease is ours and Telegram answers."""
        pause = settings.ELICIT_LEASE_SECONDS / 3
        if await pool.run(leases.take, _LEASE):
            with suppress(leases.Lost):
                await leases.renewing(_LEASE, self._keep_polling())
        await asyncio.sleep(pause)

    async def _keep_polling(self) -> None:
        # Whoever polled before may have recorded a failure, or cleared ours.
        reception = Reception(NAME, lasting=_LASTING)
        while True:
            try:
                me = await api.call("getMe")
                bot = await pool.run(_store_bot, me["username"])
                await self._poll(bot, _TRIAL_SECONDS)
                await reception.works()
                while True:
                    await self._poll(bot, _WAIT_SECONDS)
            except Failed as error:
                await reception.fails(error)
                await asyncio.sleep(max(error.retry_after, _RETRY_SECONDS))

    async def _poll(self, bot: TelegramBot, wait: int) -> None:
        is_recent = bot.last_update_at and timezone.now() - bot.last_update_at < _OFFSET_LIFE
        offset = bot.last_update + 1 if is_recent and bot.last_update is not None else None
        kinds = ["message", "callback_query"]
        updates = await api.call("getUpdates", offset=offset, timeout=wait, allowed_updates=kinds)
        fetched_at = timezone.now()
        for update in updates:
            said = await pool.run(consume, bot, update, fetched_at)
            task = asyncio.create_task(_acknowledge(update, said))
            self._courtesies.add(task)
            task.add_done_callback(self._courtesies.discard)
        if not updates:
            await asyncio.sleep(0.2)


def _store_bot(username: str) -> TelegramBot:
    return TelegramBot.objects.update_or_create(pk=api.bot_id(), defaults={"username": username})[0]


def consume(bot: TelegramBot, update: JSONObject, fetched_at: datetime | None = None) -> str:
    """Act on an update and move the offset past it, both or neither. Gives what to say back at once."""
    now = timezone.now()
    with transaction.atomic():
        unmoved = TelegramBot.objects.filter(pk=bot.pk, last_update=bot.last_update)
        if not unmoved.update(last_update=update["update_id"], last_update_at=now):
            raise leases.Lost(_LEASE)
        try:
            with transaction.atomic():
                said = _act(update, fetched_at or now)
        except ElicitError as error:
            said = error.message
        except pool.DATABASE_FAULTS:
            raise
        except Exception:
            # One update that cannot be handled must not block all that follow it.
            logger.exception("Telegram's update %s could not be handled.", update["update_id"])
            said = "Something went wrong, and nothing was changed. Answer this one in the browser."
    bot.last_update, bot.last_update_at = update["update_id"], now
    return said


def _act(update: JSONObject, fetched_at: datetime) -> str:
    if tap := update.get("callback_query"):
        # A tap carries no time, but it was made before it was fetched.
        return taps.handle(tap, fetched_at)
    message = update.get("message")
    return replies.handle(message) if message and message["chat"]["type"] == "private" else ""


async def _acknowledge(update: JSONObject, said: str) -> None:
    """Not worth the outbox: a tap's acknowledgement is refused after a few seconds."""
    with suppress(Failed):
        if tap := update.get("callback_query"):
            alert = {"text": wording.line(said, 200), "show_alert": True} if said else {}
            await api.call("answerCallbackQuery", callback_query_id=tap["id"], **alert)
        elif said:
            await api.call(
                "sendMessage", chat_id=update["message"]["chat"]["id"], **drawing.message(html.escape(said))
            )
