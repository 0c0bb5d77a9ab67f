"""`elicit mcp` between the SDK's client and a server that, like `/mcp`, keeps no sessions."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import mcp
import pytest
import uvicorn
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from pydantic import BaseModel

from tests.client.commands import ELICIT
from tests.support.server import ROOT, clean_environment, eventually, free_port

pytestmark = pytest.mark.runs_once


class Seats(BaseModel):
    seats: int


async def ask_seats() -> Elicit[Seats]:
    return Elicit("How many?", Seats)


class Upstream:
    def __init__(self):
        self.port = free_port()
        self.seen = set()
        self.hung_up = threading.Event()
        self.start()

    def start(self):
        tools = MCPServer("upstream", log_level="ERROR")

        @tools.tool()
        async def book(answer: Annotated[Seats, Resolve(ask_seats)], context: Context) -> int:
            await context.report_progress(1, 2, "Booking ✓")
            return answer.seats

        @tools.tool()
        async def hang(context: Context) -> None:
            try:
                await context.report_progress(0)
                await asyncio.Event().wait()
            finally:
                self.hung_up.set()

        app = tools.streamable_http_app(stateless_http=True)

        async def watched(scope, receive, send):
            if scope["type"] == "http":
                self.seen.add((dict(scope["headers"])[b"authorization"], scope["query_string"]))
            await app(scope, receive, send)

        config = uvicorn.Config(
            watched, port=self.port, log_config=None, ws="none", timeout_graceful_shutdown=0.1
        )
        self.server = uvicorn.Server(config)
        self.thread = threading.Thread(target=self.server.run, daemon=True)
        self.thread.start()
        eventually(lambda: self.server.started, timeout=60)

    def stop(self):
        self.server.should_exit = True
        self.thread.join()


@pytest.fixture
def upstream():
    started = Upstream()
    yield started
    started.stop()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_it_relays_progress_questions_and_cancellation_and_outlasts_a_restart(upstream, mode):
    settings = {
        "ELICIT_URL": f"http://127.0.0.1:{upstream.port}",
        "ELICIT_API_KEY": "k",
        "ELICIT_CHAT_ID": "c",
    }
    bridge = mcp.StdioServerParameters(
        command=ELICIT[0], args=[*ELICIT[1:], "mcp"], env=clean_environment(**settings), cwd=ROOT
    )

    async def scenario():
        notes = asyncio.Queue()

        async def answer(context, params):
            return mcp.types.ElicitResult(action="accept", content={"seats": 3})

        async def note(progress, total, message):
            notes.put_nowait(message)

        async with mcp.Client(bridge, mode=mode, elicitation_callback=answer) as client:
            assert (client.protocol_version < "2026") == (mode == "legacy")
            assert (await client.call_tool("book", progress_callback=note)).structured_content == {
                "result": 3
            }
            assert await notes.get() == "Booking ✓"

            hanging = asyncio.create_task(client.call_tool("hang", progress_callback=note))
            await notes.get()
            hanging.cancel()
            assert await asyncio.to_thread(upstream.hung_up.wait, 60)

            upstream.stop()
            upstream.start()
            assert (await client.call_tool("book")).structured_content == {"result": 3}

    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, scenario()).result()
    assert upstream.seen == {(b"Bearer k", b"chat_id=c")}


def test_bad_lines_and_a_refused_key_get_replies(spawn):
    request = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "tools/list"})
    ran = spawn("mcp", ELICIT_API_KEY="wrong").finish(f"nonsense\n\n[]\n{request}\n")
    replies = list(map(json.loads, ran.out.splitlines()))
    assert ran.code == 0 and [(one["id"], one["error"]["code"]) for one in replies[:2]] == [
        (None, -32700),
        (None, -32600),
    ]
    assert replies[2]["id"] == 7 and "key" in replies[2]["error"]["message"]


def test_an_older_client_gets_the_servers_own_dialog(spawn):
    bridge = spawn("mcp")

    def exchange(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=bridge.stdin, flush=True)
        return json.loads(bridge.stdout.readline())

    hello = {"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    assert exchange(id=1, method="initialize", params=hello)["result"]["instructions"]
    form = {"title": "Release", "fields": [{"id": "tag", "type": "boolean", "text": "Tag it?"}]}
    dialog = exchange(
        id=2, method="tools/call", params={"name": "elicitation_ask", "arguments": {"form": form}}
    )
    assert dialog["method"] == "elicitation/create"
    reply = exchange(id=dialog["id"], result={"action": "accept", "content": {"tag": "Yes"}})
    assert (reply["id"], reply["result"]["structuredContent"]["responses"]) == (2, {"tag": "Yes"})
    assert bridge.finish() == (0, "", "")
