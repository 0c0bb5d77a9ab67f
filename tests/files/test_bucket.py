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
from unittest.mock import patch

import boto3
import httpx
import pytest
from botocore.config import Config
from django.core.exceptions import ImproperlyConfigured

from project import storage
from tests.support.files import on_disk, peak_memory, send, upload
from tests.support.server import Server, migrated
from tests.support.services import free_port
from tests.support.timing import eventually

pytestmark = pytest.mark.runs_once

KEYS = {"ELICIT_S3_ACCESS_KEY_ID": "made-up", "ELICIT_S3_SECRET_ACCESS_KEY": "made-up-too"}
# moto has a name of its own for HeadBucket, which S3 allows under ListBucket.
RIGHTS = ["s3:HeadBucket", "s3:ListBucket", "s3:GetObject", "s3:PutObject", "s3:DeleteObject"]


def empty_environment(home):
    return {"HOME": str(home), "NO_PROXY": "*", "AWS_EC2_METADATA_DISABLED": "true"}


class Store:
    def __init__(self, home):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
        self.process = subprocess.Popen(command, env=empty_environment(home), stderr=subprocess.DEVNULL)
        self.control = httpx.Client(base_url=f"{self.url}/moto-api", trust_env=False, timeout=60)

    def is_up(self):
        with suppress(httpx.TransportError):
            return self.control.post("/reset").is_success
        return False

    def client(self, service, key_id="made-up", secret="made-up"):
        session = boto3.Session(key_id, secret, region_name="us-east-1")
        return session.client(service, endpoint_url=self.url, config=Config(proxies={}))

    def set_up(self):
        """A bucket, and keys with only the documented rights. From then on, moto checks every signature."""
        self.client("s3").create_bucket(Bucket="elicit")
        iam = self.client("iam")
        iam.create_user(UserName="elicit")
        policy = {
            "Version": "2012-10-17",
            "Statement": [{"Effect": "Allow", "Action": RIGHTS, "Resource": "*"}],
        }
        iam.put_user_policy(UserName="elicit", PolicyName="files", PolicyDocument=json.dumps(policy))
        key = iam.create_access_key(UserName="elicit")["AccessKey"]
        self.keys = dict(zip(KEYS, (key["AccessKeyId"], key["SecretAccessKey"]), strict=True))
        self.s3 = self.client("s3", *self.keys.values())
        self.control.post("/reset-auth", content="0").raise_for_status()

    def listing(self):
        return [one["Key"] for one in self.s3.list_objects(Bucket="elicit")["Contents"]]

    def installation(self, folder, **settings):
        server = Server(folder)
        usual = {"ELICIT_DATA_DIR": str(folder), "ELICIT_S3_ENDPOINT_URL": self.url, **self.keys}
        server.environment = empty_environment(folder) | usual | {"ELICIT_S3_BUCKET": "elicit", **settings}
        return server


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = Store(home := tmp_path_factory.mktemp("moto"))
    try:
        eventually(store.is_up, timeout=120)
        with patch.dict(os.environ, empty_environment(home), clear=True):
            store.set_up()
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
    assert f"live/{record['id'][-2:]}/{record['id']}" in store.listing()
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
    store.s3.delete_object(Bucket="elicit", Key=f"live/{lost[-2:]}/{lost}")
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


@pytest.mark.parametrize("setting", ["ELICIT_S3_BUCKET", "ELICIT_S3_SECRET_ACCESS_KEY"])
def test_a_wrong_bucket_or_key_stops_the_start(store, tmp_path, setting):
    server = store.installation(tmp_path, **{setting: "misspelt"})
    refused = server.manage("serve", "--port", str(server.port))
    [line] = refused.stderr.splitlines()
    assert (refused.returncode, "ELICIT_S3_BUCKET: cannot use" in line) == (1, True)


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
        ({"ELICIT_S3_BUCKET": "b", **KEYS}, "pip install '.[s3]'"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, tmp_path, settings, words):
    monkeypatch.setattr(storage, "find_spec", lambda name: None)
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured) as refused:
        storage.for_files(tmp_path)
    assert words in str(refused.value)
