import io
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from elicit_app import cli
from elicit_app.client import Client
from tests.client.commands import ELICIT, Process, Ran


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("ELICIT_", "ATTUNE_", "HT_"))]:
        monkeypatch.delenv(name)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ELICIT_DATA_DIR", str(tmp_path))


@pytest.fixture
def client(world):
    return Client(world.server.url, world.agent_key, world.chat_id)


@pytest.fixture
def person(world):
    return Client(world.server.url, world.user_key, world.chat_id)


@pytest.fixture
def meanwhile():
    """Runs a call on another thread. The test fails if it did."""
    with ThreadPoolExecutor() as pool:
        futures = []
        yield lambda *call, **keywords: futures.append(pool.submit(*call, **keywords))
        for future in futures:
            future.result()


@pytest.fixture
def elicit(world, monkeypatch, capsys):
    """The command, run in this process with the agent's settings."""

    def run(*arguments, stdin=b"", **environment):
        with monkeypatch.context() as patch:
            for name, value in world.environment(**environment).items():
                patch.setenv(name, value)
            patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
            code = cli.main(list(map(str, arguments)))
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def start(world):
    """Starts any program with the agent's settings, and ends it after the test."""
    started = []

    def run(*command, **environment):
        started.append(Process(world, command, **environment))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def spawn(start):
    return lambda *arguments, **environment: start(*ELICIT, *arguments, **environment)
