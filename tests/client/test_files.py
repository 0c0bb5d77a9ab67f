"""Sending and fetching files from Python, blocking and awaited."""

import asyncio
import base64
import hashlib
import itertools
import json
import os
import socket
import threading
import tracemalloc
from functools import partial

import pytest

from elicit_app.client import AsyncClient, Client, ElicitError, NotAccepted, Unreachable, forms, transfers
from elicit_app.errors import IdempotencyConflict, Invalid, NotFound, TooLarge
from elicit_app.protocol import Limits
from tests.client.commands import Awaited, standing_in
from tests.support.files import png, upload
from tests.support.loops import run_async
from tests.support.server import eventually
from tests.support.world import World, form

FILE_ID = "file_" + "a" * 24
MIB = 2**20


@pytest.fixture(params=[Client, Awaited])
def connect(request):
    return request.param


@pytest.fixture
def agent(world, connect):
    return connect(world.server.url, world.agent_key, world.chat_id)


@pytest.fixture
def shot(tmp_path):
    path = tmp_path / 'Écran "1"; 50%.png'
    path.write_bytes(png())
    return path


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "saved"


def served(content, name="log.txt", **headers):
    etag = f'W/"{hashlib.sha256(content).hexdigest()}"'
    return (
        200,
        {"ETag": etag, "Content-Disposition": f"attachment; filename*=utf-8''{name}", **headers},
        content,
    )


def data_url(content, name):
    return f"data:text/plain;name={name};base64,{base64.b64encode(content).decode()}"


def test_attachments_are_paths_files_or_ids(agent, shot):
    notes, empty = agent.upload(b"Notes\r\n", name="notes.txt"), agent.upload(b"", name="empty")
    question = agent.create("Right?", attachments=[shot, notes, empty.id])
    assert [file.name for file in question.attachments] == [shot.name, "notes.txt", "empty"]
    assert list(map(agent.read_file, question.attachments)) == [png(), b"Notes\r\n", b""]
    said = agent.say("", attachments=str(shot), about=question.id)
    assert agent.get(question).thread[0].attachments[0].id == said.attachments[0].id


def test_running_again_finds_the_same_question_unless_a_file_differs(client, shot):
    ask = {"attachments": [shot], "idempotency_key": "look"}
    assert client.create("Right?", **ask).id == client.create("Right?", **ask).id
    assert client.say("See", **ask).id == client.say("See", **ask).id
    shot.write_bytes(png(colour=(0, 0, 0)))
    with pytest.raises(IdempotencyConflict):
        client.create("Right?", **ask)


def test_what_cannot_be_read_is_named_before_anything_is_sent(world, tmp_path, shot):
    os.mkfifo(tmp_path / "pipe")
    requests = []
    with standing_in(requests.append) as url:
        for given, words in [
            (tmp_path / "gone.png", "gone.png: No such file"),
            (tmp_path, "is a folder"),
            (tmp_path / "pipe", "not a file on a disk"),
            (b"bytes", "need a name"),
            ("a\0b", "null byte"),
            (None, "not None"),
        ]:
            with pytest.raises(Invalid, match=words):
                Client(url, "key", "chat").create("Right?", attachments=[shot, given])
    assert requests == []


def test_a_file_over_the_limit_is_refused_by_name(agent, world, tmp_path):
    with open(tmp_path / "core.dump", "wb") as file:
        file.truncate(Limits.file_bytes + MIB)
    with pytest.raises(TooLarge, match=r"core\.dump: .* file limit"):
        agent.create("Right?", attachments=[file.name])
    assert world.pending() == []


