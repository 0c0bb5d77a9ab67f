"""What each costly input takes of a server, in plain trips, and what another chat notices meanwhile."""

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from statistics import quantiles

import psutil

from benchmarks import report, servers
from benchmarks.costly_cases import CASES, UPLOADS, Case
from benchmarks.costly_load import Step, Visitor, upload
from benchmarks.drivers import RestDriver
from tests.support.server import Server
from tests.support.world import World

SCALES = (1, 10)
QUIET_TRIPS = 300
MOST_TRIPS = 100
MEMORY_BYTES = 3 * 10**9
# For each of the two passes. What is left when it runs out is reported as not run.
PASS_SECONDS = 120
_PAUSE = 0.005

Play = Callable[[], list[Step]]


async def measure(folder: Path) -> None:
    with (
        servers.elicit(folder / "elicit") as bystander,
        ProcessPoolExecutor(1, get_context("spawn"), import_module, (__name__,)) as elsewhere,
    ):
        server = bystander.server
        _cap_memory(server)
        driver = await RestDriver().connect(server.port, bystander)
        await _quiet_trips(driver, 20)
        before = servers.cpu_seconds(server.process.pid)
        quiet = await _quiet_trips(driver, QUIET_TRIPS)
        trip_cpu = (servers.cpu_seconds(server.process.pid) - before) / QUIET_TRIPS
        report.row("Server CPU for a plain trip", report.ms(trip_cpu))
        failed = _report_costs(server, trip_cpu)

        # Start the other process now, or the trips made while it starts would count as busy ones.
        elsewhere.submit(int).result()
        # The server closes a connection that has been idle for a minute.
        driver = await RestDriver().connect(server.port, bystander)
        beside: dict[str, list[float]] = {}
        for name, play in _plays(server, _play_and_abandon):
            if name in failed:
                report.row(f"Another chat's trip beside: {name}", "not run: it fails alone", is_met=False)
                continue
            playing = elsewhere.submit(play)
            beside[name] = [await _trip(driver)]
            while not playing.done():
                beside[name].append(await _trip(driver))
            playing.result()
        _report_bystander(beside, quiet + await _quiet_trips(driver, QUIET_TRIPS))


def _cap_memory(server: Server) -> None:
    psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


def _report_costs(server: Server, trip_cpu: float) -> set[str]:
    """Gives the cases that failed. Each may have left the server dead or busy, so it is started afresh."""
    failed = set()
    for name, play in _plays(server, Visitor.play):
        steps = play()
        _report_cost(name, steps, trip_cpu)
        if any(step.has_failed for step in steps):
            failed.add(name)
            server.kill()
            _cap_memory(server.start())
    return failed


def _plays(server: Server, play: Callable[..., list[Step]]) -> Iterator[tuple[str, Play]]:
    """Each case at each scale, in a chat of its own."""
    deadline = time.monotonic() + PASS_SECONDS
    for name in (*CASES, *UPLOADS):
        for scale in SCALES:
            label = name if scale == 1 else f"{name}, times {scale}"
            if time.monotonic() > deadline:
                report.row(label, "not run: out of time", is_met=False)
                continue
            world = World(server, staff=True)
            access = servers.Access(world.chat_id, world.agent_key, world.user_key)
            running = servers.Running(server.port, server.process.pid, access)
            if name in UPLOADS:
                yield label, partial(upload, running, UPLOADS[name], scale)
            else:
                yield label, partial(play, Visitor(running, world.session), CASES[name](scale))


def _play_and_abandon(visitor: Visitor, case: Case) -> list[Step]:
    steps = visitor.play(case)
    visitor.abandon_loads()
    return steps


async def _trip(driver: RestDriver) -> float:
    """Seconds for an ask and for an answer to reach the agent, without the pauses after each."""
    started = time.perf_counter()
    await asyncio.wait_for(driver.unwatched_trip(_PAUSE), PASS_SECONDS)
    return time.perf_counter() - started - 2 * _PAUSE


async def _quiet_trips(driver: RestDriver, count: int) -> list[float]:
    return [await _trip(driver) for _ in range(count)]


def _report_cost(name: str, steps: list[Step], trip_cpu: float) -> None:
    """A step that was taken several times is shown at its worst."""
    figures = []
    for kind in dict.fromkeys(step.name for step in steps):
        taken = [step for step in steps if step.name == kind]
        trips = max(step.cpu_seconds for step in taken) / trip_cpu
        outcome = next((f" {step.outcome}," for step in taken if step.outcome), "")
        figures.append(f"{kind}{outcome} {trips:.0f}x")
    is_met = all(not step.has_failed and step.cpu_seconds <= MOST_TRIPS * trip_cpu for step in steps)
    report.row(name, "; ".join(figures), f"{MOST_TRIPS}x", is_met)


def _report_bystander(beside: dict[str, list[float]], quiet: list[float]) -> None:
    busy = [seconds for trips in beside.values() for seconds in trips]
    p99, quiet_p99 = (quantiles(trips, n=100, method="inclusive")[98] for trips in (busy, quiet))
    report.ratio("Another chat's trip while those run, p99, against a quiet server", p99, quiet_p99, 5)
    report.row(f"The same, over {len(busy)} trips", f"{report.spread(busy)}; quiet: {report.spread(quiet)}")
    worst = max(beside, key=lambda name: max(beside[name]))
    report.row("The slowest of them", f"{report.ms(max(busy))}, beside: {worst}")
