"""Large files, slow and broken connections, and limits, against a real process."""

import hashlib
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.support.files import on_disk, peak_memory, send, upload
from tests.support.metrics import WITH_METRICS, metric
from tests.support.server import Server, migrated
from tests.support.timing import eventually
from tests.support.world import World

MIB = 2**20
LIMIT, QUOTA = 64 * MIB, 70 * MIB
START = b'--b\r\nContent-Disposition: form-data; name="file"; filename="big.bin"\r\n\r\n'
END = b"\r\n--b--\r\n"
MULTIPART = {"Content-Type": "multipart/form-data; boundary=b"}


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    limits = {"ELICIT_MAX_FILE_BYTES": LIMIT, "ELICIT_MAX_FILE_QUOTA_BYTES": QUOTA}
    hurried = {"TEST_CONSTANTS": "elicit_app.background._FILES_SECONDS=0.5", "ELICIT_THREADS": 4}
    server = Server(migrated(tmp_path_factory.mktemp("streaming")), **hurried, **limits, **WITH_METRICS)
    yield server.start()
    server.close()


def stream(world, mebibytes, extra=b""):
    """Chunked, so that the server cannot know the size beforehand."""
    body = iter([START, *[bytes(MIB)] * mebibytes, extra + END])
    return world.agent.post(f"/chats/{world.chat_id}/files", content=body, headers=MULTIPART)


