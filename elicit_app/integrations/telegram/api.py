"""Calls to the Bot API. The token is in each URL, so no URL and no raw error leaves this module."""

import logging
import ssl
from functools import cache
from typing import Any

import httpx2
from django.conf import settings

from elicit_app.delivery.outcomes import ChannelDown, ContactRefused, Failed, Throttled, describe

_SECONDS = 15

_CHECK_NETWORK = "Check that this machine can reach ELICIT_TELEGRAM_API, through HTTPS_PROXY if that is set."
_CHECK_TOKEN = "Give ELICIT_TELEGRAM_TOKEN the token that @BotFather now shows, and restart."
_ADVICE = {
    401: _CHECK_TOKEN,
    404: _CHECK_TOKEN,
    409: "Something else takes this bot's updates. Stop it, delete its webhook, or use another bot.",
}
_REOPEN = "Open the bot in Telegram, unblock it and send /start. Or unlink it here, and link it again."

# It logs each URL at the level INFO.
logging.getLogger("httpx2").setLevel(logging.WARNING)


class BadRequest(Failed):
    pass


def bot_id() -> int:
    return int(settings.ELICIT_TELEGRAM_TOKEN.partition(":")[0])


async def call(method: str, **parameters: Any) -> Any:
    url = f"{settings.ELICIT_TELEGRAM_API}/bot{settings.ELICIT_TELEGRAM_TOKEN}/{method}"
    given = {name: value for name, value in parameters.items() if value is not None}
    try:
        response = await _client().post(url, json=given, timeout=_SECONDS + given.get("timeout", 0))
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
        # The last two come from a proxy's address that cannot be used.
        raise ChannelDown(_redacted(f"{method}: {describe(error)}"), advice=_CHECK_NETWORK) from None
    try:
        reply = dict(response.json())
    except (ValueError, TypeError):
        reason = f"{method}: HTTP {response.status_code}, and not a reply of the Bot API."
        raise ChannelDown(reason, advice=_CHECK_NETWORK) from None
    if reply.get("ok"):
        return reply["result"]
    raise _refusal(method, reply.get("error_code", response.status_code), reply)


async def is_up() -> bool:
    try:
        await call("getMe")
    except Failed:
        return False
    return True


def _refusal(method: str, code: int, reply: dict[str, Any]) -> Failed:
    reason = _redacted(f"{method}: {code} {reply.get('description', '')}")
    if pause := reply.get("parameters", {}).get("retry_after"):
        return Throttled(reason, retry_after=pause)
    # They blocked the bot or deleted their account, or the server now has a bot that they never started.
    if code == 403 or "chat not found" in reason:
        return ContactRefused(reason, advice=_REOPEN)
    if code == 400:
        return BadRequest(reason, final=True)
    return ChannelDown(reason, advice=_ADVICE.get(code, "The fault is Telegram's. Wait for it to pass."))


@cache
def _client() -> httpx2.AsyncClient:
    # Each new connection may take a thread for its look-up.
    return httpx2.AsyncClient(verify=ssl.create_default_context(), limits=httpx2.Limits(max_connections=6))


def _redacted(text: str) -> str:
    return text.replace(settings.ELICIT_TELEGRAM_TOKEN.partition(":")[2], "[token]")
