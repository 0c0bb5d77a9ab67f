from contextlib import closing

import pytest
from django.db import connections

from elicit_app.runtime import pool
from tests.integrations.email.mailbox import Mailbox
from tests.integrations.outbox import link
from tests.integrations.slack.workspace import Workspace
from tests.integrations.telegram.bot_api import TOKEN, BotAPI
from tests.integrations.webhook.receiver import Receiver
from tests.support.loops import run_async
from tests.support.server import Server, migrated


@pytest.fixture(scope="session")
def receiver():
    with closing(Receiver()) as started:
        yield started


@pytest.fixture(scope="session")
def mailbox():
    with closing(Mailbox()) as started:
        yield started


@pytest.fixture(scope="session")
def telegram():
    with closing(BotAPI()) as started:
        yield started


@pytest.fixture(scope="session")
def slack():
    with closing(Workspace()) as started:
        yield started


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, receiver, mailbox, telegram, slack):
    """In this folder, `server` and `world` have every channel set up, each on loopback."""
    server = Server(
        migrated(tmp_path_factory.mktemp("delivering")),
        ELICIT_WEBHOOK_ALLOW=f"127.0.0.1:{receiver.port}",
        ELICIT_WEBHOOK_TIMEOUT=120,
        ELICIT_EMAIL_HOST="127.0.0.1",
        ELICIT_EMAIL_PORT=mailbox.port,
        ELICIT_EMAIL_FROM="Elicit <elicit@example.com>",
        **telegram.environment,
        **slack.environment,
    )
    yield server.start()
    server.close()


@pytest.fixture
def run(db, monkeypatch):
    """Runs a channel's coroutine in this process, inside the test's own transaction."""

    async def at_once(function, *args, **kwargs):
        return function(*args, **kwargs)

    async def on_our_connection(coroutine):
        connections["default"] = ours
        return await coroutine

    monkeypatch.setattr(pool, "run", at_once)
    ours = connections["default"]
    ours.inc_thread_sharing()
    yield lambda coroutine: run_async(on_our_connection(coroutine))
    ours.dec_thread_sharing()


@pytest.fixture
def phone(world, telegram):
    """The linked account of the world's person. A test fails if it makes the bot break a rule."""
    telegram.violations.clear()
    yield link(world, telegram)
    assert telegram.violations == []
    assert TOKEN.partition(":")[2] not in world.server.log
