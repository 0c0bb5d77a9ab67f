"""100,000 parked waits over several processes on PostgreSQL with Redis, one of which is then killed.

BENCH_WAITS sets a smaller number, for a trial.
"""

import asyncio
import json
import math
import os
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil
import psycopg

from benchmarks import report, servers
from benchmarks.drivers import SCHEMA, RestDriver
from benchmarks.wire import Connection
from tests.support.server import Server
from tests.support.services import PostgreSQL, Redis
from tests.support.world import World

WAITS = int(os.environ.get("BENCH_WAITS", 100_000))
# A process may be limited to 20,000 descriptors, and the others must have room for the killed one's waits.
PER_PROCESS = 17_000
PROCESSES = max(math.ceil(WAITS / PER_PROCESS) + 1, 3)
PER_CHAT = 500
IDLE_SECONDS = 30
# Of the killed process's questions, this many are answered around the kill, and as many lose their agent.
SAMPLE = 300
_AT_ONCE = 2000
_LONGEST_STEP = 480
_WRITES = "SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables"


class Installation(NamedTuple):
    servers: list[Server]
    sql: psycopg.Connection[Any]

    def column(self, query: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.sql.execute(query, parameters)]

    async def until(self, query: str, *parameters: Any) -> None:
        async with asyncio.timeout(_LONGEST_STEP):
            while not self.column(query, *parameters)[0]:
                await asyncio.sleep(0.5)

    def cpu_seconds(self) -> float:
        return sum(servers.cpu_seconds(server.process.pid) for server in self.servers)


async def measure(folder: Path) -> None:
    async with AsyncExitStack() as stack:
        database, redis = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
        full = stack.enter_context(_installation(folder / "full", PROCESSES, database, redis))
        world = World(full.servers[0])
        questions = await _store_questions(full, world)
        victims = questions[PROCESSES - 1 :: PROCESSES]
        answered, abandoned = victims[:SAMPLE], victims[-SAMPLE:]
        outcomes = await stack.enter_async_context(_agents(full, world, questions, set(abandoned)))
        await _report_idle(full, {"PostgreSQL": database.process.pid, "Redis": redis.process.pid})
        with _installation(folder / "empty", 2, database, redis) as empty:
            await _report_resumes(full, empty)
        await _report_waiting_again(full)
        killed_at = await _answer_around_a_kill(full, world, answered, outcomes)
        await _check_presence(full, set(questions) - {*answered, *abandoned}, set(abandoned))
        settled = f"{time.monotonic() - killed_at:.0f} s"
        report.row(f"Its {len(victims):,} waits have moved or lapsed, and presence is right, after", settled)
        if not outcomes.empty():
            raise RuntimeError(f"Nobody answered this: {outcomes.get_nowait()}")


@contextmanager
def _installation(folder: Path, size: int, database: PostgreSQL, redis: Redis) -> Iterator[Installation]:
    url = database.database(folder.name)
    with ExitStack() as stack:
        made = [
            Server(folder, ELICIT_RATE_LIMIT=0, DATABASE_URL=url, REDIS_URL=redis.url) for _ in range(size)
        ]
        for server in made:
            stack.callback(server.launch().close)
        yield Installation(
            [server.ready() for server in made], stack.enter_context(psycopg.connect(url, autocommit=True))
        )


