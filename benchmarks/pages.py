"""A chat page of 40 closed cards, against the first release."""

import asyncio
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import httpx

from benchmarks import report, servers
from benchmarks.drivers import RestDriver
from benchmarks.wire import Connection
from tests.support.world import PASSWORD

FIRST_RELEASE = "569ac80"
CARDS = 40
ROUNDS = 8
VIEWS = 5


async def measure(folder: Path) -> None:
    with (
        servers.elicit_at(None, folder / "elicit") as ours,
        servers.elicit_at(FIRST_RELEASE, folder / "earlier") as earlier,
    ):
        first: dict[servers.Running, list[float]] = defaultdict(list)
        later: dict[servers.Running, list[float]] = defaultdict(list)
        sessions = {server: _sign_in(server) for server in (ours, earlier)}
        for _ in range(ROUNDS):
            for server, session in sessions.items():
                await _fill(server)
                first[server].append(await _view(server, session))
                later[server] += [await _view(server, session) for _ in range(VIEWS)]
    measured = f"A chat page of {CARDS} closed cards, against {FIRST_RELEASE}"
    report.ratio(measured, median(later[ours]), median(later[earlier]), 1 / 4)
    times = (report.ms(median(first[server])) for server in (ours, earlier))
    report.row("The same, with cards that have never been drawn", " against ".join(times))


def _sign_in(server: servers.Running) -> str:
    with httpx.Client(base_url=f"http://127.0.0.1:{server.port}", trust_env=False) as client:
        token = client.get("/accounts/login/").cookies["csrftoken"]
        fields = {"username": "person", "password": PASSWORD, "csrfmiddlewaretoken": token}
        return client.post("/accounts/login/", data=fields).cookies["elicit_session"]


async def _fill(server: servers.Running) -> None:
    driver = await RestDriver().connect(server.port, server.access)
    for _ in range(CARDS):
        await driver.unwatched_trip(0)
    # For the last receipt.
    await asyncio.sleep(0.4)


async def _view(server: servers.Running, session: str) -> float:
    connection = await Connection.open(server.port, session=session)
    started = time.perf_counter()
    connection.send(f"/chats/{server.access.chat_id}")
    page = await connection.receive()
    seconds = time.perf_counter() - started
    connection.close()
    if page.count(b'data-status="ACCEPTED"') != CARDS:
        raise RuntimeError(f"The page does not hold {CARDS} closed cards.")
    return seconds
