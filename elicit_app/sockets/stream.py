"""What both sockets share: who may connect, and one task that sends until either side leaves."""

import asyncio
import logging
from typing import Any
from urllib.parse import parse_qs, urlsplit

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import parse_cookie
from django.http.request import split_domain_port, validate_host

from elicit_app.core.cursors import Cursor
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import ElicitError, Forbidden, Unavailable
from elicit_app.runtime.credentials import Bearer, Credentials, Session

logger = logging.getLogger(__name__)

# A close code is 4000 plus the HTTP status. This one tells a client to come back with `after`.
TRY_AGAIN = 4000 + Unavailable.status
# A browser hides the protocol's own pings from scripts, so a page sends this one.
_PING = '{"type":"ping"}'


class Stream(AsyncWebsocketConsumer):
    # Events come from the hub, so no socket needs a channel of its own.
    channel_layer_alias = "unused"

    async def stream(self, credentials: Credentials) -> None:
        """Check access, accept, and send until shutdown. An `ElicitError` closes the socket."""
        raise NotImplementedError

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self._sender: asyncio.Task[None] | None = None
        try:
            await super().__call__(scope, receive, send)
        finally:
            if self._sender:
                self._sender.cancel()

    async def connect(self) -> None:
        self._sender = asyncio.create_task(self._send_until_closed())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if text_data == _PING and self._sender and not self._sender.done():
            await self.send_frame({"type": "pong"})

    @property
    def is_page(self) -> bool:
        """Only our own pages name a person, and only they get the frames of `core.frames`."""
        return self.parameter("person") is not None

    @property
    def cursor(self) -> Cursor | None:
        return Cursor.read(self.parameter("cursor")) if self.is_page else None

    async def send_frame(self, frame: JSONObject) -> None:
        await self.send(jsontext.dumps(frame))

    def parameter(self, name: str) -> str | None:
        return parse_qs(self.scope["query_string"].decode("latin1")).get(name, [None])[0]

    async def _send_until_closed(self) -> None:
        code = TRY_AGAIN
        try:
            await self.stream(self._credentials())
        except ElicitError as error:
            code = 4000 + error.status
        except Exception:
            logger.exception("A socket failed.")
        await self.close(code)

    def _credentials(self) -> Credentials:
        headers = {name.decode("latin1"): value.decode("latin1") for name, value in self.scope["headers"]}
        host = headers.get("host", "")
        if (
            not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
            or "\x00" in self.scope["path"]
        ):
            raise Forbidden("Unknown address.")
        if "authorization" in headers:
            return Bearer.from_header(headers["authorization"])
        # A browser sends our cookie along from any site, and only the origin tells them apart.
        origin = headers.get("origin", "")
        if not origin or (origin != settings.ELICIT_PUBLIC_URL and urlsplit(origin).netloc != host):
            raise Forbidden("A cookie works only from this site's own pages.")
        key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME, "")
        return Session(key, drawn_for=self.parameter("person"))
