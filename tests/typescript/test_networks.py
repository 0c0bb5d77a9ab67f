"""Over HTTPS, and through a proxy."""

import pytest

from tests.support.proxies import Nginx, Tinyproxy
from tests.typescript.projects import SNIPPETS, output_of, script, settings_of, waited_for

pytestmark = pytest.mark.runs_once


@pytest.fixture
def nginx(server):
    nginx = Nginx()
    nginx.configure([server])
    with nginx:
        yield nginx


@pytest.fixture
def untrusting(world, nginx):
    return settings_of(world) | {"ELICIT_URL": f"https://127.0.0.1:{nginx.port}"}


@pytest.fixture
def trusting(untrusting, nginx):
    return untrusting | {"NODE_EXTRA_CA_CERTS": nginx.folder / "fullchain.pem"}


def test_a_round_trip_over_https(bare, world, trusting):
    with bare.started(
        *script('console.log(await new Client().confirm("Go?"))'), settings=trusting
    ) as process:
        world.respond(*waited_for(world, process)).raise_for_status()
        assert output_of(process) == "true\n"


def test_even_a_wait_gives_up_on_a_certificate(bare, untrusting):
    code = 'await new Client().wait("id").catch(({ code, message }) => console.log(code, message))'
    printed = bare.node(*script(code), settings=untrusting)
    assert (
        printed.startswith("error Cannot reach https://127.0.0.1:") and "self-signed certificate" in printed
    )


def test_the_manuals_proxy_is_used(project, world, trusting):
    [code] = [code for code in SNIPPETS if "EnvHttpProxyAgent" in code]
    with Tinyproxy() as proxy:
        project.node("--input-type=module", "--eval", code, settings=trusting | {"HTTPS_PROXY": proxy.url()})
        assert proxy.tunnels() == 1
    assert world.messages()[-1]["text"] == "Hello from behind the proxy."
