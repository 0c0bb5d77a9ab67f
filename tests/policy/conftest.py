from contextlib import closing

import pytest

from tests.client.conftest import elicit  # noqa: F401
from tests.integrations.slack.workspace import Workspace
from tests.integrations.telegram.bot_api import BotAPI
from tests.support.server import Server, migrated


@pytest.fixture(scope="session")
def telegram():
    with closing(BotAPI()) as started:
        yield started


@pytest.fixture(scope="session")
def slack():
    with closing(Workspace()) as started:
        yield started


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, telegram, slack):
    """In this folder, `server` and `world` have both messengers, on loopback."""
    server = Server(migrated(tmp_path_factory.mktemp("policy")), **telegram.environment, **slack.environment)
    yield server.start()
    server.close()


@pytest.fixture
def route(request, world):
    """After `world`, so that a route can still use its clients when the test ends."""
    return request.param(request)
