"""Sockets that break, and readers that stop reading."""

import socket
from copy import copy

from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.support.browser import card, expect_status
from tests.support.metrics import WITH_METRICS, metric
from tests.support.server import eventually
from tests.support.sockets import frames_until, open_socket
from tests.support.traffic import Follower
from tests.support.wire import Wire
from tests.support.world import CONFIRMATION, World

TIMELINE = """() => [...document.querySelectorAll("#timeline > li")].map(
    (item) => [item.id, item.querySelector(".card")?.dataset.status, item.innerText])"""


def over(wire, world):
    wired = copy(world)
    wired.server = wire
    return wired


def last_seq(world):
    return world.person.get(f"/chats/{world.chat_id}").json()["last_seq"]


def test_a_socket_dropped_mid_frame_again_and_again(world):
    with Wire(world.server) as wire:
        wire.budget = 5000
        follower = Follower(over(wire, world))
        for number in range(15):
            world.respond(world.ask(f"Question {number}?", schema=CONFIRMATION)).raise_for_status()
        follower.finish(last_seq(world))
    assert wire.connections > 5


def test_a_page_after_replay_equals_a_fresh_load(world, tabs):
    answered, withdrawn, revised, left_open = (world.ask(f"{n}?", schema=CONFIRMATION) for n in range(4))
    edited, deleted = world.say("A draft."), world.say("A mistake.")
    messages = f"/chats/{world.chat_id}/messages"
    with Wire(world.server) as wire:
        page = tabs.open(over(wire, world))
        wire.cut()
        expect(page.locator("#connection")).to_have_attribute("data-state", "connecting")
        world.respond(answered, comment="Fine.").raise_for_status()
        world.agent.post(f"/elicitations/{withdrawn['id']}/cancel").raise_for_status()
        world.ask("Revised?", replaces=revised["id"])
        world.say("A note on the card.", about=left_open["id"])
        world.agent.patch(f"{messages}/{edited['id']}", json={"text": "Final."}).raise_for_status()
        world.agent.delete(f"{messages}/{deleted['id']}").raise_for_status()
        world.respond(world.ask("Came and went?"), "decline").raise_for_status()
        newest = world.ask("Still there?")
        wire.mend()
        expect_status(card(page, newest), "PENDING")
        fresh = tabs.open(world)
        assert page.evaluate(TIMELINE) == fresh.evaluate(TIMELINE)
        statuses = [status for _, status, _ in page.evaluate(TIMELINE)]
        assert statuses == [
            "ACCEPTED",
            "CANCELLED",
            "CANCELLED",
            "PENDING",
            None,
            "PENDING",
            "DECLINED",
            "PENDING",
        ]
        page.close()


def test_a_reader_that_stalls_is_dropped_and_holds_up_nobody(start_server):
    server = start_server(TEST_CONSTANTS="elicit_app.server.connections._STALL_SECONDS=5", **WITH_METRICS)
    world = World(server)
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", server.port))
    options = {"additional_headers": {"Authorization": f"Bearer {world.user_key}"}, "close_timeout": 0}
    url = f"ws://127.0.0.1:{server.port}/ws/chats/{world.chat_id}"
    stalled = connect(url, sock=narrow, max_queue=1, compression=None, ping_interval=None, **options)
    with stalled, open_socket(world, key=world.user_key) as healthy:
        assert metric(server, "elicit_sockets") == 2
        for _ in range(24):
            said = world.say("x" * 500_000)
            assert frames_until(healthy, "message.created")[-1]["message"]["id"] == said["id"]
        eventually(lambda: metric(server, "elicit_sockets") == 1, timeout=30)
        question = world.ask()
        assert frames_until(healthy, "elicitation.created")[-1]["elicitation"]["id"] == question["id"]
    Follower(world).finish(last_seq(world))
    assert "Traceback" not in server.log
