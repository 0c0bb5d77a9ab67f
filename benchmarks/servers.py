"""The servers that are compared, each on a free loopback port."""

import json
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from tests.support.server import Server, clean_environment, eventually, free_port
from tests.support.world import PASSWORD, World

APPS = Path(__file__).parent / "apps"
PEERS = Path(__file__).parent / ".peers"
PEER_TOKEN = "benchmark-token"


class Access(NamedTuple):
    chat_id: str
    agent_key: str
    user_key: str


class Running(NamedTuple):
    port: int
    pid: int
    access: Access = Access("floor", "none", "none")


@contextmanager
def elicit(folder: Path) -> Iterator[World]:
    """Default settings on SQLite, except that a benchmark may ask faster than 1,200 a minute."""
    server = Server(folder, ELICIT_RATE_LIMIT=0).start()
    try:
        yield World(server, staff=True)
    finally:
        server.close()


@contextmanager
def elicit_at(commit: str | None, folder: Path) -> Iterator[Running]:
    """As `elicit`, from a commit that `make bench` has checked out, or else from the working tree.

    It is set up through the command line, which is the same in every version.
    """
    server = Server(folder, ELICIT_RATE_LIMIT=0)
    if commit:
        server.checkout = PEERS / "commits" / commit
        server.python = server.checkout / ".venv/bin/python"
    try:
        names = "--user", "person", "--agent", "agent"
        provisioned = server.start().manage("provision", *names, "--password-stdin", "--json", stdin=PASSWORD)
        if provisioned.returncode:
            raise RuntimeError(provisioned.stderr)
        made = json.loads(provisioned.stdout)
        yield Running(server.port, server.process.pid, Access(*(made[name] for name in Access._fields)))
    finally:
        server.close()


@contextmanager
def other(name: str, folder: Path) -> Iterator[Running]:
    """The floor or a peer."""
    port = free_port()
    program = PEERS / name / "bin" / name
    command: list[Any] = {
        "floor": [
            sys.executable,
            "-m",
            "daphne",
            "-v",
            "0",
            "-b",
            "127.0.0.1",
            "-p",
            port,
            "floor:application",
        ],
        "awaithumans": [program, "dev", "--host", "127.0.0.1", "--port", port],
        "chainlit": [
            program,
            "run",
            APPS / "chainlit_app.py",
            "--headless",
            "--host",
            "127.0.0.1",
            "--port",
            port,
        ],
    }[name]
    folder.mkdir()
    # Whatever a peer would send home goes to a closed loopback port instead.
    nowhere = f"http://127.0.0.1:{free_port()}"
    proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), nowhere)
    own = {"HOME": folder, "PYTHONPATH": APPS, "AWAITHUMANS_ADMIN_API_TOKEN": PEER_TOKEN, "DO_NOT_TRACK": 1}
    environment = clean_environment(**own, **proxies, NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=environment, stdout=log, stderr=log
        )
    try:
        eventually(lambda: _is_listening(port) or process.poll() is not None, timeout=180)
        if process.poll() is not None:
            raise RuntimeError(f"{name} did not start:\n{(folder / 'log').read_text()}")
        yield Running(port, process.pid)
    finally:
        for child in psutil.Process(process.pid).children(recursive=True) if process.poll() is None else ():
            child.kill()
        process.kill()
        process.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def cpu_seconds(pid: int) -> float:
    root = psutil.Process(pid)
    return float(sum(sum(process.cpu_times()[:2]) for process in (root, *root.children(recursive=True))))
