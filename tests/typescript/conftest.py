from contextlib import closing

import pytest

from tests.support.server import Server, migrated
from tests.typescript.projects import Project, pack


@pytest.fixture(scope="session")
def bare(tmp_path_factory):
    """A project with the package and nothing else."""
    return Project.installing(pack(tmp_path_factory.mktemp("packed")), tmp_path_factory.mktemp("bare"))


@pytest.fixture(scope="session")
def own_server(tmp_path_factory):
    """Its webhooks can reach loopback, and a test may restart it."""
    with closing(
        Server(migrated(tmp_path_factory.mktemp("own")), ELICIT_WEBHOOK_ALLOW="127.0.0.1")
    ) as server:
        yield server.start()


@pytest.fixture
def project(bare, tmp_path_factory):
    return bare.with_libraries(tmp_path_factory.mktemp("project"), ai="ai")


@pytest.fixture
def project_on_ai7(bare, tmp_path_factory):
    return bare.with_libraries(tmp_path_factory.mktemp("project"), ai="ai7")
