"""A process full of waiting agents, for `multitude`. Its arguments are a key and the servers' ports.

Each line of input starts an agent: a question, a port, and whether it comes back after losing its server.
Each line of output is a closed question that an agent was given.
"""

import asyncio
import gc
import json
import random
import resource
import socket
import sys

from benchmarks.wire import Connection

# Linux's option. `bind` would otherwise keep each port to itself, and there are only 28,000.
_IP_BIND_ADDRESS_NO_PORT = 24
_LONGEST_PAUSE = 5


async def _connect(port: int, key: str) -> Connection:
    """From an address of its own on the loopback network, which leaves the ports of 127.0.0.1 free."""
    line = socket.socket()
    try:
        line.setblocking(False)
        line.setsockopt(socket.IPPROTO_IP, _IP_BIND_ADDRESS_NO_PORT, 1)
        line.bind((f"127.0.0.{random.randrange(2, 250)}", 0))
        await asyncio.get_running_loop().sock_connect(line, ("127.0.0.1", port))
    except OSError:
        line.close()
        raise
    head = f"Host: 127.0.0.1:{port}\r\nAuthorization: Bearer {key}\r\n"
    return Connection(*await asyncio.open_connection(sock=line), head)


async def _wait(question_id: str, port: int, key: str) -> None:
    server = await _connect(port, key)
    try:
        question = {"status": "PENDING"}
        while question["status"] == "PENDING":
            question = await server.call(f"/api/v1/elicitations/{question_id}/wait?timeout=600")
        print(json.dumps(question), flush=True)
    finally:
        server.close()


async def _agent(key: str, ports: list[int], question_id: str, port: int, comes_back: bool) -> None:
    while True:
        try:
            await _wait(question_id, port, key)
            return
        except (OSError, asyncio.IncompleteReadError):
            if not comes_back:
                return
        await asyncio.sleep(random.uniform(0, _LONGEST_PAUSE))
        port = random.choice([other for other in ports if other != port])


async def _serve(key: str, ports: list[int]) -> None:
    async with asyncio.TaskGroup() as agents:
        orders = asyncio.StreamReader()
        loop = asyncio.get_running_loop()
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(orders), sys.stdin)
        async for order in orders:
            agents.create_task(_agent(key, ports, *json.loads(order)))
        sys.exit()


if __name__ == "__main__":
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # This shares the cores with what is measured.
    gc.disable()
    asyncio.run(_serve(sys.argv[1], [int(port) for port in sys.argv[2:]]))
