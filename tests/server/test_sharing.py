"""How the pool's threads are shared, through the real gateway in front of views that block until let go."""

import asyncio
import json
import threading

import pytest
from django.http import HttpResponse

from elicit_app.http.gateway import Gateway, unless_hung_up
from tests.support.loops import run_async

pytestmark = pytest.mark.runs_once


def chat(number):
    return f"chat_{number:024x}"


class Site:
    def __init__(self):
        self.gateway = Gateway.__new__(Gateway)
        self.gateway._django = self._view
        self.let_go = threading.Event()
        self.started = []
        self.requests = []

    def _view(self, environ, start_response):
        self.started.append(environ["PATH_INFO"])
        if environ["QUERY_STRING"] == "slow":
            assert self.let_go.wait(60)
        start_response("200 OK", [])
        response = HttpResponse()
        # It would look for a database connection to tidy.
        response.close = lambda: None
        return response

    def request(self, path, key, *, slow=False, body=b"", method="POST"):
        """Its task, which has a `hang_up`."""
        inbox = asyncio.Queue()
        inbox.put_nowait({"type": "http.request", "body": body})
        scope = {
            "method": method,
            "http_version": "1.1",
            "path": path,
            "raw_path": path.encode(),
            "query_string": b"slow" * slow,
            "headers": [(b"authorization", f"Bearer {key}".encode())],
        }
        task = asyncio.create_task(self.gateway(scope, inbox.get, asyncio.Queue().put))
        task.hang_up = lambda: inbox.put_nowait({"type": "http.disconnect"})
        self.requests.append(task)
        return task

    async def finish(self):
        self.let_go.set()
        await asyncio.wait(self.requests)


def on_a_site(scenario):
    async def play():
        site = Site()
        try:
            await asyncio.wait_for(scenario(site), 30)
        finally:
            await site.finish()

    run_async(play())


FLOODS = {
    "one chat, by many callers": lambda n: {"path": f"/chats/{chat(1)}", "key": n},
    "one chat, named in bodies": lambda n: {
        "path": "/",
        "key": n,
        "body": json.dumps({"chat_id": chat(1)}).encode(),
    },
    "one caller, in many chats": lambda n: {"path": f"/chats/{chat(n)}", "key": "flooder"},
    "another chat of the same caller": lambda n: {"path": f"/chats/{chat(1)}", "key": "bystander"},
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_flood_leaves_threads_for_others_and_is_served_in_the_end(flood):
    async def scenario(site):
        for number in range(20):
            site.request(**FLOODS[flood](number), slow=True)
        await site.request(f"/chats/{chat(19)}", "bystander")
        await site.finish()
        assert len(site.started) == 21

    on_a_site(scenario)


def test_the_health_check_is_answered_while_every_caller_queues():
    async def scenario(site):
        for number in range(20):
            site.request(f"/chats/{chat(number)}", number, slow=True)
        await site.request("/healthz", "probe")

    on_a_site(scenario)


def test_abandoned_reads_are_dropped_unless_they_have_started():
    async def scenario(site):
        requests = [site.request(f"/chats/{chat(1)}", "person", slow=True, method="GET") for _ in range(10)]
        for request in requests:
            request.hang_up()
        await asyncio.wait(requests[2:])
        await site.finish()
        assert [request.cancelled() for request in requests] == [False] * 2 + [True] * 8
        await site.request(f"/chats/{chat(1)}", "person")
        assert len(site.started) == 3

    on_a_site(scenario)


def test_an_abandoned_write_still_gets_its_turn():
    async def scenario(site):
        writes = [site.request(f"/chats/{chat(1)}", "person", slow=True) for _ in range(4)]
        read = site.request(f"/chats/{chat(1)}", "person", method="GET")
        for request in (*writes, read):
            request.hang_up()
        await asyncio.wait([read])
        await site.finish()
        assert len(site.started) == len(writes)

    on_a_site(scenario)


def test_a_hang_up_just_as_a_wait_ends_cancels_nothing_after_it():
    async def scenario(site):
        loop = asyncio.get_running_loop()
        hang_up, place = loop.create_future(), loop.create_future()
        loop.call_soon(lambda: (place.set_result(None), hang_up.set_result(None)))
        await unless_hung_up(lambda: hang_up, place)
        await site.request("/", "person")

    on_a_site(scenario)
