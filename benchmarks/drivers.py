"""One ask, answer and resume on each kind of server."""

import asyncio
import json
import time
import uuid
from typing import Any, NamedTuple

from websockets.asyncio.client import ClientConnection, connect

from benchmarks.servers import PEER_TOKEN, Access
from benchmarks.wire import Connection
from tests.support.world import World

SCHEMA = {
    "type": "object",
    "properties": {"seats": {"type": "integer", "minimum": 0}, "region": {"enum": ["eu", "us"]}},
    "required": ["seats"],
}
ANSWER = {"seats": 3, "region": "eu"}
# Long enough for the waiter to park.
PAUSE = 0.012


class Trip(NamedTuple):
    """Seconds from posting the question to its frame, and from posting the answer to the agent having it."""

    show: float | None
    resume: float


def open_socket(url: str, key: str = "none") -> connect:
    headers = {"Authorization": f"Bearer {key}"}
    return connect(url, additional_headers=headers, proxy=None, ping_interval=None, open_timeout=120)


class RestDriver:
    """Elicit, and the floor, which mimics its routes."""

    async def connect(self, port: int, access: Access | World) -> "RestDriver":
        self.chat_id = access.chat_id
        self.agent = await Connection.open(port, key=access.agent_key)
        self.person = await Connection.open(port, key=access.user_key)
        return self

    async def open(self, port: int, access: Access | World) -> "RestDriver":
        """`connect`, with a socket that `trip` watches."""
        await self.connect(port, access)
        self.socket = await open_socket(f"ws://127.0.0.1:{port}/ws/chats/{self.chat_id}", access.user_key)
        return self

    def question(self) -> dict[str, Any]:
        return {"chat_id": self.chat_id, "message": "How many seats?", "schema": SCHEMA}

    async def trip(self, share: float) -> Trip:
        asked_at = time.perf_counter()
        self.agent.send("/api/v1/elicitations", self.question())
        while json.loads(await self.socket.recv())["type"] != "elicitation.created":
            pass
        show = time.perf_counter() - asked_at
        return Trip(show, await self._wait_and_answer(PAUSE))

    async def unwatched_trip(self, pause: float) -> None:
        self.agent.send("/api/v1/elicitations", self.question())
        await self._wait_and_answer(pause)
        await asyncio.sleep(pause)

    async def _wait_and_answer(self, pause: float) -> float:
        route = f"/api/v1/elicitations/{json.loads(await self.agent.receive())['id']}"
        self.agent.send(f"{route}/wait?timeout=60")
        await asyncio.sleep(pause)
        answered_at = time.perf_counter()
        self.person.send(f"{route}/respond", {"action": "accept", "content": ANSWER})
        outcome = json.loads(await self.agent.receive())
        resume = time.perf_counter() - answered_at
        await self.person.receive()
        _expect(outcome["content"], ANSWER)
        return resume


class AwaitHumansDriver:
    async def open(self, port: int) -> "AwaitHumansDriver":
        self.port = port
        return self

    async def trip(self, share: float) -> Trip:
        """Its waiters re-read once a second, so `share` spreads the answers evenly over that second."""
        # It closes a connection that has been idle for five seconds, as these are between rounds.
        agent, person = [await Connection.open(self.port, key=PEER_TOKEN) for _ in range(2)]
        task = {"task": "How many seats?", "payload": {}, "payload_schema": {}, "response_schema": SCHEMA}
        created = await agent.call(
            "/api/tasks", {**task, "timeout_seconds": 600, "idempotency_key": uuid.uuid4().hex}
        )
        agent.send(f"/api/tasks/{created['id']}/poll")
        await asyncio.sleep(PAUSE + share)
        answered_at = time.perf_counter()
        person.send(f"/api/tasks/{created['id']}/complete", {"response": ANSWER})
        outcome = json.loads(await agent.receive())
        resume = time.perf_counter() - answered_at
        await person.receive()
        agent.close()
        person.close()
        _expect(outcome["response"], ANSWER)
        return Trip(None, resume)


class ChainlitDriver:
    """Speaks just enough Socket.IO. Chainlit's agent lives in its server, so a message starts each trip."""

    socket: ClientConnection

    async def open(self, port: int) -> "ChainlitDriver":
        self.socket = await open_socket(f"ws://127.0.0.1:{port}/ws/socket.io/?EIO=4&transport=websocket")
        await self.socket.recv()
        await self.socket.send(
            "40" + json.dumps({"sessionId": str(uuid.uuid4()), "clientType": "webapp", "userEnv": "{}"})
        )
        await self._until("40")
        await self.socket.send('42["connection_successful"]')
        return self

    async def trip(self, share: float) -> Trip:
        asked_at = time.perf_counter()
        await self.socket.send(
            "42" + json.dumps(["client_message", {"message": self._said("go"), "fileReferences": []}])
        )
        ask = await self._until('["ask"')
        show = time.perf_counter() - asked_at
        await asyncio.sleep(PAUSE)
        answered_at = time.perf_counter()
        await self.socket.send(f"43{ask[2 : ask.index('[')]}{json.dumps([self._said('3')])}")
        await self._until("resumed 3")
        return Trip(show, time.perf_counter() - answered_at)

    async def _until(self, text: str) -> str:
        while text not in (frame := str(await self.socket.recv())):
            if frame == "2":
                await self.socket.send("3")
        return frame

    def _said(self, text: str) -> dict[str, str]:
        message = {"id": str(uuid.uuid4()), "name": "user", "type": "user_message", "output": text}
        return {**message, "createdAt": "2027-01-01T00:00:00Z"}


def _expect(got: Any, wanted: Any) -> None:
    if got != wanted:
        raise RuntimeError(f"The agent got {got!r}, not {wanted!r}.")
