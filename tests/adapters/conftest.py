import inspect
from asyncio import run
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from tests.adapters.rigs import NO_TRACING


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    for name, value in NO_TRACING.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def start(world, monkeypatch):
    """Runs an agent on another thread, with the world's settings, and gives its future."""
    for name, value in world.environment().items():
        monkeypatch.setenv(name, value)
    started = []

    def call(function, *arguments, **keywords):
        result = function(*arguments, **keywords)
        return run(result) if inspect.iscoroutine(result) else result

    def submit(function, /, *arguments, **keywords):
        started.append(pool.submit(call, function, *arguments, **keywords))
        return started[-1]

    with ThreadPoolExecutor() as pool:
        yield submit
        # After a failure, let the agents end.
        while wait(started, timeout=0.1).not_done:
            for card in world.pending():
                world.respond(card, "cancel")
