"""A server process that is killed, or asked to stop."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.metrics import WITH_METRICS, metric
from tests.support.server import eventually
from tests.support.sockets import frames_until, open_socket
from tests.support.traffic import Traffic
from tests.support.transactions import uncommitted
from tests.support.world import CONFIRMATION, World


def test_kill_9_under_load(start_server):
    first, second = start_server(ELICIT_RATE_LIMIT=0), start_server(ELICIT_RATE_LIMIT=0)
    with Traffic(World(first), [first, second]) as traffic:
        traffic.carry_on()
        first.kill()
        traffic.carry_on()
        second.kill()
        first.start()
        traffic.carry_on()
    assert traffic.setbacks
    assert "Traceback" not in first.log + second.log


def test_sigterm_finishes_what_has_begun_and_releases_who_waits(start_server, tmp_path):
    server = start_server(**WITH_METRICS)
    world = World(server)
    waited_on, answered = world.ask(), world.ask(schema=CONFIRMATION)
    with ThreadPoolExecutor() as pool, open_socket(world, key=world.user_key) as stream:
        waiting = pool.submit(world.agent.get, f"/elicitations/{waited_on['id']}/wait?timeout=600")
        frames_until(stream, "agent.waiting")
        with uncommitted(server, f"events.next_seq({world.chat_id!r})", tmp_path):
            # The chat is locked, so this answer is under way and cannot finish yet.
            answering = pool.submit(world.respond, answered)
            eventually(lambda: metric(server, "elicit_requests_active") == 2, timeout=30)
            server.process.send_signal(signal.SIGTERM)
            assert waiting.result().json()["status"] == "PENDING"
            assert waiting.result().headers["Connection"] == "close"
            with pytest.raises(ConnectionClosed) as closed:
                frames_until(stream, "nothing")
            assert closed.value.rcvd.code == 4503
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.1", server.port))
            assert not answering.done()
        assert answering.result().json()["status"] == "ACCEPTED"
    assert server.process.wait(timeout=60) == 0
    assert "Traceback" not in server.log
    present = f"result = Elicitation.objects.get(pk={waited_on['id']!r}).agent_process"
    assert server.django(present) is None


def test_sockets_hear_that_the_waits_of_a_killed_process_have_lapsed(start_server):
    server = start_server()
    world = World(server)
    question = world.ask()
    with ThreadPoolExecutor() as pool, open_socket(world, key=world.user_key) as stream:
        pool.submit(world.wait, question, 600)
        frames_until(stream, "agent.waiting")
        server.kill()
    server.django("from django.db.models import F\nProcess.objects.update(until=F('renewed_at'))")
    server.start()
    with open_socket(world, f"/ws/chats/{world.chat_id}?after=0", key=world.user_key) as stream:
        assert not frames_until(stream, "agent.left")[-1]["elicitation"]["agent_waiting"]
