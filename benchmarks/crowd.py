"""One process with 10,000 parked waiters and 2,000 open sockets, beside an empty one."""

import asyncio
import resource
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks import report, servers
from benchmarks.drivers import SCHEMA, RestDriver, open_socket
from benchmarks.wire import Connection
from tests.support.world import World

CHATS = 2000
WAITERS_PER_CHAT = 5
IDLE_SECONDS = 60


async def measure(folder: Path) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (15_000, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with servers.elicit(folder / "empty") as empty, servers.elicit(folder / "crowded") as crowded:
        held = await _gather(World(crowded.server))
        pid = crowded.server.process.pid
        await asyncio.sleep(5)
        cpu, since = servers.cpu_seconds(pid), time.monotonic()
        await asyncio.sleep(IDLE_SECONDS)
        load = (servers.cpu_seconds(pid) - cpu) / (time.monotonic() - since)

        drivers = [await RestDriver().open(world.server.port, world) for world in (empty, crowded)]
        resumes: list[list[float]] = [[], []]
        for _ in range(5):
            for driver, found in zip(drivers, resumes, strict=True):
                found += [(await driver.trip(0)).resume for _ in range(60)]
        process = psutil.Process(pid)
        megabytes, threads = process.memory_info().rss / 1e6, process.num_threads()
        connections = len(process.net_connections())
        present = crowded.server.django("result = Elicitation.objects.exclude(agent_process=None).count()")
    if connections < len(held) or present < CHATS * WAITERS_PER_CHAT:
        raise RuntimeError(f"Only {connections} connections and {present} waiting agents were left.")

    crowd = f"{CHATS * WAITERS_PER_CHAT:,} waiters and {CHATS:,} sockets"
    report.row(f"{crowd}: memory", f"{megabytes:.0f} MB", "400 MB", megabytes < 400)
    report.row(f"{crowd}: threads", str(threads), "24", threads < 24)
    report.row(f"{crowd}: idle CPU", f"{load:.1%} of a core", "3%", load < 0.03)
    report.ratio(f"{crowd}: resume p50, against none", median(resumes[1]), median(resumes[0]), 1.5)


async def _gather(world: World) -> list[object]:
    """Each waiter has a question of its own, and each socket a chat of its own."""
    port = world.server.port
    agent = await Connection.open(port, key=world.agent_key)
    held: list[object] = []
    for _ in range(CHATS):
        chat_id = (await agent.call("/api/v1/chats", {}))["id"]
        for _ in range(WAITERS_PER_CHAT):
            question = await agent.call(
                "/api/v1/elicitations", {"chat_id": chat_id, "message": "Seats?", "schema": SCHEMA}
            )
            waiter = await Connection.open(port, key=world.agent_key)
            waiter.send(f"/api/v1/elicitations/{question['id']}/wait?timeout=600")
            held.append(waiter)
        held.append(await open_socket(f"ws://127.0.0.1:{port}/ws/chats/{chat_id}", world.user_key))
    return held