@pytest.mark.parametrize("body", [b"<h1>Too large</h1>", TooLarge("Over the file limit.").body()])
def test_a_refusal_is_heard_though_the_server_hangs_up_on_the_rest(connect, body):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()

    def refuse(listener):
        with listener.accept()[0] as peer:
            peer.recv(4096)
            peer.sendall(b"HTTP/1.1 413 Too large\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=refuse, args=[listener], daemon=True).start()
        client = connect(f"http://127.0.0.1:{listener.getsockname()[1]}", "key", "chat", retry_for=0)
        with pytest.raises(TooLarge, match=r"big\.bin: "):
            client.upload(bytes(30 * MIB), name="big.bin")


def test_a_large_file_is_never_held_in_memory(agent, tmp_path):
    content = os.urandom(20 * MIB)
    (tmp_path / "big.bin").write_bytes(content)
    agent.upload(b"Everything is imported by now.", name="first.txt")
    tracemalloc.start()
    try:
        saved = agent.download(agent.upload(tmp_path / "big.bin").id, tmp_path / "back.bin")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3 * MIB and saved.read_bytes() == content


def test_the_files_of_an_answer_are_saved_whichever_kind_of_field_took_them(agent, world, folder):
    fields = {"logs": forms.file(multiple=True), "key": forms.text(format="data-url"), "note": forms.text()}
    question = agent.create("Send them.", forms.form(fields))
    with pytest.raises(NotAccepted):
        agent.download_all(question, folder)
    logs = [upload(world, content, "app.log", by=world.person)["id"] for content in (b"one", b"two")]
    content = {"logs": logs, "key": data_url(b"three", "id.pub"), "note": "Here."}
    world.respond(question.raw, content=content).raise_for_status()
    saved = agent.download_all(question.id, folder)
    assert [(path.name, path.read_bytes()) for path in saved] == [
        ("app.log", b"one"),
        ("app-2.log", b"two"),
        ("id.pub", b"three"),
    ]
    assert sorted(folder.iterdir()) == sorted(saved)
    assert agent.download_all(agent.say("", attachments=logs[:1]), folder) == [folder / "app-3.log"]


def test_text_that_only_looks_like_a_file_is_not_saved(client, world, folder):
    question = world.ask(schema=form(note={"type": "string"}))
    world.respond(question, content={"note": data_url(b"x", "x")})
    assert client.download_all(client.get(question["id"]), folder) == []


@pytest.mark.parametrize(
    ("name", "saved_as"),
    [
        ("..%2F..%2Fescaped", "_.._escaped"),
        ("%2Fetc%2Fescaped", "_etc_escaped"),
        ("C%3A%5Cx.txt", "C__x.txt"),
        ("..", "file"),
        (".bashrc", "bashrc"),
        ("-rf", "rf"),
        ("nul.txt", "_nul.txt"),
        ("a%0Ab%00%1B%E2%80%AE.txt", "ab.txt"),
        ("%C3%A9" * 300 + ".txt", "é" * 100 + ".txt"),
    ],
)
def test_a_name_from_elsewhere_stays_in_the_folder(name, saved_as, folder):
    with standing_in(lambda _: served(b"x", name)) as url:
        assert Client(url, "key").download(FILE_ID, f"{folder}/") == folder / saved_as
    assert os.listdir(folder) == [saved_as]


def test_nothing_is_replaced_unasked(client, tmp_path):
    file, mine = client.upload(b"theirs", name="link.txt"), tmp_path / "mine.txt"
    mine.write_text("mine")
    (tmp_path / "link.txt").symlink_to(tmp_path / "elsewhere")
    assert client.download(file, tmp_path).name == "link-2.txt" and not (tmp_path / "elsewhere").exists()
    with pytest.raises(Invalid, match="already exists"):
        client.download(file, mine)
    with pytest.raises(NotFound):
        client.download(FILE_ID, mine, overwrite=True)
    with pytest.raises(ElicitError, match="Cannot save"):
        client.download(file, mine / "under")
    assert mine.read_text() == "mine"
    assert client.download(file, mine, overwrite=True).read_text() == "theirs"


def test_a_download_is_whole_or_absent(connect, folder):
    whole = served(b"all of it")
    faults = [None, served(b"all of it, and more", **{"Content-Length": 99}), (200, whole[1], b"all of iT")]
    with standing_in(lambda _: faults.pop(0) if faults else whole) as url:
        assert connect(url, "key", retry_for=60).download(FILE_ID, f"{folder}/").read_bytes() == b"all of it"
        faults += [(200, whole[1], b"all of iT"), (200, {}, b"<h1>Sign in to this network</h1>")]
        with pytest.raises(Unreachable, match="SHA-256"):
            connect(url, "key", retry_for=0).download(FILE_ID, folder)
        with pytest.raises(ElicitError, match="not as Elicit does"):
            connect(url, "key").download(FILE_ID, folder)
    assert os.listdir(folder) == ["log.txt"]


def test_a_cancelled_download_leaves_nothing(folder):
    begun, over = threading.Event(), threading.Event()

    def stall(request):
        begun.set()
        over.wait(60)
        return served(b"late")

    async def cancel(url):
        task = asyncio.create_task(AsyncClient(url, "key").download(FILE_ID, f"{folder}/"))
        await asyncio.to_thread(begun.wait, 60)
        task.cancel()
        await asyncio.wait([task])
        over.set()

    with standing_in(stall) as url:
        run_async(cancel(url))
    assert os.listdir(folder) == []


def test_an_upload_whose_reply_is_lost_or_wrong_is_sent_again_and_stored_once(world, connect, shot):
    ids = []

    def relay(request):
        body = request.body.replace(b"IEND", b"IEMD") if len(ids) == 1 else request.body
        headers = {"Content-Type": request.headers["Content-Type"]}
        reply = world.agent.post(f"/chats/{world.chat_id}/files", content=body, headers=headers)
        ids.append(reply.json()["id"])
        return (reply.status_code, {}, reply.content) if len(ids) > 1 else None

    with standing_in(relay) as url:
        file = connect(url, "key", "chat", retry_for=60).upload(shot)
    assert len(ids) == 3 and file.id == ids[0] != ids[1]


@pytest.mark.runs_once
def test_transfers_outlast_a_killed_server(start_server, meanwhile, shot, folder):
    world, warnings = World(start_server()), []
    client = Client(
        world.server.url, world.agent_key, world.chat_id, retry_for=90, on_warning=warnings.append
    )
    earlier = client.upload(b"earlier", name="earlier.txt")
    world.server.kill()
    meanwhile(client.create, "Right?", attachments=[shot])
    meanwhile(client.download, earlier, f"{folder}/")
    eventually(lambda: len(warnings) == 2)
    world.server.start()
    [question] = eventually(world.pending, timeout=60)
    assert client.read_file(question["attachments"][0]["id"]) == png()
    eventually(lambda: os.listdir(folder) == ["earlier.txt"], timeout=60)


@pytest.mark.parametrize("mode", ["r+b", "wb", "ab"])
def test_a_file_that_is_rewritten_on_its_way_is_refused_and_one_that_grows_is_not(world, tmp_path, mode):
    log, content = tmp_path / "app.log", b"a" * MIB
    log.write_bytes(content)
    client = Client(world.server.url, world.agent_key, world.chat_id)
    request = client._request("POST", f"/chats/{world.chat_id}/files", {}, None)
    pieces = itertools.count()

    def write_after_the_first_piece():
        if next(pieces) == 1:
            with log.open(mode) as file:
                file.write(b"b" * MIB)

    send = partial(transfers.upload, request, transfers.Source.of(log), write_after_the_first_piece)
    if mode == "ab":
        assert client.read_file(send()["id"]) == content
    else:
        with pytest.raises(Invalid, match=r"app\.log changed while"):
            send()


def test_only_an_ordinary_file_is_replaced_and_it_stays_private(client, tmp_path):
    file, mine = client.upload(b"theirs", name="pipe"), tmp_path / "mine.txt"
    mine.touch(0o600)
    (tmp_path / "link").symlink_to(mine)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Invalid, match="not an ordinary file"):
        client.download(file, tmp_path / "link", overwrite=True)
    assert client.download(file, tmp_path, overwrite=True).name == "pipe-2"
    assert client.download(file, mine, overwrite=True).stat().st_mode & 0o777 == 0o600
