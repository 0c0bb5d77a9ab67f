"""deploy/nginx.conf, changed only in its ports and paths, in front of two processes."""

import json
import re
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from types import SimpleNamespace

import httpx
import pytest
from websockets.sync.client import connect

from elicit_app.server.connections import Factory
from tests.integrations.push.service import PushService
from tests.support.files import send, upload
from tests.support.metrics import TOKEN, WITH_METRICS
from tests.support.proxies import Nginx
from tests.support.server import ROOT, Server
from tests.support.sockets import frames_until
from tests.support.world import PASSWORD, World

pytestmark = pytest.mark.runs_once


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    nginx, folder = Nginx(), tmp_path_factory.mktemp("proxied")
    url = f"https://127.0.0.1:{nginx.port}"
    reach = {"ELICIT_WEBHOOK_ALLOW": "127.0.0.1"}
    servers = [Server(folder, ELICIT_PUBLIC_URL=url, **reach, **WITH_METRICS).launch() for _ in range(2)]
    with ExitStack() as stack:
        for server in servers:
            stack.callback(server.close)
        nginx.configure([server.ready() for server in servers])
        stack.enter_context(nginx)
        trust = ssl.create_default_context(cafile=nginx.folder / "fullchain.pem")

        def client(key=None):
            headers = {"Authorization": f"Bearer {key}"} if key else {"Origin": url}
            return httpx.Client(base_url=url, headers=headers, verify=trust, trust_env=False, timeout=60)

        yield SimpleNamespace(url=url, nginx=nginx, servers=servers, trust=trust, client=client)


@pytest.fixture
def world(site):
    world = World(site.servers[0])
    world.agent, world.person = site.client(world.agent_key), site.client(world.user_key)
    world.agent.base_url = world.person.base_url = f"{site.url}/api/v1"
    return world


def submit(browser, path, **fields):
    browser.get(path).raise_for_status()
    return browser.post(path, data={**fields, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})


def test_the_deployment_checks_are_clean(site):
    checked = site.servers[0].manage("check", "--deploy", "--fail-level", "DEBUG")
    assert (checked.returncode, checked.stderr) == (0, "")
    assert "no issues (0 silenced)" in checked.stdout


def test_a_phone_installs_it_and_is_told_of_a_question(site, world):
    phone = site.client()
    submit(phone, "/accounts/login/", username=world.user, password=PASSWORD)
    for icon in phone.get("/manifest.webmanifest").json()["icons"]:
        assert phone.get(icon["src"]).headers["Content-Type"] == "image/png"
    assert "javascript" in phone.get("/service-worker.js").headers["Content-Type"]
    with ThreadPoolExecutor() as pool:
        [key] = set(pool.map(lambda _: phone.get("/settings/push/key").json()["key"], range(6)))
    with closing(PushService()) as service:
        device = service.subscribe(key)
        token = {"X-CSRFToken": phone.cookies["csrftoken"]}
        phone.post("/settings/push/subscribe", data=device.fields, headers=token).raise_for_status()
        question = world.ask(priority="urgent")
        assert site.url + device.wait().shown["path"] == question["link"]


def test_sign_in_watch_wait_and_answer(site, world):
    browser = site.client()
    signed_in = submit(browser, "/accounts/login/", username=world.user, password=PASSWORD)
    assert signed_in.status_code == 302
    assert all("Secure" in cookie for cookie in signed_in.headers.get_list("Set-Cookie"))
    assert "max-age=31536000" in signed_in.headers["Strict-Transport-Security"]
    browser.get("/static/elicit/js/main.js").raise_for_status()
    address = f"{site.url.replace('https', 'wss')}/ws/chats/{world.chat_id}"
    cookie = {"Cookie": f"elicit_session={browser.cookies['elicit_session']}"}
    stream = connect(address, ssl=site.trust, origin=site.url, additional_headers=cookie, proxy=None)
    with stream, ThreadPoolExecutor() as pool:
        question = world.ask()
        assert question["link"].startswith(f"{site.url}/")
        waiting = pool.submit(world.wait, question, 600)
        frames_until(stream, "agent.waiting")
        world.respond(question, content={"answer": "yes"}).raise_for_status()
        assert waiting.result()["content"] == {"answer": "yes"}
    world.say("A second message makes a second page.")
    assert world.agent.get(f"/chats/{world.chat_id}/messages?limit=1").json()["next"].startswith(site.url)


def test_nginx_drops_an_idle_connection_before_elicit_does():
    upstream = (ROOT / "deploy/nginx.conf").read_text().partition("}")[0]
    assert int(re.search(r"keepalive_timeout (\d+)s;", upstream)[1]) < Factory(None).timeOut


def test_plain_http_is_sent_to_https(site):
    for port in (site.nginx.plain_port, site.servers[0].port):
        moved = site.client().get(f"http://127.0.0.1:{port}/inbox")
        assert moved.status_code == 301
        assert re.fullmatch(r"https://127\.0\.0\.1(:\d+)?/inbox", moved.headers["Location"])


def test_metrics_do_not_pass_the_proxy(site):
    assert site.client(TOKEN).get("/metrics").status_code == 404
    assert site.client(TOKEN).get(f"{site.servers[0].url}/metrics").status_code == 200


def test_a_body_over_the_limit_gets_elicits_own_error(world):
    refused = world.agent.post("/elicitations", content=json.dumps({"message": "x" * 2**20}))
    assert (refused.status_code, refused.json()["error"]["code"]) == (413, "too_large")


def test_files_pass_up_to_elicits_own_limit(site, world):
    content = bytes(20 * 2**20)
    assert world.person.get(f"/files/{upload(world, content)['id']}").content == content
    assert "over the file limit" in send(world, bytes(26 * 2**20)).json()["error"]["message"]


def test_processes_stop_one_by_one_and_no_log_holds_a_sign_in_link(site, world):
    link = site.servers[0].manage("signin_link", world.user).stdout.strip()
    assert submit(site.client(), link).status_code == 302
    site.servers[1].stop()
    for _ in range(4):
        world.ask()
    site.servers[0].stop()
    for refused in (world.agent.get("/chats"), site.client().get(link, headers={"Referer": link})):
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        assert refused.json()["error"]["code"] == "unavailable"
    site.servers[0].start()
    assert len(world.pending()) == 4
    logs = "".join(path.read_text() for path in site.nginx.folder.glob("*log"))
    assert "/accounts/link/" in logs
    assert link.rpartition("/")[2] not in logs
