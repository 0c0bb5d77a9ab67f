"""What users stored with a release opens, whole, in every later one.

`keep_release` adds `releases/VERSION.jsonl.gz`, a backup, and `VERSION.json`: its keys and what its API gave.
"""

import hashlib
import json
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.support.server import Server
from tests.support.world import api

FOLDER = Path(__file__).with_name("releases")
RELEASES = sorted(FOLDER.glob("*.json"))
# This depends on who is connected.
NOT_STORED = ("agent_waiting",)


def as_released(new, old):
    """Without the fields that the record, and each of its votes and messages, has gained since."""
    kept = {key: new[key] for key in old}
    for key in old.keys() & {"votes", "thread"}:
        kept[key] = [as_released(*pair) for pair in zip(new[key], old[key], strict=True)]
    return kept


def hash_of(person, file_id):
    return hashlib.sha256(person.get(f"/files/{file_id}").raise_for_status().content).hexdigest()


def contacts(server):
    columns = "'user__username', 'channel', 'address', 'is_on', 'can_answer'"
    return server.django(f"result = sorted(Contact.objects.values_list({columns}))")


def unfound(server, questions):
    """Those that a search for the start of their message misses."""
    starts = {one["id"]: one["message"].split()[:3] for one in questions}
    return server.django(
        "from elicit_app.search import finding, indexing, terms\n"
        "while not indexing.catch_up(): pass\n"
        "def found(words): return Elicitation.objects.filter(finding.questions_with(words))\n"
        f"result = [pk for pk, words in {starts!r}.items()"
        " if not found([terms.fold(word) for word in words]).filter(pk=pk).exists()]"
    )


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_releases_data_opens_whole(release, tmp_path):
    then = json.loads(release.read_text())
    server = Server(tmp_path, **then.get("environment", {}))
    restored = server.manage("restore", str(release.with_suffix(".jsonl.gz")))
    assert restored.returncode == 0, restored.stderr
    try:
        with api(server.start(), then["user_key"]) as person:
            for route, rows in then["replies"].items():
                now = person.get(route).json()["results"]
                for old, new in zip(rows, now, strict=True):
                    old = {key: value for key, value in old.items() if key not in NOT_STORED}
                    assert as_released(new, old) == old
            for file_id, digest in then.get("files", {}).items():
                assert hash_of(person, file_id) == digest
            if "contacts" in then:
                assert contacts(server) == then["contacts"]
            questions = next(rows for route, rows in then["replies"].items() if "/elicitations" in route)
            assert unfound(server, questions) == []
            answer = {"action": "accept", "content": {"answer": "still here"}}
            assert person.post(f"/elicitations/{then['pending']}/respond", json=answer).status_code == 200
    finally:
        server.close()


@pytest.mark.django_db
def test_the_migrations_match_the_models(capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes detected" in capsys.readouterr().out
