"""Round trips on Elicit, the floor and the peers, in alternating rounds.

With BENCH_AGAINST, which `make bench AGAINST=COMMIT` sets, Elicit as of that commit takes turns too.
"""

import asyncio
import os
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

from benchmarks import report, servers
from benchmarks.drivers import AwaitHumansDriver, ChainlitDriver, RestDriver, Trip

ROUNDS = 10
TRIPS = {"Elicit": 50, "earlier": 50, "floor": 50, "chainlit": 50, "awaithumans": 4}
# Elicit stores receipts and indexes questions in batches. Waiting for the last keeps it in Elicit's CPU time.
_SETTLE = {"Elicit": 3.4, "earlier": 3.4}


class Round(NamedTuple):
    trips: list[Trip]
    cpu_per_trip: float


async def measure(folder: Path) -> None:
    commit = os.environ.get("BENCH_AGAINST")
    with ExitStack() as stack:
        running = {"Elicit": stack.enter_context(servers.elicit_at(None, folder / "elicit"))}
        if commit:
            running["earlier"] = stack.enter_context(servers.elicit_at(commit, folder / "earlier"))
        for name in ("floor", "chainlit", "awaithumans"):
            running[name] = stack.enter_context(servers.other(name, folder / name))
        drivers = {name: await _driver(name, server) for name, server in running.items()}

        rounds: dict[str, list[Round]] = defaultdict(list)
        order = list(running)
        for number in range(ROUNDS):
            for name in order:
                rounds[name].append(await _round(drivers[name], running[name].pid, name, number))
            if commit:
                # Neither version always follows the peers, whose work leaves the caches cold.
                order[:2] = reversed(order[:2])

    _report_peers(rounds)
    if commit:
        _report_change(commit, rounds["Elicit"], rounds["earlier"])


async def _driver(name: str, server: servers.Running) -> Any:
    if name == "chainlit":
        return await ChainlitDriver().open(server.port)
    if name == "awaithumans":
        return await AwaitHumansDriver().open(server.port)
    return await RestDriver().open(server.port, server.access)


async def _round(driver: Any, pid: int, name: str, number: int) -> Round:
    count = TRIPS[name]
    for _ in range(2):
        await driver.trip(0.9)
    before = servers.cpu_seconds(pid)
    trips = [await driver.trip((n + (number + 0.5) / ROUNDS) / count) for n in range(count)]
    await asyncio.sleep(_SETTLE.get(name, 0.4))
    return Round(trips, (servers.cpu_seconds(pid) - before) / count)


def _resume(rounds: list[Round]) -> float:
    return median(trip.resume for one in rounds for trip in one.trips)


def _show(rounds: list[Round]) -> float:
    return median(trip.show or 0 for one in rounds for trip in one.trips)


def _cpu(rounds: list[Round]) -> float:
    return mean(one.cpu_per_trip for one in rounds)


def _report_change(commit: str, ours: list[Round], earlier: list[Round]) -> None:
    figures = {
        "Answer to resume, p50": _resume,
        "Question to socket frame, p50": _show,
        "Server CPU per trip": _cpu,
    }
    for measured, figure in figures.items():
        report.ratio(f"{measured}, against {commit}", figure(ours), figure(earlier), 1)
        # Their spread says whether a small difference is noise.
        ratios = [figure([one]) / figure([other]) for one, other in zip(ours, earlier, strict=True)]
        report.row("The same, round by round", f"{min(ratios):.2f}x to {max(ratios):.2f}x")


def _report_peers(rounds: dict[str, list[Round]]) -> None:
    resume = {name: _resume(found) for name, found in rounds.items()}
    show = {name: _show(found) for name, found in rounds.items()}
    cpu = {name: _cpu(found) for name, found in rounds.items()}
    report.ratio(
        "Answer to resume, p50, against awaithumans", resume["Elicit"], resume["awaithumans"], 1 / 40
    )
    report.ratio("Answer to resume, p50, against the floor", resume["Elicit"], resume["floor"], 3)
    report.ratio("Question to socket frame, p50, against the floor", show["Elicit"], show["floor"], 6)
    report.ratio("Server CPU per trip, against awaithumans", cpu["Elicit"], cpu["awaithumans"], 1 / 3)
    resumes = [trip.resume for one in rounds["Elicit"] for trip in one.trips]
    report.row("Answer to resume, Elicit", report.spread(resumes))
    chainlit = [report.ms(found["chainlit"]) for found in (show, resume, cpu)]
    figures = "frame {}, resume {}, CPU {}".format(*chainlit)
    report.row("Chainlit, which stores nothing, p50", figures)
