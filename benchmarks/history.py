"""How pages and writes scale with what is stored."""

import asyncio
import json
import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

import httpx
import psutil

from benchmarks import report, servers
from benchmarks.drivers import ANSWER, SCHEMA
from benchmarks.wire import Connection
from tests.support.world import World

SMALL, LARGE = 1000, 1_000_000
# The whole million takes over ten minutes.
EXPORTED = 100_000
_ADMIN_LIST = "/admin/elicit/elicitation/"


async def measure(folder: Path) -> None:
    with servers.elicit(folder / "small") as small, servers.elicit(folder / "large") as large:
        for world, count in ((small, SMALL), (large, LARGE)):
            _store_questions(world, count)
            for _ in range(5):
                world.ask(schema=SCHEMA)
        times = await _alternate([small, large], _requests)
        overview = [report.ms(found.pop("admin overview")) for found in times]
        report.row(f"Admin overview at {SMALL:,} and at {LARGE:,} questions", " and ".join(overview))
        for name in times[0]:
            report.ratio(
                f"{LARGE:,} questions against {SMALL:,}: {name}", times[1][name], times[0][name], 1.5
            )
        growth = await asyncio.to_thread(_export, large)
        report.row(
            f"Exporting the first {EXPORTED:,} of them: memory growth",
            f"{growth / 1e6:.0f} MB",
            "constant",
            growth < 50e6,
        )

        chats = [World(small.server), World(small.server)]
        for world, count in zip(chats, (100, 10_000), strict=True):
            message = world.say("A line of **history**.")
            _clone(world, count - 1, {"elicit_message": ("id", message["id"])})
        times = await _alternate(chats, _chat_page)
        report.ratio(
            "A chat of 10,000 plain messages against 100: chat page",
            times[1]["chat page"],
            times[0]["chat page"],
            1.5,
        )


def _store_questions(world: World, count: int) -> None:
    """All in the measured chat, asked with the measured key: the worst case for its indexes."""
    question = world.ask(schema=SCHEMA)
    world.respond(question, content=ANSWER).raise_for_status()
    sources = {"elicit_message": ("id", question["message_id"]), "elicit_elicitation": ("id", question["id"])}
    _clone(world, count - 1, {**sources, "elicit_event": ("elicitation_id", question["id"])})


def _clone(world: World, count: int, sources: dict[str, tuple[str, str]]) -> None:
    """Copy real rows in SQL, a few seconds apart in the past. The API would take an hour."""
    start = int(time.time()) - 60 - 5 * count
    suffix = f"printf('%013x%011x', ({start} + 5 * n) * 1000000, n)"
    moment = f"datetime({start} + 5 * n, 'unixepoch')"
    changed = dict.fromkeys(("placeholder_id", "message_id"), f"'msg_' || {suffix}")
    changed |= dict.fromkeys(("created_at", "closed_at", "at"), moment)
    changed |= {"elicitation_id": f"'elicit_' || {suffix}", "seq": "seq + 4 * n"}
    ids = {
        "elicit_message": changed["message_id"],
        "elicit_elicitation": changed["elicitation_id"],
        "elicit_event": "NULL",
    }
    world.server.stop()
    with closing(sqlite3.connect(world.server.data_dir / "elicit.sqlite3")) as database, database:
        database.execute("PRAGMA cache_size = -1000000")
        for table, (column, value) in sources.items():
            names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            values = ", ".join({**changed, "id": ids[table]}.get(name, f'"{name}"') for name in names)
            database.execute(
                f"CREATE TEMP TABLE source_{table} AS SELECT * FROM {table} WHERE {column} = ?", [value]
            )
            numbers = f"WITH RECURSIVE ns(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM ns WHERE n < {count})"
            database.execute(
                f"INSERT INTO {table} {numbers} SELECT {values} FROM ns CROSS JOIN source_{table}"
            )
        database.execute(
            "UPDATE elicit_chat SET last_seq = last_seq + ? WHERE id = ?", [4 * count, world.chat_id]
        )
    world.server.start()


async def _alternate(worlds: list[World], requests: Any) -> list[dict[str, float]]:
    times: list[dict[str, list[float]]] = [defaultdict(list) for _ in worlds]
    for _ in range(40):
        for world, found in zip(worlds, times, strict=True):
            await requests(world, found)
    return [{name: median(seconds) for name, seconds in found.items()} for found in times]


async def _timed(found: list[float], connection: Connection, path: str, body: Any = None) -> bytes:
    started = time.perf_counter()
    connection.send(path, body)
    reply = await connection.receive()
    found.append(time.perf_counter() - started)
    connection.close()
    return reply


async def _chat_page(world: World, found: dict[str, list[float]]) -> None:
    browser = await Connection.open(world.server.port, session=world.session)
    await _timed(found["chat page"], browser, f"/chats/{world.chat_id}")


async def _requests(world: World, found: dict[str, list[float]]) -> None:
    port = world.server.port
    question = {"chat_id": world.chat_id, "message": "How many seats?", "schema": SCHEMA}
    created = await _timed(
        found["create"], await Connection.open(port, key=world.agent_key), "/api/v1/elicitations", question
    )
    route = f"/api/v1/elicitations/{json.loads(created)['id']}/respond"
    await _timed(
        found["answer"],
        await Connection.open(port, key=world.user_key),
        route,
        {"action": "accept", "content": ANSWER},
    )
    await _chat_page(world, found)
    for name, path in (("inbox", "/inbox"), ("admin list", _ADMIN_LIST), ("admin overview", "/admin/")):
        await _timed(found[name], await Connection.open(port, session=world.session), path)


def _export(world: World) -> int:
    """How far the server's memory rises during an export."""
    process = psutil.Process(world.server.process.pid)
    before = peak = process.memory_info().rss
    rows = 0
    url, cookies = f"{world.server.url}{_ADMIN_LIST}export.csv", {"elicit_session": world.session}
    with httpx.stream("GET", url, cookies=cookies, timeout=60, trust_env=False) as response:
        for chunk in response.raise_for_status().iter_raw():
            rows += chunk.count(b"\n")
            peak = max(peak, process.memory_info().rss)
            if rows > EXPORTED:
                return peak - before
    raise RuntimeError(f"The export ended after {rows} lines.")
