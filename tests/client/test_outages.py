"""Lost replies, restarts, and things that are not Elicit."""

import asyncio
import json
import socket
from contextlib import ExitStack

import pytest

from elicit_app.client import AsyncClient, Client, ElicitError, Unreachable, connection
from elicit_app.errors import RateLimited, TooLarge
from tests.client.commands import ELICIT, Awaited, Process, next_question, standing_in
from tests.support.loops import run_async
from tests.support.proxies import NOT_KNOWN_AS_LOOPBACK
from tests.support.server import eventually, free_port
from tests.support.world import World

NO_CHATS = (200, {}, b'{"results": [], "next": null}')


@pytest.fixture
def stand_in():
    with ExitStack() as stack:
        yield lambda reply: stack.enter_context(standing_in(reply))


@pytest.fixture(params=[Client, Awaited])
def connect(request):
    return request.param


def test_a_lost_reply_makes_no_second_question(world, stand_in, connect):
    faults = [None, (502, {}, b"<h1>Bad gateway</h1>"), (201, {"Content-Length": 900}, b'{"id": ')]

    def relay(request):
        headers = {name: request.headers[name] for name in ("Idempotency-Key", "Content-Type")}
        response = world.agent.post("/elicitations", content=request.body, headers=headers)
        return faults.pop(0) if faults else (response.status_code, {}, response.content)

    question = connect(stand_in(relay), world.agent_key, world.chat_id, retry_for=60).create("Once?")
    assert faults == [] and [one["id"] for one in world.pending()] == [question.id]


def test_a_wait_outlasts_a_killed_server(start_server):
    world = World(start_server())
    with Process(world, [*ELICIT, "ask", "Still there?"]) as asking:
        try:
            question = next_question(world)
            eventually(lambda: world.get(question)["agent_waiting"], timeout=60)
            world.server.kill()
            world.server.start()
            world.respond(question, content={"answer": "yes"}).raise_for_status()
            assert asking.finish()[:2] == (0, '{"answer": "yes"}\n')
        finally:
            asking.kill()


def test_an_absent_server_is_an_error_and_never_an_answer(client, connect):
    question = client.create("Anyone?")
    absent = connect(f"http://127.0.0.1:{free_port()}", "key", "chat", retry_for=0.2)
    with pytest.raises(Unreachable, match="refused"):
        absent.ask("Anyone?")
    with pytest.raises(Unreachable):
        absent.wait(question.id, max_wait=0.1)
    assert absent.wait(question, max_wait=0.1).pending


def test_an_error_names_its_own_cause_while_another_is_handled():
    try:
        raise KeyError("unrelated")
    except KeyError:
        with pytest.raises(Unreachable, match="refused"):
            Client(f"http://127.0.0.1:{free_port()}", "key", retry_for=0).chats()


def test_a_rate_limit_longer_than_the_patience_is_raised_at_once(stand_in, connect):
    calls = []
    body = json.dumps({"error": {"code": "rate_limited", "message": "Slow down.", "problems": []}}).encode()
    url = stand_in(lambda request: calls.append(request.path) or (429, {"Retry-After": "40"}, body))
    with pytest.raises(RateLimited) as raised:
        connect(url, "key", "chat").create("Again?")
    assert (raised.value.retry_after, len(calls)) == (40, 1)


def test_a_redirect_is_not_followed_with_the_key(stand_in, connect):
    calls = []
    elsewhere = stand_in(lambda request: calls.append(request.path))
    url = stand_in(lambda request: (302, {"Location": elsewhere}, b""))
    with pytest.raises(ElicitError, match=f"points to {elsewhere}"):
        connect(url, "key").chats()
    assert calls == []


def test_only_other_hosts_go_through_a_proxy(world, stand_in, monkeypatch, connect):
    calls = []
    proxy = stand_in(lambda request: calls.append(request.path) or NO_CHATS)
    monkeypatch.setenv("http_proxy", proxy)
    assert connect(world.server.url, world.agent_key).chats() and calls == []
    assert connect("http://elicit.invalid", "key").chats() == []
    assert calls == ["http://elicit.invalid/api/v1/chats?limit=500"]


@pytest.mark.parametrize(
    ("variables", "is_used"),
    [
        ({"HTTP_PROXY": "{proxy}"}, True),
        ({"all_proxy": "http://{proxy}"}, True),
        ({"https_proxy": "http://{proxy}"}, False),
        ({"all_proxy": "socks5://{proxy}"}, False),
        ({"http_proxy": "http://{proxy}", "no_proxy": f"example.com, {NOT_KNOWN_AS_LOOPBACK}"}, False),
    ],
)
def test_the_usual_variables_choose_the_proxy(stand_in, monkeypatch, connect, variables, is_used):
    calls = []
    server, proxy = (stand_in(lambda _, name=name: calls.append(name) or NO_CHATS) for name in "sp")
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(proxy=proxy.removeprefix("http://")))
    assert connect(server.replace("127.0.0.1", NOT_KNOWN_AS_LOOPBACK), "key").chats() == []
    assert calls == ["p" if is_used else "s"]


def test_a_proxy_that_cannot_work_is_named(monkeypatch, connect):
    monkeypatch.setenv("https_proxy", "socks5://ada:secret@127.0.0.1:9")
    with pytest.raises(ElicitError, match=r"^HTTPS_PROXY must be an http or https address\.$"):
        connect(f"https://{NOT_KNOWN_AS_LOOPBACK}:9", "key").chats()


def test_a_silent_server_times_out(monkeypatch, connect):
    monkeypatch.setattr(connection, "_REPLY_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(Unreachable, match="timed out"):
        connect(f"http://127.0.0.1:{silent.getsockname()[1]}", "key", retry_for=0).chats()


def test_large_bodies_go_both_ways_or_are_refused_by_name(world, connect):
    client = connect(world.server.url, world.agent_key, world.chat_id, retry_for=0)
    call = {"name": "Write", "arguments": {"content": "é\r\n" * 100_000}}
    assert client.create(call=call).call == call
    with pytest.raises(TooLarge):
        client.say("x" * 8 * 2**20)


def test_a_cancelled_wait_hangs_up_and_leaves_its_question(world):
    async def wait_and_cancel(question):
        waiting = asyncio.create_task(AsyncClient(world.server.url, world.agent_key).wait(question["id"]))
        await asyncio.to_thread(eventually, lambda: world.get(question)["agent_waiting"])
        waiting.cancel()
        await asyncio.to_thread(eventually, lambda: not world.get(question)["agent_waiting"], timeout=30)

    run_async(wait_and_cancel(question := world.ask()))
    assert world.get(question)["status"] == "PENDING"
