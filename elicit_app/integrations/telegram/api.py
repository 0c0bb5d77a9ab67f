"""Calls to the Bot API. The token is in each URL, so no URL and no raw error leaves this module."""

import logging
import ssl
from functools import cache
from typing import Any

import httpx2
from django.conf import settings

from elicit_app.delivery.outcomes import Failed, Throttled, describe

_SECONDS = 15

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
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        raise Failed(_redacted(f"{method}: {describe(error)}")) from None
    try:
        reply = dict(response.json())
    except (ValueError, TypeError):
        raise Failed(f"{method}: HTTP {response.status_code}, and not a reply of the Bot API.") from None
    if reply.get("ok"):
        return reply["result"]
    code = reply.get("error_code", response.status_code)
    reason = _redacted(f"{method}: {code} {reply.get('description', '')}")
    if pause := reply.get("parameters", {}).get("retry_after"):
        raise Throttled(reason, retry_after=pause)
    if code == 400:
        raise BadRequest(reason, final=True)
    # 403 means that the person blocked the bot.
    raise Failed(reason, final=code == 403)


@cache
def _client() -> httpx2.AsyncClient:
    # Each new connection may take a thread for its look-up.
    return httpx2.AsyncClient(verify=ssl.create_default_context(), limits=httpx2.Limits(max_connections=6))


def _redacted(text: str) -> str:
    return text.replace(settings.ELICIT_TELEGRAM_TOKEN.partition(":")[2], "[token]")
