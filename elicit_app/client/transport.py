"""One blocking HTTP exchange, and what any needs. No redirect is followed: a key stays with its server."""

import ipaddress
import json
import os
import ssl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from elicit_app.protocol import JSONObject, errors
from elicit_app.protocol.errors import ElicitError, Problem, TooLarge

_PROXY_VARIABLES = {"http_proxy", "https_proxy", "all_proxy"}
_NO_TLS_TO_PROXY = (
    "File transfers and blocking calls cannot speak TLS to a proxy. "
    "If yours needs it, give HTTPS_PROXY an http:// one, or name the server in NO_PROXY."
)

Body = bytes | Iterable[bytes] | None


class Unreachable(ElicitError):
    """No reply came from Elicit. The request may or may not have arrived."""

    code = "unreachable"
    status = 503


class Request(NamedTuple):
    method: str
    url: str
    headers: dict[str, str]
    body: bytes | None
    timeout: float

    @property
    def target(self) -> str:
        return "/" + self.url.split("/", 3)[3]


class _Plain(HTTPConnection):
    def request(self, *arguments: Any, **options: Any) -> None:
        """A server may refuse a large body and hang up while it is being sent. Its reply says why."""
        self.connect()
        with suppress(ConnectionError, ssl.SSLEOFError):
            super().request(*arguments, **options)


class _Secure(_Plain, HTTPSConnection):
    pass


def send(request: Request) -> JSONObject:
    with exchange(request, request.body) as response:
        return decode(request.url, response.status, response.headers, response.read())


@contextmanager
def exchange(request: Request, body: Body = None) -> Iterator[HTTPResponse]:
    """The reply, with its own body still unread."""
    try:
        with _open(request, body) as response:
            yield response
    except (OSError, HTTPException) as error:
        raise failure(request.url, error) from error


def refusal(url: str, status: int, headers: Any, body: bytes) -> ElicitError:
    """The error in a reply, as the class that the server raised."""
    try:
        error = rebuilt(json.loads(body)["error"])
    except (ValueError, LookupError, TypeError):
        if status in (408, 429, 502, 503, 504):
            error = Unreachable(f"{_origin(url)} answered HTTP {status}.")
        elif status == TooLarge.status:
            error = TooLarge(f"A proxy at {_origin(url)} refused this as too large.")
        else:
            moved = f" It points to {headers['Location']}." if "Location" in headers else ""
            error = ElicitError(
                f"{_origin(url)} answered HTTP {status}, but not as Elicit does.{moved} Check ELICIT_URL."
            )
    error.status = status
    if headers.get("Retry-After", "").isdecimal():
        error.retry_after = int(headers["Retry-After"])
    return error


def failure(url: str, error: BaseException) -> ElicitError:
    """The error for a request that got no reply."""
    if isinstance(error, ConnectionError) and error.errno:
        # asyncio words these its own way, which does not say what happened.
        error = OSError(os.strerror(error.errno))
    reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
    # Trying again cannot mend a certificate.
    kind = ElicitError if isinstance(error, ssl.SSLCertVerificationError) else Unreachable
    return kind(f"Cannot reach {_origin(url)}: {reason}.")


def _open(request: Request, body: Body) -> HTTPResponse:
    # Looking for a proxy takes an import that would slow every short command.
    if _PROXY_VARIABLES & set(map(str.lower, os.environ)) and (proxy := proxy_for(request.url)):
        return _open_through(proxy, request, body)
    host, timeout = urlsplit(request.url).netloc, request.timeout
    direct = (
        _Secure(host, timeout=timeout, context=tls())
        if is_tls(request.url)
        else _Plain(host, timeout=timeout)
    )
    try:
        direct.request(request.method, request.target, body, request.headers)
        return direct.getresponse()
    finally:
        # The response keeps the socket open until it is closed itself.
        if direct.sock:
            direct.sock.close()


def _open_through(proxy: str, request: Request, body: Body) -> HTTPResponse:
    import urllib.error
    import urllib.request

    class Handler(urllib.request.HTTPHandler):
        https_request = urllib.request.HTTPHandler.do_request_

        def http_open(self, outgoing: urllib.request.Request) -> HTTPResponse:
            return self.do_open(_Plain, outgoing)

        def https_open(self, outgoing: urllib.request.Request) -> HTTPResponse:
            context = tls(verified=is_tls(request.url) or is_tls(proxy))
            return self.do_open(_Secure, outgoing, context=context)

    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler({urlsplit(request.url).scheme: proxy}))
    opener.add_handler(Handler())
    outgoing = urllib.request.Request(request.url, body, request.headers, method=request.method)
    try:
        response: HTTPResponse = opener.open(outgoing, timeout=request.timeout)
    except (OSError, HTTPException) as error:
        cause = (error.__context__ or error) if isinstance(error, urllib.error.URLError) else error
        fault = failure(request.url, cause)
        if is_tls(proxy) and is_tls(request.url):
            # urllib asks for the tunnel in plain text, which works where the scheme was only a slip.
            fault = type(fault)(f"{fault.message} {_NO_TLS_TO_PROXY}")
        raise fault from cause
    return response


def proxy_for(url: str) -> str | None:
    """The address of the HTTP proxy that this machine's settings name for `url`."""
    if is_loopback(url):
        return None
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    if is_web(proxy := proxy if "://" in proxy else f"http://{proxy}"):
        return proxy
    if parts.scheme in proxies:
        raise ElicitError(f"{parts.scheme.upper()}_PROXY must be an http or https address.")
    # ALL_PROXY often names a SOCKS proxy, for other programs.
    return None


def decode(url: str, status: int, headers: Any, body: bytes) -> JSONObject:
    with suppress(ValueError):
        if status < 300 and isinstance(reply := json.loads(body), dict):
            return reply
    raise refusal(url, status, headers, body)


def rebuilt(body: dict[str, Any]) -> ElicitError:
    """An error's JSON, as the class that the server raised."""
    known = [kind for kind in vars(errors).values() if getattr(kind, "code", None) == body["code"]]
    kind: type[ElicitError] = known[0] if known else ElicitError
    error = kind.__new__(kind)
    problems = [Problem(one["field"], one["message"]) for one in body.get("problems", ())]
    ElicitError.__init__(error, body["message"], problems)
    error.code = body["code"]
    return error


@cache
def tls(*, verified: bool = True) -> ssl.SSLContext:
    """Loading certificates is slow, so plain HTTP gets a context that trusts nobody."""
    return ssl.create_default_context() if verified else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def is_web(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def is_tls(url: str) -> bool:
    return urlsplit(url).scheme == "https"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
