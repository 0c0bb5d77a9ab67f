"""HTTP and websocket bytes as a client meets them, with no proxy in between."""

import http.client
import json
import socket

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.sockets import frames_until, open_socket

pytestmark = pytest.mark.runs_once

MIB = 2**20


def exchange(server, request):
    """All that the server says, up to its closing the connection."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def head(method, path, *headers, version="1.1"):
    return "\r\n".join([f"{method} {path} HTTP/{version}", "Host: localhost", *headers, "", ""]).encode()


@pytest.mark.parametrize("path", ["/accounts/login/", "/api/v1/elicitations", "/mcp"])
@pytest.mark.parametrize(
    ("headers", "beginning"),
    [
        ([f"Content-Length: {5 * 2**30}", "Expect: 100-continue"], b""),
        (["Transfer-Encoding: chunked"], b"%x\r\n" % 2**30 + b"x" * (MIB + 1)),
    ],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_before_it_has_come(server, path, headers, beginning):
    reply = exchange(server, head("POST", path, *headers) + beginning)
    assert reply.startswith(b"HTTP/1.1 413 ")
    assert b"Connection: close" in reply and b"body limit of 1048576" in reply


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_client_that_sends_everything_before_it_reads_gets_the_refusal(server, is_chunked):
    body = b"a=b&" * (8 * MIB)
    client = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    client.request("POST", "/accounts/login/", iter([body]) if is_chunked else body)
    with client.getresponse() as response:
        assert (response.status, json.load(response)["error"]["code"]) == (413, "too_large")


def test_a_refused_body_is_never_read_as_the_next_request(server):
    reply = exchange(server, head("POST", "/mcp", f"Content-Length: {2 * MIB}") + head("GET", "/healthz"))
    assert reply.count(b"HTTP/1.1 ") == 1


def test_a_body_within_the_limit_is_invited(server):
    request = head("POST", "/mcp", "Content-Length: 2", "Expect: 100-continue", "Connection: close")
    assert exchange(server, request + b"{}").startswith(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 401 ")


def test_requests_sent_together_are_answered_in_order_and_head_has_no_body(server):
    requests = head("HEAD", "/healthz") + head("GET", "/healthz", "Connection: close")
    first, second, body = exchange(server, requests).split(b"\r\n\r\n")
    assert first.startswith(b"HTTP/1.1 200 ") and second.startswith(b"HTTP/1.1 200 ")
    assert json.loads(body) == {"status": "ok"}


def test_an_old_client_gets_no_chunks(server):
    _, body = exchange(server, head("GET", "/api/v1/%00", version="1.0")).split(b"\r\n\r\n")
    assert json.loads(body)["error"]["code"] == "invalid"


@pytest.mark.parametrize("request_", [head("GET", "/healthz", "Accept: a\x0bb"), head("GET", "/healthz?¡")])
def test_a_malformed_request_is_refused(server, request_):
    assert exchange(server, request_.replace(b"HTTP/1.1", b"HTTP/1.0")).split()[1] == b"400"


def test_frames_of_every_length_are_sent(world):
    url = f"ws://127.0.0.1:{world.server.port}/ws/chats/{world.chat_id}"
    headers = {"Authorization": f"Bearer {world.user_key}"}
    with connect(url, additional_headers=headers, proxy=None, max_size=None) as reader:
        reader.send('{"type":"ping"}')
        frames_until(reader, "pong")
        for size in (1, 2**16, MIB - 20):
            world.say("x" * size)
            assert len(frames_until(reader, "message.created")[-1]["message"]["text"]) == size


def test_a_large_frame_from_a_client_closes_its_socket(world):
    with open_socket(world, key=world.user_key) as sender, pytest.raises(ConnectionClosed):
        sender.send("x" * (MIB + 1))
        sender.recv(timeout=30)


def test_a_handshake_that_a_proxy_has_broken_is_refused_without_a_traceback(server):
    assert exchange(server, head("GET", "/ws/inbox", "Upgrade: websocket")).split()[1] == b"400"
    # By the next reply, the server has dealt with the end of that connection.
    assert exchange(server, head("GET", "/healthz", "Connection: close")).split()[1] == b"200"


def test_a_program_gets_a_pages_protective_headers_and_only_from_a_known_host(world):
    page = world.agent.get(f"{world.server.url}/healthz").headers
    for reply in (world.agent.get("/chats"), world.agent.get("/nothing"), world.agent.post("/elicitations")):
        for name in ("Content-Security-Policy", "Cache-Control", "X-Content-Type-Options", "Content-Type"):
            assert reply.headers.get_list(name) == [page[name]]
    assert world.agent.get("/chats", headers={"Host": "elsewhere.example"}).status_code == 400
