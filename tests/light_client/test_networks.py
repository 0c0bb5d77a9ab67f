"""The installed client over HTTPS to nginx, and through a proxy that wants a password."""

import os
import re
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.light_client import ways
from tests.light_client.machine import Machine
from tests.support.proxies import NOT_KNOWN_AS_LOOPBACK, Nginx, Tinyproxy, tls_in_front_of
from tests.support.server import Server, migrated
from tests.support.world import World

pytestmark = pytest.mark.runs_once


@pytest.fixture(scope="module")
def machine(light_wheel, tmp_path_factory):
    with closing(Machine(tmp_path_factory.mktemp("machine")).install(light_wheel, "mcp")) as made:
        yield made


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    nginx = Nginx()
    url = f"https://{NOT_KNOWN_AS_LOOPBACK}:{nginx.port}"
    with closing(Server(migrated(tmp_path_factory.mktemp("site")), ELICIT_PUBLIC_URL=url).start()) as server:
        nginx.configure([server], names=f"DNS:{NOT_KNOWN_AS_LOOPBACK}")
        with nginx, Tinyproxy() as proxy:
            world = World(server)
            trusted = nginx.folder / "fullchain.pem"
            settings = {"ELICIT_URL": url, "ELICIT_API_KEY": world.agent_key, "SSL_CERT_FILE": trusted}
            yield SimpleNamespace(world=world, settings=settings, proxy=proxy)


@pytest.mark.parametrize("is_proxied", [False, True], ids=["direct", "proxied"])
@pytest.mark.parametrize("way", ways.ALL)
def test_a_round_trip(machine, site, way, is_proxied):
    before = site.proxy.tunnels()
    proxy = {"HTTPS_PROXY": site.proxy.url()} if is_proxied else {}
    ways.ALL[way](machine, site.world, site.settings | proxy)
    assert (site.proxy.tunnels() > before) == is_proxied


@pytest.mark.parametrize("is_proxied", [False, True], ids=["direct", "proxied"])
@pytest.mark.parametrize("way", ways.COMMANDS)
def test_an_unknown_certificate_fails_at_once(machine, site, way, is_proxied):
    changes = {"SSL_CERT_FILE": "", "HTTPS_PROXY": site.proxy.url() if is_proxied else ""}
    ran = machine.run(*ways.COMMANDS[way], **site.settings | changes)
    assert ran.code == 1 and "certificate verify failed" in ran.err and "Trying again" not in ran.err
    assert site.world.pending() == []


@pytest.mark.parametrize("is_proxied", [False, True], ids=["direct", "proxied"])
def test_a_file_goes_and_comes_back_and_a_large_one_is_refused(machine, site, is_proxied, tmp_path):
    settings = site.settings | ({"HTTPS_PROXY": site.proxy.url()} if is_proxied else {})
    sent = tmp_path / "dump.bin"
    sent.write_bytes(os.urandom(3_000_000))
    stored = machine.run("elicit-client", "upload", sent, **settings)
    fetched = machine.run("elicit-client", "fetch", stored.out.strip(), "--to", tmp_path, **settings)
    assert fetched.code == 0 and (tmp_path / "dump-2.bin").read_bytes() == sent.read_bytes(), stored.err
    os.truncate(sent, 40_000_000)
    refused = machine.run("elicit-client", "say", "--attach", sent, **settings)
    assert refused.code == 1 and re.fullmatch(r"elicit: dump\.bin: .*(too large|file limit).*\n", refused.err)


@pytest.mark.parametrize("call", ["Client(retry_for=0).chats()", "run(AsyncClient(retry_for=0).chats())"])
def test_a_wrong_password_for_the_proxy_is_not_repeated(machine, site, call):
    script = f"from asyncio import run\nfrom elicit_client import AsyncClient, Client\n{call}"
    ran = machine.run("python", "-c", script, **site.settings, HTTPS_PROXY=site.proxy.url("mistyped"))
    assert "Tunnel connection failed: 40" in ran.err and "mistyped" not in ran.err


def test_the_awaited_client_also_speaks_tls_to_a_proxy(machine, site):
    with tls_in_front_of(site.proxy.port, site.settings["SSL_CERT_FILE"].parent) as port:
        proxy = f"https://agent:s3cret@{NOT_KNOWN_AS_LOOPBACK}:{port}"
        before = site.proxy.tunnels()
        ways.ALL["awaited"](machine, site.world, site.settings | {"HTTPS_PROXY": proxy})
        assert site.proxy.tunnels() > before
        call = "run(AsyncClient(retry_for=0).upload(b'x', name='x'))"
        script = f"from asyncio import run\nfrom elicit_client import AsyncClient\n{call}"
        ran = machine.run("python", "-c", script, **site.settings, HTTPS_PROXY=proxy)
        assert "cannot speak TLS to a proxy" in ran.err