def head_of(world, line, **headers):
    headers = {"Host": "127.0.0.1", "Authorization": f"Bearer {world.agent_key}", **MULTIPART, **headers}
    lines = [f"{line} HTTP/1.1", *(f"{name.replace('_', '-')}: {text}" for name, text in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


def request(world, line, **headers):
    """A connection that has sent only a request's head."""
    connection = socket.create_connection(("127.0.0.1", world.server.port), timeout=20)
    connection.sendall(head_of(world, line, **headers))
    return connection


def begin_upload(world, length=10 * MIB, **headers):
    return request(world, f"POST /api/v1/chats/{world.chat_id}/files", Content_Length=length, **headers)


def last_reply(connection):
    head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body) if b"chunked" not in head else body.decode()


def scratch_files(server):
    """They have no name, so they show only among what the process has open."""
    links = []
    for handle in range(psutil.Process(server.process.pid).num_fds() + 64):
        with suppress(OSError):
            links.append(str((server.data_dir / f"/proc/{server.process.pid}/fd/{handle}").readlink()))
    return sum(link.startswith(str(server.data_dir)) and link.endswith("(deleted)") for link in links)


@pytest.mark.runs_once
def test_a_large_file_goes_up_and_down_in_constant_memory(world):
    world.agent.get(f"/files/{upload(world, bytes(2 * MIB))['id']}")
    before = peak_memory(world.server)
    record = stream(world, 64).raise_for_status().json()
    with ExitStack() as stalled:
        for _ in range(5):
            reader = stalled.enter_context(request(world, f"GET /api/v1/files/{record['id']}"))
            assert reader.recv(12) == b"HTTP/1.1 200"
        digest = hashlib.sha256()
        with world.agent.stream("GET", f"/files/{record['id']}") as fetched:
            for piece in fetched.iter_bytes():
                digest.update(piece)
        assert (record["size"], record["sha256"]) == (LIMIT, digest.hexdigest())
        assert peak_memory(world.server) - before < 30


@pytest.mark.runs_once
def test_a_refusal_comes_before_the_body(world):
    outsider = f"Bearer {World(world.server).agent_key}"
    for status, words, options in (
        (401, "unauthenticated", {"Authorization": "Bearer nothing"}),
        (404, "not_found", {"Authorization": outsider}),
        (413, f"file limit of {LIMIT} bytes (64 MiB)", {"length": 2 * LIMIT}),
    ):
        with begin_upload(world, Expect="100-continue", **options) as connection:
            found, body = last_reply(connection)
            assert (found, words in str(body)) == (status, True)
    with begin_upload(world, len(START + END), Expect="100-continue") as connection:
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(START + END)
        assert last_reply(connection)[0] == 201


@pytest.mark.runs_once
def test_downloads_keep_their_connection_and_an_upload_is_its_last_request(world):
    address, body = f"/api/v1/files/{upload(world, b'<bytes>')['id']}", START + bytes(MIB) + END
    get, head = head_of(world, f"GET {address}"), head_of(world, f"HEAD {address}")
    post = head_of(world, f"POST /api/v1/chats/{world.chat_id}/files", Content_Length=len(body))
    with request(world, f"GET {address}") as connection:
        connection.sendall(head + get + post + body + get)
        replies = connection.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
    found = [(int(reply[:3]), reply.endswith(b"<bytes>")) for reply in replies]
    assert found == [(200, True), (200, False), (200, True), (201, False)]


@pytest.mark.runs_once
def test_one_byte_over_the_limit_is_refused_and_other_routes_keep_theirs(world):
    before = on_disk(world.server.data_dir)
    refused = stream(world, 64, b"x")
    assert (refused.status_code, "file limit" in refused.text) == (413, True)
    assert on_disk(world.server.data_dir) == before
    refused = world.agent.post(f"/chats/{world.chat_id}/messages", files={"file": bytes(2 * MIB)})
    assert (refused.status_code, "body limit" in refused.text) == (413, True)


@pytest.mark.runs_once
def test_slow_senders_hold_up_nobody_and_broken_uploads_leave_nothing(world):
    before = on_disk(world.server.data_dir)
    with ExitStack() as slow:
        for _ in range(10):
            slow.enter_context(begin_upload(world)).sendall(START + bytes(1000))
        eventually(lambda: scratch_files(world.server) == 4)
        answer = upload(world, by=world.person)
        world.respond(world.ask(), content={"answer": "yes"}).raise_for_status()
        assert scratch_files(world.server) == 4
    whole = upload(world)
    eventually(lambda: scratch_files(world.server) == 0)
    assert on_disk(world.server.data_dir) - before == {answer["id"], whole["id"]}
    assert world.server.django(f"result = File.objects.filter(chat={world.chat_id!r}).count()") == 2


def test_a_quota_holds_under_concurrent_uploads_and_is_each_senders_own(world):
    first = upload(world)
    world.server.django(f"File.objects.filter(pk={first['id']!r}).update(size={QUOTA - 25_000})")
    chats = [world, *(World(world.server, agent=world.agent_name) for _ in range(3))]
    with ThreadPoolExecutor(8) as pool:
        sent = list(pool.map(lambda number: send(chats[number % 4], bytes([number]) * 10_000), range(8)))
    assert sorted(response.status_code for response in sent) == [201] * 2 + [413] * 6
    error = next(response.json()["error"] for response in sent if response.is_error)
    assert (error["code"], f"file quota of {QUOTA} bytes" in error["message"]) == ("quota_exceeded", True)
    assert upload(world)["id"] == first["id"]
    upload(world, bytes(MIB), by=world.person)


def test_the_server_sweeps_away_what_nobody_attached(world):
    attached, unattached = (upload(world, content)["id"] for content in (b"attached", b"unattached"))
    world.say("Here", attachments=[attached])
    own = f"File.objects.filter(chat={world.chat_id!r})"
    world.server.django(f"{own}.update(uploaded_at='2020-01-01T00:00Z')")
    eventually(lambda: world.server.django(f"result = {own}.count()") == 1)
    assert on_disk(world.server.data_dir) & {attached, unattached} == {attached}


@pytest.mark.runs_once
def test_a_file_that_has_changed_on_disk_is_not_served_until_it_is_sent_again(world):
    record = upload(world, b"Pay 10")
    [path] = world.server.data_dir.glob(f"files/*/{record['id']}")
    assert [one.stat().st_mode & 0o077 for one in (path, *path.parents[:2])] == [0, 0, 0]
    for damaged in (b"Pay 99", b"Pay 99" * MIB, None):
        path.write_bytes(damaged) if damaged else path.unlink()
        refused = world.agent.get(f"/files/{record['id']}")
        assert (refused.status_code, "missing or damaged" in refused.text) == (404, True)
        assert upload(world, b"Pay 10") == record
        assert world.agent.get(f"/files/{record['id']}").content == b"Pay 10"
    assert metric(world.server, "elicit_requests_total", route="/api/v1/files/<id>", status="404") == 3


@pytest.mark.runs_once
def test_a_kill_keeps_what_was_acknowledged_and_nothing_else(world):
    before = on_disk(world.server.data_dir)
    with begin_upload(world) as unfinished:
        unfinished.sendall(START + bytes(MIB))
        record = upload(world, b"kept")
        world.server.kill()
    world.server.start()
    assert world.agent.get(f"/files/{record['id']}").content == b"kept"
    assert on_disk(world.server.data_dir) - before == {record["id"]}
