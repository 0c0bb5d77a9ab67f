import gzip
import json
import subprocess
import sys

import pytest

from tests.support import services
from tests.support.server import ROOT, Server, migrated
from tests.support.traffic import Traffic, through
from tests.support.world import CONFIRMATION, World, form

pytestmark = pytest.mark.runs_once

AWKWARD = {"zebra": 2**63 + 1, "apple": [1.0, 1e-7, None], "": "Zoë \u2028 😀 \r\n \\ '"}


def contents(path):
    """Each table's rows."""
    tables = {}
    for line in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        if isinstance(line, list):
            tables[next(reversed(tables))].append(line)
        elif "table" in line:
            tables[line["table"]] = []
    return tables


def run(server, *arguments):
    done = server.manage(*map(str, arguments))
    assert done.returncode == 0, done.stderr
    return done


def refusal(server, *arguments):
    done = server.manage(*map(str, arguments))
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A stopped installation on SQLite, and a backup of it that was made under load."""
    server = Server(migrated(tmp_path_factory.mktemp("source")), ELICIT_RATE_LIMIT=0).start()
    world = World(server)
    schema = form(zebra={"type": "integer"}, apple={"type": "string"})
    answered = world.ask(schema=schema, metadata=AWKWARD)
    world.respond(answered, content={"zebra": 2**53 + 1, "apple": AWKWARD[""]}).raise_for_status()
    world.colleague()
    # It is off, so that nothing is sent to it.
    server.django(
        "from elicit_app.integrations.push import crypto, models\n"
        f"contact = User.objects.get(username={world.user!r}).contacts.create(channel='push', is_on=False)\n"
        "models.Device.objects.create(contact=contact, auth_secret='secret'); result = crypto.public_key()"
    )
    world.half_approved = world.ask(schema=CONFIRMATION, quorum=2, expires_in=86400)
    world.respond(world.half_approved).raise_for_status()
    world.listing = world.person.get("/elicitations").text.replace(server.url, "")
    world.backup = server.data_dir / "backup.jsonl.gz"
    with Traffic(World(server), [server]) as traffic:
        traffic.carry_on(2)
        run(server, "backup", world.backup)
    server.close()
    return world


def test_a_move_to_postgresql_and_back_changes_nothing(source, tmp_path):
    secret = (source.server.data_dir / "secret_key").read_text()
    moved = Server(tmp_path / "moved", ELICIT_SECRET_KEY=secret, **services.scaled_out(tmp_path))
    back = Server(tmp_path / "back")
    assert run(moved, "restore", source.backup).stderr == ""
    manage = [sys.executable, ROOT / "manage.py"]
    piped = subprocess.run([*manage, "backup", "-"], env=moved.environment, capture_output=True, check=True)
    restored = subprocess.run(
        [*manage, "restore", "-"], env=back.environment, input=piped.stdout, capture_output=True
    )
    assert (restored.returncode, b"sign in again" in restored.stderr) == (0, True)
    run(back, "backup", tmp_path / "again.gz")
    assert contents(tmp_path / "again.gz") == contents(source.backup)
    assert contents(source.backup)["push_device"] and contents(source.backup)["push_serverkey"]
    try:
        tables = moved.django(
            "from django.db import connection; result = connection.introspection.table_names()"
        )
        assert set(tables) == {*contents(source.backup), "django_migrations"}
        world = through(moved.start(), source)
        assert world.person.get("/elicitations").text.replace(moved.url, "") == source.listing
        cookie = {"Cookie": f"elicit_session={source.session}"}
        assert world.person.get(f"{moved.url}/inbox", headers=cookie).status_code == 200
        # New rows of every kind need the sequences to have moved on.
        assert world.colleague().respond(source.half_approved).json()["status"] == "ACCEPTED"
    finally:
        moved.close()


def test_a_backup_is_private_and_overwrites_nothing(source):
    assert source.backup.stat().st_mode & 0o077 == 0
    assert "exists already" in refusal(source.server, "backup", source.backup)
    assert "Cannot write" in refusal(source.server, "backup", source.backup / "inside")


def test_a_restore_overwrites_nothing(source):
    assert "already in use" in refusal(source.server, "restore", source.backup)


def test_a_damaged_backup_restores_nothing(source, tmp_path):
    whole = source.backup.read_bytes()
    target, bad = Server(tmp_path / "data"), tmp_path / "bad"
    assert "no Elicit data" in refusal(target, "backup", bad)
    for damaged, reason in (
        (whole[:-100], "damaged"),
        (gzip.compress(b"\n".join(gzip.decompress(whole).splitlines()[:-1])), "incomplete"),
        (gzip.compress(gzip.decompress(whole).replace(b"0001_initial", b"9999_future")), "newer Elicit"),
    ):
        bad.write_bytes(damaged)
        assert reason in refusal(target, "restore", bad)
    run(target, "restore", source.backup)


def test_a_backup_of_an_older_version_is_migrated(tmp_path):
    old, new = Server(tmp_path / "old"), Server(tmp_path / "new")
    try:
        old.django(
            "from django.core.management import call_command\n"
            "call_command('migrate', 'auth', '0011', verbosity=0)\n"
            "User.objects.create(username='ada')"
        )
        run(old, "backup", tmp_path / "old.gz")
        run(new, "restore", tmp_path / "old.gz")
        assert new.django("result = User.objects.get().username, Chat.objects.count()") == ["ada", 0]
    finally:
        old.close()
        new.close()
