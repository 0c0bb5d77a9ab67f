"""The first run, as a new user meets it."""

import json
import re
import stat
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.support.first_run import follow_the_banner
from tests.support.server import eventually
from tests.support.world import World, api


def test_the_first_run_leads_to_a_first_answer(start_server, tabs, tmp_path):
    server = start_server(from_nothing=True)
    follow_the_banner(server.log, tabs, tmp_path)
    assert server.django("result = User.objects.get().has_usable_password()") is False
    for name in ("client.json", "secret_key"):
        assert stat.S_IMODE((server.data_dir / name).stat().st_mode) == 0o600

    busy = server.manage("serve", "--port", str(server.port))
    assert busy.returncode == 1
    assert re.fullmatch(rf"[^\n]*Port {server.port} is already in use[^\n]*\n", busy.stderr)

    second = start_server()
    assert "/accounts/link/" not in second.log
    assert second.django("result = [model.objects.count() for model in (User, Agent, Chat)]") == [1, 1, 1]


def test_a_deadline_holds_across_a_restart(start_server):
    server = start_server()
    world = World(server)
    passed, ahead = world.ask(expires_in=1), world.ask(expires_in=8)
    server.kill()
    eventually(lambda: datetime.now(UTC) > datetime.fromisoformat(passed["expires_at"]))
    server.start()
    assert [world.wait(one, timeout=60)["status"] for one in (passed, ahead)] == ["EXPIRED", "EXPIRED"]


def test_provision_makes_what_is_missing_and_joins_a_chat(server):
    arguments = ["provision", "--agent", "provisioned", "--json", "--user"]
    first = json.loads(
        server.manage(*arguments, "ada", "--staff", "--password-stdin", stdin="pass phrase\r\n").stdout
    )
    second = json.loads(server.manage(*arguments, "grace", "--chat", first["chat_id"]).stdout)
    assert list(first) == ["user", "user_key", "agent_key", "chat_id"]
    with api(server, second["user_key"]) as client:
        assert client.get(f"/chats/{first['chat_id']}").json()["people"] == ["ada", "grace"]
    assert server.django(
        "ada = User.objects.get(username='ada'); result = ada.is_staff and ada.check_password('pass phrase')"
    )

    refused = server.manage(*arguments, "edsger", "--chat", "chat_missing")
    assert (refused.returncode, "--chat" in refused.stderr) == (1, True)
    assert server.django("result = User.objects.filter(username='edsger').exists()") is False


@pytest.mark.runs_once
def test_the_api_docs_are_served_locally(server, tabs):
    page = tabs.blank()
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{server.url}/api/docs")
    expect(page.locator('[data-path="/api/v1/elicitations/{id}/wait"]')).to_be_visible()
    assert all(url.startswith((server.url, "data:")) for url in requested)


def test_a_password_is_stored_as_it_will_be_typed(server):
    arguments = ["provision", "--agent", "provisioned", "--password-stdin", "--user"]
    assert server.manage(*arguments, "marked", stdin="\ufeffGrüße 7\r\n").returncode == 0
    assert server.django("result = User.objects.get(username='marked').check_password('Grüße 7')")

    refused = server.manage(*arguments, "garbled", stdin="пароль".encode("utf-16-le").decode())
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert "--password-stdin" in refused.stderr
    assert not server.django("result = User.objects.filter(username='garbled').exists()")