async def _store_questions(full: Installation, world: World) -> list[str]:
    """One real question in each chat, and copies of it in SQL, with no events. The API would be slow."""
    agent = await Connection.open(world.server.port, key=world.agent_key)
    for _ in range(WAITS // PER_CHAT):
        chat_id = (await agent.call("/api/v1/chats", {}))["id"]
        await agent.call("/api/v1/elicitations", {"chat_id": chat_id, "message": "Seats?", "schema": SCHEMA})
    agent.close()
    changed = {"id": "id || '_' || n", "placeholder_id": "placeholder_id || '_' || n", "seq": "seq + 10 * n"}
    copies = f"generate_series(1, {PER_CHAT - 1}) n"
    for table in ("elicit_message", "elicit_elicitation"):
        names = [column.name for column in full.sql.execute(f"TABLE {table} LIMIT 0").description or ()]
        values = ", ".join(changed.get(name, f'"{name}"') for name in names)
        full.sql.execute(f"INSERT INTO {table} SELECT {values} FROM {table}, {copies}")
    full.sql.execute(f"UPDATE elicit_chat SET last_seq = last_seq + {10 * PER_CHAT}")
    full.sql.execute("ANALYZE")
    return full.column("SELECT id FROM elicit_elicitation ORDER BY id")


@asynccontextmanager
async def _agents(
    full: Installation, world: World, questions: list[str], abandoned: set[str]
) -> AsyncIterator[asyncio.Queue[Any]]:
    """Parks a wait for each question, on the servers in turn. Gives what the agents receive."""
    ports = [server.port for server in full.servers]
    command = [sys.executable, "-m", "benchmarks.multitude_agents", world.agent_key, *map(str, ports)]
    outcomes: asyncio.Queue[Any] = asyncio.Queue()

    async def relay(lines: Any) -> None:
        async for line in lines:
            outcomes.put_nowait(json.loads(line))

    async with AsyncExitStack() as stack:
        inputs: list[Any] = []
        for _ in range(math.ceil(WAITS / PER_PROCESS)):
            pipe = asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
            stack.push_async_callback(process.wait)
            stack.callback(process.kill)
            stack.callback(asyncio.create_task(relay(process.stdout)).cancel)
            inputs.append(process.stdin)
        began = time.monotonic()
        for number, (key, port, orders) in enumerate(zip(questions, cycle(ports), cycle(inputs))):
            orders.write(f"{json.dumps([key, port, key not in abandoned])}\n".encode())
            if number % (_AT_ONCE // 2) == 0:
                await full.until("SELECT count(*) >= %s FROM elicit_claim", number - _AT_ONCE // 2)
        await full.until("SELECT count(*) = %s FROM elicit_claim", len(questions))
        report.row(f"Parking {WAITS:,} waits on {PROCESSES} processes", f"{time.monotonic() - began:.0f} s")
        yield outcomes


async def _report_idle(full: Installation, services: dict[str, int]) -> None:
    # Autovacuum would do this in the middle, and PostgreSQL's counters lag by up to ten seconds.
    full.sql.execute("VACUUM ANALYZE")
    await asyncio.sleep(11)

    def counters() -> list[float]:
        cpu = [full.cpu_seconds(), *map(servers.cpu_seconds, services.values())]
        return [time.monotonic(), float(full.column(_WRITES)[0]), *cpu]

    before = counters()
    await asyncio.sleep(IDLE_SECONDS)
    seconds, *growth = (end - start for start, end in zip(before, counters(), strict=True))
    writes, load, *loads = (one / seconds for one in growth)
    resident = sum(psutil.Process(server.process.pid).memory_info().rss for server in full.servers)
    report.row("The servers' memory", f"{resident / 1e9:.2f} GB", "4 GB", resident < 4e9)
    report.row("The servers' idle CPU", f"{load:.1%} of a core", "20%", load < 0.2)
    for (name, pid), added in zip(services.items(), loads, strict=True):
        family = [psutil.Process(pid), *psutil.Process(pid).children()]
        # PostgreSQL's processes share their buffers, which this counts once.
        megabytes = sum(process.memory_full_info().pss for process in family) / 1e6
        report.row(f"{name} adds", f"{megabytes:.0f} MB, {added:.1%} of a core")
    report.row("Rows written while idle", f"{writes:.1f} a second")


async def _report_resumes(full: Installation, empty: Installation) -> None:
    worlds = [World(one.servers[0]) for one in (full, empty)]
    for where, number in (("the waiter's process", 0), ("another process", 1)):
        drivers = [await RestDriver().open(world.server.port, world) for world in worlds]
        for driver, world, one in zip(drivers, worlds, (full, empty), strict=True):
            driver.person.close()
            driver.person = await Connection.open(one.servers[number].port, key=world.user_key)
        resumes: list[list[float]] = [[], []]
        for _ in range(5):
            for driver, found in zip(drivers, resumes, strict=True):
                found += [(await driver.trip(0)).resume for _ in range(30)]
        for driver in drivers:
            await driver.socket.close()
        measured = f"Answer on {where} to resume, p50, against two empty processes"
        report.ratio(measured, median(resumes[0]), median(resumes[1]), 2)


async def _report_waiting_again(full: Installation) -> None:
    """No wait runs out while the servers are timed idle, but each does in the end."""
    world, count = World(full.servers[0]), 300
    agent = await Connection.open(world.server.port, key=world.agent_key)
    route = f"/api/v1/elicitations/{world.ask(schema=SCHEMA)['id']}"
    before = servers.cpu_seconds(world.server.process.pid)
    for _ in range(count):
        await agent.call(f"{route}/wait?timeout=0.001")
    spent = servers.cpu_seconds(world.server.process.pid) - before
    await agent.call(f"{route}/cancel", {})
    agent.close()
    report.row("Server CPU for a wait that runs out and is sent again", report.ms(spent / count))


async def _answer_around_a_kill(
    full: Installation, world: World, questions: list[str], outcomes: asyncio.Queue[Any]
) -> float:
    """The last process holds these waits, and dies with answers under way. Gives the time of its death."""
    ports = [server.port for server in full.servers]
    answers = {key: {"seats": number} for number, key in enumerate(questions)}
    waiting_room, under_way = asyncio.Semaphore(10), asyncio.Event()

    async def answer(number: int, key: str) -> None:
        async with waiting_room:
            try:
                await _answer(ports[number % len(ports)], world.user_key, key, answers[key])
            except (OSError, asyncio.IncompleteReadError):
                await _answer(ports[0], world.user_key, key, answers[key])
        if number == len(questions) // 3:
            under_way.set()

    async with asyncio.timeout(_LONGEST_STEP), asyncio.TaskGroup() as people:
        for number, key in enumerate(questions):
            people.create_task(answer(number, key))
        await under_way.wait()
        full.servers[-1].kill()
        killed_at = time.monotonic()
        received = [await outcomes.get() for _ in questions]
    right = sum(
        answers.get(key) == content for key, content in {q["id"]: q["content"] for q in received}.items()
    )
    measured = f"{right} of {len(questions)}, within {time.monotonic() - killed_at:.0f} s"
    report.row(
        "Answers given around a SIGKILL that reached their agents", measured, "all", right == len(questions)
    )
    return killed_at


async def _answer(port: int, key: str, question_id: str, content: Any) -> None:
    person = await Connection.open(port, key=key)
    try:
        await person.call(
            f"/api/v1/elicitations/{question_id}/respond", {"action": "accept", "content": content}
        )
    finally:
        person.close()


async def _check_presence(full: Installation, waiting: set[str], abandoned: set[str]) -> None:
    """Once the dead process's claims are gone, there is one for each living wait."""
    await full.until(
        "SELECT count(*) = %s AND count(DISTINCT process_id) = %s FROM elicit_claim",
        len(waiting),
        PROCESSES - 1,
    )
    present = set(full.column("SELECT id FROM elicit_elicitation WHERE agent_process IS NOT NULL"))
    left = full.column("SELECT elicitation_id FROM elicit_event WHERE type = 'agent.left'")
    if present != waiting or not abandoned <= set(left):
        raise RuntimeError(
            f"Presence is wrong for {len(present ^ waiting)} questions, or pages were not told."
        )
    mistaken = len(left) - len(abandoned)
    report.row("Agents that moved, but were said to have left", str(mistaken), "0", mistaken == 0)
