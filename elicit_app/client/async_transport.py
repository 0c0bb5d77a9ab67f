"""One HTTP exchange on the event loop. Only h11, since httpx would bring six more packages."""

import asyncio
import threading
from base64 import b64encode
from collections.abc import Callable
from email.message import Message
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import h11

from elicit_app.client import transport
from elicit_app.client.transport import Request
from elicit_app.protocol import JSONObject

_READ_BYTES = 256 * 1024


async def send(request: Request) -> JSONObject:
    try:
        head, body = await _exchange(request)
    except TimeoutError:
        raise transport.failure(request.url, TimeoutError("timed out")) from None
    except (OSError, h11.ProtocolError) as error:
        raise transport.failure(request.url, error) from error
    headers = Message()
    for name, value in head.headers:
        headers[name.decode()] = value.decode("latin-1")
    return transport.decode(request.url, head.status_code, headers, body)


async def transfer(work: Callable[[Callable[[], bool]], Any]) -> Any:
    """On a thread, which stops at its next piece if the task is cancelled."""
    abandoned = threading.Event()
    try:
        return await asyncio.to_thread(work, abandoned.is_set)
    finally:
        abandoned.set()


async def _exchange(request: Request) -> tuple[h11.Response, bytes]:
    server, proxy = urlsplit(request.url), urlsplit(transport.proxy_for(request.url) or "")
    first = proxy if proxy.netloc else server
    async with asyncio.timeout(request.timeout):
        tls = transport.tls() if first.scheme == "https" else None
        reader, writer = await asyncio.open_connection(first.hostname, _port(first), ssl=tls)
    try:
        stream = _Stream(reader, writer, request.timeout)
        target, headers = request.target, {"Host": server.netloc, **request.headers}
        if proxy.netloc and server.scheme == "https":
            await stream.tunnel(server, _credentials(proxy))
        elif proxy.netloc:
            target, headers = request.url, headers | _credentials(proxy)
        head = await stream.ask(request.method, target, headers, request.body)
        return head, await stream.body()
    finally:
        # Also when the task is cancelled, so that the server sees at once that nobody waits.
        writer.transport.abort()


class _Stream:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, timeout: float) -> None:
        self.reader = reader
        self.writer = writer
        self.timeout = timeout
        self.http = h11.Connection(h11.CLIENT)

    async def tunnel(self, server: SplitResult, credentials: dict[str, str]) -> None:
        address = server.netloc if server.port else f"{server.netloc}:{_port(server)}"
        head = await self.ask("CONNECT", address, {"Host": address, **credentials}, None)
        if head.status_code >= 300:
            raise OSError(f"Tunnel connection failed: {head.status_code} {head.reason.decode('latin-1')}")
        await self.writer.start_tls(
            transport.tls(), server_hostname=server.hostname, ssl_handshake_timeout=self.timeout
        )
        self.http = h11.Connection(h11.CLIENT)

    async def ask(
        self, method: str, target: str, headers: dict[str, str], body: bytes | None
    ) -> h11.Response:
        length = {} if body is None else {"Content-Length": str(len(body))}
        head = h11.Request(method=method, target=target, headers=list((headers | length).items()))
        for event in (head, h11.Data(body or b""), h11.EndOfMessage()):
            self.writer.write(self.http.send(event) or b"")
        while not isinstance(reply := await self._next(), h11.Response):
            pass
        return reply

    async def body(self) -> bytes:
        chunks = []
        while isinstance(event := await self._next(), h11.Data):
            chunks.append(event.data)
        return b"".join(chunks)

    async def _next(self) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            async with asyncio.timeout(self.timeout):
                data = await self.reader.read(_READ_BYTES)
            if not data and self.http.their_state is h11.SEND_RESPONSE:
                raise OSError("Remote end closed connection without response")
            self.http.receive_data(data)
        return event


def _port(address: SplitResult) -> int:
    return address.port or (443 if address.scheme == "https" else 80)


def _credentials(proxy: SplitResult) -> dict[str, str]:
    if not proxy.username:
        return {}
    pair = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
    return {"Proxy-Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
