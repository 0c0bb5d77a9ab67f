"""Puts each costly case through a server. It runs in a process of its own, beside the one that is timed."""

import http.client
import json
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks import servers
from benchmarks.costly_cases import Case, Upload

_PATIENCE_SECONDS = 20
_MEGABYTE = b"a=b&" * 250_000
_ABANDONED_LOADS = 8


class Step(NamedTuple):
    name: str
    cpu_seconds: float
    # Empty, "refused", or how it failed.
    outcome: str

    @property
    def has_failed(self) -> bool:
        return self.outcome not in ("", "refused")


class Visitor(NamedTuple):
    """The agent of a new chat, and its person, who is staff."""

    server: servers.Running
    session: str

    def play(self, case: Case) -> list[Step]:
        chat_id, agent_key, user_key = self.server.access
        steps: list[Step] = []

        def step(name: str, action: Callable[..., Any], *arguments: Any) -> Any:
            if steps and steps[-1].has_failed:
                return None
            measured, result = _measured(self.server, name, partial(action, *arguments))
            steps.append(measured)
            return result

        question = {"chat_id": chat_id, "message": case.message, "schema": case.schema}
        asked = step("create", self._post, agent_key, "/elicitations", question)
        if not asked:
            return steps
        note = {"text": "One more thing to know. " * 20, "about": asked["id"]}
        for _ in range(case.messages_on_card):
            if not step("message", self._post, agent_key, f"/chats/{chat_id}/messages", note):
                break

        def look() -> None:
            step("chat page", self._view, f"/chats/{chat_id}")
            step("a page's replay", self._replay, "after=0&html=1")
            step("a program's replay", self._replay, "after=0")

        look()
        content = {"answer": "Yes"} if case.answer is None else case.answer
        answer = {"action": "accept", "content": content}
        if step("answer", self._post, user_key, f"/elicitations/{asked['id']}/respond", answer):
            look()
        step("admin list", self._view, f"/admin/elicit/elicitation/?q={asked['id']}")
        return steps

    def abandon_loads(self) -> None:
        """Reload the chat's page again and again without waiting for it, and then let it load."""
        path = f"/chats/{self.server.access.chat_id}"
        request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\nCookie: elicit_session={self.session}\r\n\r\n"
        with ExitStack() as loads:
            for _ in range(_ABANDONED_LOADS):
                load = loads.enter_context(socket.create_connection(("127.0.0.1", self.server.port)))
                load.sendall(request.encode())
            time.sleep(0.05)
        _measured(self.server, "chat page", partial(self._view, path))

    def _post(self, key: str, route: str, body: Any) -> Any:
        headers = {"Authorization": f"Bearer {key}"}
        data = json.dumps(body, ensure_ascii=False).encode()
        return json.loads(_call(self.server, "POST", f"/api/v1{route}", data, headers))

    def _view(self, path: str) -> None:
        try:
            _call(self.server, "GET", path, None, {"Cookie": f"elicit_session={self.session}"})
        except _Refused as error:
            raise http.client.HTTPException("a page that does not open") from error

    def _replay(self, query: str) -> None:
        chat_id, _, key = self.server.access
        headers = {"Authorization": f"Bearer {key}"}
        last_seq = json.loads(_call(self.server, "GET", f"/api/v1/chats/{chat_id}", None, headers))[
            "last_seq"
        ]
        url = f"ws://127.0.0.1:{self.server.port}/ws/chats/{chat_id}?{query}"
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with connect(url, additional_headers=headers, proxy=None, max_size=None, close_timeout=0) as frames:
            while json.loads(frames.recv(deadline - time.monotonic()))["seq"] < last_seq:
                pass


def upload(server: servers.Running, case: Upload, scale: int) -> list[Step]:
    megabytes = case.megabytes * scale
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    if not case.is_chunked:
        headers["Content-Length"] = str(megabytes * len(_MEGABYTE))
    if case.expects_continue:
        headers["Expect"] = "100-continue"
    body = None if case.expects_continue else repeat(_MEGABYTE, megabytes)
    step, _ = _measured(server, "post", partial(_call, server, "POST", "/accounts/login/", body, headers))
    return [step]


class _Refused(Exception):
    pass


def _call(server: servers.Running, method: str, path: str, body: Any, headers: dict[str, str]) -> bytes:
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=_PATIENCE_SECONDS)
    try:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        content = response.read()
    finally:
        connection.close()
    if response.status in (400, 409, 413):
        raise _Refused
    if response.status >= 300:
        raise http.client.HTTPException(f"status {response.status}")
    return content


def _measured(server: servers.Running, name: str, action: Callable[[], Any]) -> tuple[Step, Any]:
    before = servers.cpu_seconds(server.pid)
    outcome, result = "", None
    try:
        result = action()
    except _Refused:
        outcome = "refused"
    except (OSError, http.client.HTTPException, WebSocketException) as error:
        outcome = f"failed ({error})"
    return Step(name, servers.cpu_seconds(server.pid) - before, outcome), result
