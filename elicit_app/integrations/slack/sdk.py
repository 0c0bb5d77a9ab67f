"""Slack's own clients, set up for this server. Only `api` imports this, since it is slow to load."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from aiohttp import ClientError
from django.conf import settings
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from elicit_app.delivery.outcomes import ChannelDown, Throttled, describe
from elicit_app.protocol import JSONObject

_SECONDS = 15
_USUAL_PAUSE = 30
_CHECK_NETWORK = "Check ELICIT_SLACK_API, and that this server can reach it. If so, wait for Slack."
_CHECK_SOCKETS = (
    "Check that the app has Socket Mode on, that nothing else uses up its ten sockets, "
    "and that no firewall or proxy stops WebSockets."
)

logger = logging.getLogger(__name__)
# It logs whole payloads, and a socket's URL, with which anyone could take the presses.
logging.getLogger("slack_sdk").setLevel(logging.CRITICAL)

Acknowledge = Callable[[JSONObject | None], Awaitable[None]]
Receive = Callable[[JSONObject, Acknowledge], Awaitable[None]]


async def post(method: str, token: str, parameters: JSONObject) -> JSONObject:
    """Gives Slack's reply, whether or not that is `ok`."""
    try:
        response = await _web(token).api_call(method, json=parameters)
    except SlackApiError as error:
        response = error.response
    except (ClientError, OSError, ValueError) as error:
        raise ChannelDown(f"{method}: {describe(error)}", advice=_CHECK_NETWORK) from None
    if not isinstance(response, AsyncSlackResponse):
        raise ChannelDown(f"{method}: not a reply of Slack’s API.", advice=_CHECK_NETWORK)
    if response.status_code == 429:
        pause = response.headers.get("Retry-After", "")
        seconds = int(pause) if pause.isdecimal() else _USUAL_PAUSE
        raise Throttled(f"{method}: Slack asks for a pause of {seconds} s.", retry_after=max(seconds, 1))
    if not (isinstance(response.data, dict) and "ok" in response.data):
        reason = f"{method}: HTTP {response.status_code}, and not a reply of Slack’s API."
        raise ChannelDown(reason, advice=_CHECK_NETWORK)
    return response.data


class Socket(SocketModeClient):
    """One connection, which never replaces itself.

    The SDK's own reconnecting closes the old socket before it has a new one, retries a spent URL for ever,
    and only logs a revoked token.
    """

    def __init__(self, url: str, receive: Receive) -> None:
        token = settings.ELICIT_SLACK_APP_TOKEN
        super().__init__(token, web_client=_web(token))
        self.wss_uri, self.proxy = url, _proxy_for(url)
        self._receive = receive
        self._is_greeted = self._is_spent = False
        self.message_listeners.append(self._on_frame)
        self.socket_mode_request_listeners.append(self._on_request)

    async def open(self) -> None:
        """Returns once Slack has said hello."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS):
                await self.connect()
                while not self._is_greeted and await self.is_usable():
                    await asyncio.sleep(0.05)
        if not self._is_greeted:
            raise ChannelDown("Slack did not take the socket.", advice=_CHECK_SOCKETS)

    async def is_usable(self) -> bool:
        return not self._is_spent and await self.is_connected()

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        """The SDK calls this on a `disconnect` frame, and when it finds the socket dead."""
        self._is_spent = True

    async def _on_frame(self, client: Any, frame: JSONObject, text: str | None) -> None:
        if frame.get("type") == "hello":
            self._is_greeted = True

    async def _on_request(self, client: Any, request: SocketModeRequest) -> None:
        async def acknowledge(payload: JSONObject | None) -> None:
            # If the socket has gone, Slack tells the person so, or sends the event again.
            with suppress(ConnectionError):
                await self.send_socket_mode_response(SocketModeResponse(request.envelope_id, payload))

        try:
            await self._receive(request.payload, acknowledge)
        except Exception:
            logger.exception("A payload from Slack could not be handled.")


def _web(token: str) -> AsyncWebClient:
    # The outbox retries. The SDK's own retry could post a message twice.
    client = AsyncWebClient(token, settings.ELICIT_SLACK_API, _SECONDS, retry_handlers=[])
    client.proxy = _proxy_for(client.base_url)
    return client


def _proxy_for(url: str) -> str | None:
    """The SDK would use any proxy variable for any URL, whatever `NO_PROXY` says."""
    parts = urlsplit(url)
    is_direct = parts.scheme not in ("https", "wss") or proxy_bypass(parts.netloc)
    return None if is_direct else getproxies().get("https")
