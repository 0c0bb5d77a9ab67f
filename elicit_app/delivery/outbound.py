"""A POST to a URL that an agent or a browser chose. It connects only to addresses that it has checked."""

import asyncio
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from ipaddress import ip_address

import httpx2
from django.conf import settings
from django.utils.http import parse_http_date

from elicit_app import addresses
from elicit_app.delivery.outcomes import Failed, describe

_CONNECT_SECONDS = 5

_resolver = ThreadPoolExecutor(4, thread_name_prefix="elicit-dns")
_lookups: dict[str, asyncio.Future] = {}


@cache
def tls() -> ssl.SSLContext:
    return ssl.create_default_context()


async def post(url: str, body: bytes, headers: dict[str, str]) -> httpx2.Response:
    """Gives the status and the headers. No redirect is followed, no proxy used and no body read."""
    seconds = settings.ELICIT_WEBHOOK_TIMEOUT
    try:
        async with asyncio.timeout(seconds):
            return await _post(url, body, headers)
    except TimeoutError:
        raise Failed(f"No reply within {seconds} s.") from None
    except (httpx2.HTTPError, OSError) as error:
        raise Failed(describe(error)) from None
    except (httpx2.InvalidURL, ValueError) as error:
        raise Failed(f"The URL cannot be used: {error}", final=True) from None


def retry_after(response: httpx2.Response) -> float:
    """For how many seconds the receiver asks to be left alone, or 0."""
    header = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return int(header)
    with suppress(ValueError):
        return parse_http_date(header) - time.time()
    return 0


async def _post(url: str, body: bytes, headers: dict[str, str]) -> httpx2.Response:
    host, port = addresses.endpoint(url)
    allowed = [
        address
        for address in await _resolve(host)
        if addresses.may_connect(host, port, address, settings.ELICIT_WEBHOOK_ALLOW)
    ]
    if not allowed:
        reason = f"{host} leads to a private or loopback address, and ELICIT_WEBHOOK_ALLOW does not list it."
        raise Failed(reason, final=True)
    target = httpx2.URL(url)
    # The URL holds the checked address, so that no second look-up can swap it. The name goes in these.
    headers = {**headers, "Host": target.netloc.decode()}
    extensions = {"sni_hostname": host, "timeout": {"connect": _CONNECT_SECONDS}}
    async with httpx2.AsyncHTTPTransport(verify=tls()) as transport:
        while True:
            pinned = target.copy_with(host=str(allowed.pop(0)))
            request = httpx2.Request("POST", pinned, content=body, headers=headers, extensions=extensions)
            try:
                response = await transport.handle_async_request(request)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if not allowed:
                    raise
            else:
                await response.aclose()
                return response


async def _resolve(host: str) -> list[addresses.Address]:
    if address := addresses.literal(host):
        return [address]
    # One look-up for each name at a time, so that a name that hangs takes only one thread.
    if host not in _lookups:
        loop = asyncio.get_running_loop()
        _lookups[host] = loop.run_in_executor(
            _resolver, socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM
        )
        _lookups[host].add_done_callback(lambda _: _lookups.pop(host))
    found = await asyncio.shield(_lookups[host])
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
