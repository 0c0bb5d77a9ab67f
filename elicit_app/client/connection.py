"""How operations talk to the REST API: headers, retries, pages and long polls."""

import json
import math
import os
import time
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import quote, urlencode

from elicit_app.client import settings
from elicit_app.client.records import Received, log
from elicit_app.client.steps import Steps, persist
from elicit_app.client.transport import Request
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid

# Under the minute after which most proxies drop a quiet request.
_POLL_SECONDS = 50
_REPLY_SECONDS = 30
_PAGE_SIZE = 500


class Connection:
    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        chat_id: str | None = None,
        *,
        retry_for: float = 15,
        channel: str = "api",
        on_warning: Callable[[str], None] | None = None,
    ) -> None:
        """Unset, the first three come from the environment, or else from the first run on this machine.

        A call keeps trying an absent server for `retry_for` seconds; a wait, for as long as it waits.
        `channel` is how this client's answers are recorded: `api`, `cli` or `terminal`.
        `on_warning` hears of retries and of the server's warnings, which otherwise go to the `elicit` logger.
        """
        found = settings.resolve(url, api_key, chat_id)
        self.url = found.url
        self.chat_id = found.chat_id
        self.retry_for = retry_for
        self._warn = on_warning or log
        self._headers = {"Authorization": f"Bearer {found.api_key}", "Elicit-Channel": channel}
        self._headers |= {"Content-Type": "application/json", "User-Agent": "elicit-client"}

    def _call(
        self, method: str, path: str, body: Any = None, *, key: str | None = None, **query: Any
    ) -> Steps[JSONObject]:
        """Every route is safe to repeat: those that create are given an idempotency `key`."""
        request = self._request(method, path, query, body)
        if key:
            request.headers["Idempotency-Key"] = quote(key, safe=":/=+@", errors="surrogatepass")
        return (yield from persist(lambda: request, until=time.monotonic() + self.retry_for, warn=self._warn))

    def _create(self, path: str, body: Any, key: str | None, **query: Any) -> Steps[JSONObject]:
        return (yield from self._call("POST", path, body, key=key or new_key(), **query))

    def _pages(
        self, path: str, *, limit: int | None = None, cursor: str = "id", **query: Any
    ) -> Steps[list[JSONObject]]:
        found: list[JSONObject] = []
        while limit is None or len(found) < limit:
            size = _PAGE_SIZE if limit is None else min(_PAGE_SIZE, limit - len(found))
            page = yield from self._call("GET", path, limit=size, **query)
            found += page["results"]
            if not page["next"]:
                break
            # Not the `next` link: behind a proxy it may name a host that this key is not meant for.
            query["after"] = found[-1][cursor]
        return found

    def _poll(self, path: str, deadline: float, **query: Any) -> Steps[JSONObject]:
        """One long poll, through any outage that ends before `deadline`."""

        def request() -> Request:
            seconds = round(max(0, min(_POLL_SECONDS, deadline - time.monotonic())), 3)
            return self._request("GET", path, {"timeout": seconds, **query}, None)

        return (yield from persist(request, until=deadline, warn=self._warn))

    def _chat(self, chat_id: str | None) -> Steps[str]:
        if chosen := chat_id or self.chat_id:
            return chosen
        chats = yield from self._pages("/chats", limit=2)
        if len(chats) != 1:
            have = "several chats" if chats else "no chat"
            raise Invalid.field("chat_id", f"This key is in {have}. Name one, or set ELICIT_CHAT_ID.")
        return str(chats[0]["id"])

    def _request(self, method: str, path: str, query: JSONObject, body: Any) -> Request:
        text = urlencode(given(**query), errors="surrogatepass")
        try:
            # What JSON cannot hold, such as NaN, is sent as it is: the server names the field.
            data = (
                None
                if body is None
                else json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
            )
        except (TypeError, ValueError, RecursionError) as error:
            raise Invalid.field("body", f"This cannot be sent as JSON: {error}.") from None
        url = f"{self.url}/api/v1{path}{'?' if text else ''}{text}"
        return Request(method, url, dict(self._headers), data, query.get("timeout", 0) + _REPLY_SECONDS)


def deadline_after(max_wait: float | None) -> float:
    if max_wait is not None and not max_wait >= 0:
        raise Invalid.field("max_wait", "Must be 0 seconds or more.")
    return math.inf if max_wait is None else time.monotonic() + max_wait


def breather(deadline: float) -> float:
    """The pause between polls. A server that is stopping answers them at once."""
    return max(0, min(0.1, deadline - time.monotonic()))


def new_key() -> str:
    return os.urandom(16).hex()


def given(**values: Any) -> JSONObject:
    return {name: value for name, value in values.items() if value is not None}


def id_of(subject: Received | str) -> str:
    return str(subject.raw["id"]) if isinstance(subject, Received) else subject.strip()


def ids_of(subjects: Iterable[Received | str]) -> list[str]:
    if isinstance(subjects, Received | str):
        raise Invalid.field("ids", "Give a list.")
    return list(map(id_of, subjects))


def segment(subject: Received | str) -> str:
    """An id or a name as one part of a path."""
    name = id_of(subject)
    if not name.strip(".") or "/" in name:
        raise Invalid.field("id", f"{name!r} is not an id.")
    return quote(name, safe="", errors="surrogatepass")
