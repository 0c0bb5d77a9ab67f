"""An S3-compatible store, through boto3, against moto's server on loopback. Also backups, to and from it."""

import base64
import gzip
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from django.core.exceptions import ImproperlyConfigured

from project import storage
from tests.support.files import on_disk, peak_memory, send, upload
from tests.support.server import Server, migrated
from tests.support.services import free_port
from tests.support.timing import eventually

pytestmark = pytest.mark.runs_once

KEYS = {"ELICIT_S3_ACCESS_KEY_ID": "made-up", "ELICIT_S3_SECRET_ACCESS_KEY": "made-up-too"}


def empty_environment(home):
    return {"HOME": str(home), "NO_PROXY": "*", "AWS_EC2_METADATA_DISABLED": "true"}


class Store:
    def __init__(self, home):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
        self.process = subprocess.Popen(command, env=empty_environment(home), stderr=subprocess.DEVNULL)
        # moto asks only that a request looks signed.
        signed = {"Authorization": "AWS4-HMAC-SHA256 Credential=made-up/20270101/us-east-1/s3/aws4_request"}
        self.client = httpx.Client(base_url=self.url, headers=signed, trust_env=False, timeout=60)

    def make_bucket(self):
        with suppress(httpx.TransportError):
            return self.client.put("/elicit").is_success
        return False

    def listing(self):
        return self.client.get("/elicit").text

    def installation(self, folder, **settings):
        server = Server(folder)
        usual = {"ELICIT_DATA_DIR": str(folder), "ELICIT_S3_ENDPOINT_URL": self.url, **KEYS}
        server.environment = empty_environment(folder) | usual | {"ELICIT_S3_BUCKET": "elicit", **settings}
        return server


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("moto"))
    try:
        eventually(store.make_bucket, timeout=120)
        yield store
    finally:
        store.process.kill()
        store.process.wait()


@pytest.fixture(scope="module")
def shared_server(store, tmp_path_factory):
    folder = migrated(tmp_path_factory.mktemp("bucket"))
    server = store.installation(folder, ELICIT_S3_PREFIX="/live/", ELICIT_THREADS="2")
    yield server.start()
    server.close()


def test_files_stream_to_the_bucket_and_back(store, world):
    world.agent.get(f"/files/{upload(world, bytes(2**21))['id']}")
    before, content = peak_memory(world.server), bytes(25 * 2**20)
    record = upload(world, content)
    assert world.person.get(f"/files/{record['id']}").content == content
    assert peak_memory(world.server) - before < 12
    assert f"<Key>live/{record['id'][-2:]}/{record['id']}</Key>" in store.listing()
    assert on_disk(world.server.data_dir) == set()


def test_a_store_that_hangs_holds_up_no_question(store, world):
    attached = upload(world)["id"]
    with ThreadPoolExecutor(8) as pool:
        store.process.send_signal(signal.SIGSTOP)
        try:
            waiting = [pool.submit(send, world, bytes([number])) for number in range(4)]
            waiting += [pool.submit(world.person.get, f"/files/{attached}") for _ in range(4)]
            eventually(lambda: world.server.django("result = File.objects.filter(is_stored=False).count()"))
            world.respond(world.ask(attachments=[attached]), content={"answer": "yes"}).raise_for_status()
            assert not any(one.done() for one in waiting)
        finally:
            store.process.send_signal(signal.SIGCONT)
        assert all(one.result().is_success for one in waiting)


def test_backups_go_from_a_bucket_to_a_folder_and_back_with_their_hashes_checked(store, world, tmp_path):
    content = os.urandom(600_000)
    kept, lost = upload(world, content)["id"], upload(world, b"lost")["id"]
    world.ask(attachments=[kept, lost])
    store.client.delete(f"/elicit/live/{lost[-2:]}/{lost}").raise_for_status()
    made = world.server.manage("backup", tmp_path / "whole.gz")
    assert (made.returncode, lost in made.stderr, "It has everything else" in made.stderr) == (1, True, True)

    in_folder = Server(tmp_path / "folder")
    whole = gzip.decompress((tmp_path / "whole.gz").read_bytes())
    piece = base64.b64encode(content[:30])
    end = next(line for line in whole.splitlines() if line.startswith(b'{"file": "%s"' % kept.encode()))
    without = whole.replace(end, json.dumps({"file": "file_other", "sha256": None}).encode())
    for damaged, reason in ((whole.replace(piece, piece[::-1]), "match its hash"), (without, "incomplete")):
        (tmp_path / "bad.gz").write_bytes(gzip.compress(damaged, 1))
        refused = in_folder.manage("restore", tmp_path / "bad.gz")
        assert (refused.returncode, reason in refused.stderr, on_disk(in_folder.data_dir)) == (1, True, set())
    restored = in_folder.manage("restore", tmp_path / "whole.gz")
    assert (restored.returncode, lost in restored.stderr) == (0, True)
    assert next(in_folder.data_dir.glob(f"files/*/{kept}")).read_bytes() == content

    in_folder.manage("backup", tmp_path / "again.gz")
    in_bucket = store.installation(tmp_path / "bucket", ELICIT_S3_PREFIX="restored")
    try:
        assert in_bucket.manage("restore", tmp_path / "again.gz").returncode == 0
        read = f"b''.join(blobs.read({kept!r}, File.objects.get(pk={kept!r}).sha256)).hex()"
        assert in_bucket.django(f"from elicit_app.storage import blobs; result = {read}") == content.hex()
    finally:
        in_bucket.close()


def test_a_wrong_bucket_stops_the_start(store, tmp_path):
    server = store.installation(tmp_path, ELICIT_S3_BUCKET="misspelt")
    refused = server.manage("serve", "--port", str(server.port))
    [line] = refused.stderr.splitlines()
    assert (refused.returncode, "ELICIT_S3_BUCKET: cannot use misspelt" in line) == (1, True)


def test_while_the_store_is_down_files_are_refused_and_leave_nothing_to_read(store, world):
    record = upload(world)
    store.process.kill()
    for refused in (send(world, b"new"), world.agent.get(f"/files/{record['id']}")):
        assert (refused.status_code, "store of files" in refused.text) == (503, True)
    stored = f"result = File.objects.filter(chat={world.chat_id!r}, is_stored=True).count()"
    assert world.server.django(stored) == 1
    assert world.ask(attachments=[record["id"]])["attachments"] == [record]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (KEYS, "also set ELICIT_S3_BUCKET."),
        ({"ELICIT_S3_BUCKET": "b"}, "also set ELICIT_S3_ACCESS_KEY_ID and ELICIT_S3_SECRET_ACCESS_KEY."),
        ({"ELICIT_S3_BUCKET": "s3://b/files", **KEYS}, "only a bucket's name"),
        ({"ELICIT_S3_BUCKET": "b", "ELICIT_S3_ENDPOINT_URL": "localhost:9000", **KEYS}, "must be like"),
        ({"ELICIT_S3_BUCKET": "b", **KEYS}, "pip install 'elicit-app[s3]'"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, tmp_path, settings, words):
    monkeypatch.setattr(storage, "find_spec", lambda name: None)
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured) as refused:
        storage.for_files(tmp_path)
    assert words in str(refused.value)
