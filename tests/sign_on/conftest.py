import pytest

from tests.sign_on.parties import Provider, Visitor
from tests.support.server import Server, migrated
from tests.support.world import World


@pytest.fixture(scope="session")
def running_provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def provider(running_provider):
    yield running_provider
    running_provider.arrange()


def serving(provider, folder, **settings):
    server = Server(migrated(folder), ELICIT_LOG_LEVEL="info", **provider.settings(**settings))
    provider.register(server.url)
    yield server.start()
    server.close()


def with_a_clean_log(server, provider):
    before = len(server.log)
    yield server
    log = server.log[before:]
    assert "Traceback" not in log, log
    assert [secret for secret in provider.report()["secrets"] if secret in log] == []


@pytest.fixture(scope="session")
def open_server(running_provider, tmp_path_factory):
    yield from serving(
        running_provider,
        tmp_path_factory.mktemp("sign-on"),
        ELICIT_OIDC_JOIN="domain:Acme.test, group:Night shift",
        ELICIT_OIDC_GROUPS='oncall, sre=Platform, "CN=ops,DC=acme=Platform", auditors',
        ELICIT_OIDC_SCOPES="groups",
        ELICIT_OIDC_SESSION_HOURS=8,
    )


@pytest.fixture(scope="session")
def closed_server(running_provider, tmp_path_factory):
    yield from serving(running_provider, tmp_path_factory.mktemp("no-passwords"), ELICIT_PASSWORDS="off")


@pytest.fixture
def server(open_server, provider):
    """Newcomers may join by domain or group, and passwords are on."""
    yield from with_a_clean_log(open_server, provider)


@pytest.fixture
def closed(closed_server, provider):
    """Nobody may join, as by default, and passwords are off."""
    yield from with_a_clean_log(closed_server, provider)


@pytest.fixture
def visitor(server):
    with Visitor(server) as made:
        yield made


@pytest.fixture
def linked(server, provider):
    """A person with a chat and a password, whom the provider knows as `subject`."""
    world = World(server)
    world.subject = provider.person()
    server.django(
        "from elicit_app.core import identities\n"
        f"user = User.objects.get(username={world.user!r})\n"
        f"identities.link(user, {world.subject!r}, by=Caller.person(user))"
    )
    return world
