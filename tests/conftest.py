import gc
import shutil
import signal
from contextlib import closing
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import connection
from hatchling.builders.wheel import WheelBuilder
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.light_client.machine import Machine
from tests.settings import ON_POSTGRESQL, TEST_DATABASE
from tests.support import browser as chromium
from tests.support import services
from tests.support.server import ROOT, Server, migrated
from tests.support.team import Team, signed_in
from tests.support.world import World
from tests.support.writes import DoorWrites

pytest_plugins = ["tests.support.left_out"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # At the usual threshold, collecting garbage takes a tenth of this process's time.
    gc.set_threshold(20_000)
    # A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for marker in (
        "browser_only: about the browser's own behaviour, so run by make test-browsers alone",
        "every_database: in the PostgreSQL pass even if browser_only, as all of tests/admin is",
        "runs_once: picks its own database, or is about nothing that one affects. Not in the PostgreSQL pass",
    ):
        config.addinivalue_line("markers", marker)


def pytest_report_header():
    return f"database: {TEST_DATABASE}"


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    if ON_POSTGRESQL:
        connection.settings_dict["PORT"] = services.shared(services.PostgreSQL).port


@pytest.fixture(autouse=True)
def no_door_writes():
    """Every write belongs in the core, which has the rules and the events that go with it."""
    found = DoorWrites()
    with connection.execute_wrapper(found):
        yield found
    assert found == []


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    server = Server(migrated(tmp_path_factory.mktemp("server")))
    yield server.start()
    server.close()


@pytest.fixture
def server(shared_server):
    """One server for the whole run. A test fails if it makes the server log a traceback."""
    before = len(shared_server.log)
    yield shared_server
    assert "Traceback" not in shared_server.log[before:], shared_server.log[before:]


@pytest.fixture
def start_server(tmp_path):
    """Starts servers of the test's own, with extra environment. They share one installation."""
    started = []

    def start(*, from_nothing=False, **environment):
        folder = tmp_path / "data"
        started.append(Server(folder if from_nothing else migrated(folder), **environment))
        return started[-1].start()

    yield start
    for one in started:
        one.close()


@pytest.fixture
def world(server):
    made = World(server)
    yield made
    made.agent.close()
    made.person.close()


@pytest.fixture
def team(db):
    return Team()


@pytest.fixture
def root(db):
    """A superuser's client."""
    return signed_in(User.objects.create_superuser("root"))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        launched = chromium.launch(playwright)
        yield launched
        launched.close()


@pytest.fixture
def tabs(browser):
    opened = chromium.Tabs(browser)
    yield opened
    opened.close()
    assert opened.errors == []


@pytest.fixture
def page(tabs, world):
    """The world's chat, open and live."""
    return tabs.open(world)


@pytest.fixture(scope="session")
def light_wheel(tmp_path_factory):
    builder = WheelBuilder(str(ROOT / "clients/python"))
    [wheel] = builder.build(directory=str(tmp_path_factory.mktemp("light-wheel")), versions=["standard"])
    return Path(wheel)


@pytest.fixture(scope="session")
def light_client(light_wheel, tmp_path_factory):
    """A folder for PYTHONPATH, which holds `elicit_client`."""
    folder = tmp_path_factory.mktemp("light-client")
    shutil.unpack_archive(light_wheel, folder, "zip")
    return folder


@pytest.fixture(scope="session")
def machine(light_wheel, tmp_path_factory):
    """It has the light client, and nothing of the server."""
    with closing(Machine(tmp_path_factory.mktemp("machine")).install(light_wheel)) as made:
        yield made
