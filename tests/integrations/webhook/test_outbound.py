"""The guard at connect time, against this test's own loopback servers."""

import asyncio
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest

from elicit_app import addresses
from elicit_app.delivery import outbound
from elicit_app.delivery.outcomes import Failed
from tests.integrations.webhook.receiver import Receiver
from tests.support.certificates import self_signed

pytestmark = pytest.mark.runs_once


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """Every name leads to loopback, without asking any resolver."""
    asked = []

    def resolve(host, *rest):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", 0))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


def post(hook, origin):
    url = hook.url.replace("http://127.0.0.1", origin)
    # Playwright may have left a running loop on this thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, outbound.post(url, b"{}", {})).result()


def test_a_public_name_that_leads_to_loopback_is_refused(receiver):
    hook = receiver.hook()
    with pytest.raises(Failed, match="ELICIT_WEBHOOK_ALLOW") as caught:
        post(hook, "http://hooks.test")
    assert caught.value.final
    assert hook.calls == []


def test_a_name_is_looked_up_once_and_kept_as_the_host(receiver, settings, lookups):
    settings.ELICIT_WEBHOOK_ALLOW = [addresses.allowance("hooks.test")]
    hook = receiver.hook()
    assert post(hook, "http://hooks.test").status_code == 204
    assert lookups == ["hooks.test"]
    assert hook.calls[0].headers["host"] == f"hooks.test:{receiver.port}"


def test_time_and_size_are_capped(receiver, settings):
    settings.ELICIT_WEBHOOK_ALLOW = [addresses.allowance("127.0.0.1")]
    assert post(receiver.hook("endless"), "http://127.0.0.1").status_code == 200
    with pytest.raises(Failed, match="ProtocolError"):
        post(receiver.hook((200, {"X-Padding": "x" * 1_000_000})), "http://127.0.0.1")
    settings.ELICIT_WEBHOOK_TIMEOUT = 0.2
    with pytest.raises(Failed, match="No reply within"):
        post(receiver.hook("hang"), "http://127.0.0.1")


def test_the_certificate_is_checked_against_the_name(settings, monkeypatch, tmp_path):
    settings.ELICIT_WEBHOOK_ALLOW = [addresses.allowance("127.0.0.1")]
    pem = self_signed("hooks.test", tmp_path / "hooks.pem")
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(pem)
    secure = Receiver(serving)
    try:
        with pytest.raises(Failed, match="CERTIFICATE_VERIFY_FAILED"):
            post(secure.hook(), "https://hooks.test")
        monkeypatch.setattr(outbound, "tls", lambda: ssl.create_default_context(cafile=pem))
        assert post(secure.hook(), "https://hooks.test").status_code == 204
        with pytest.raises(Failed, match="mismatch"):
            post(secure.hook(), "https://other.test")
    finally:
        secure.close()
