"""The SDK's real client, on a thread of its own so that a test can be the person meanwhile."""

import ssl
import sys
from contextlib import asynccontextmanager, contextmanager
from functools import partial

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

GENERATIONS = {"2026-07-28": "2026-07-28", "2025-11-25": "legacy"}
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Agent:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def start(self, tool, arguments, **options):
        """A call in flight, as a future of its whole result."""
        return self.portal.start_task_soon(partial(self.client.call_tool, tool, arguments, **options))

    def call(self, tool, /, **arguments):
        return outcome(self.start(tool, arguments))

    def error(self, tool, /, **arguments):
        result = self.start(tool, arguments).result(60)
        assert result.is_error, result
        return result.content[0].text

    def tools(self):
        return self.portal.call(self.client.list_tools).tools


def outcome(call):
    result = call.result(60)
    assert not result.is_error, result.content
    return result.structured_content


@asynccontextmanager
async def _over_http(url, key, **options):
    headers = {"Authorization": f"Bearer {key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False, verify=_NO_CERTIFICATES) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


@contextmanager
def connect(world, transport="http", generation="2026-07-28", *, url=None, flags=(), **options):
    options.setdefault("mode", GENERATIONS[generation])
    if transport == "http":
        url = url or f"{world.server.url}/mcp?chat_id={world.chat_id}"
        opening = _over_http(url, world.agent_key, **options)
    else:
        command = {"command": sys.executable, "args": ["-m", "elicit_app", "mcp", *flags]}
        opening = Client(StdioServerParameters(**command, env=world.environment()), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(opening) as client:
        assert client.protocol_version == generation
        yield Agent(portal, client)
