"""What users stored with a release opens, whole, in every later one.

Each release adds `releases/VERSION.jsonl.gz`, a backup, and `VERSION.json`: its keys and what its API gave.
"""

import json
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.support.server import Server
from tests.support.world import api

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.json"))
# This depends on who is connected.
NOT_STORED = ("agent_waiting",)


def as_released(new, old):
    """Without the fields that the record, and each of its votes and messages, has gained since."""
    kept = {key: new[key] for key in old}
    for key in old.keys() & {"votes", "thread"}:
        kept[key] = [as_released(*pair) for pair in zip(new[key], old[key], strict=True)]
    return kept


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
    server = Server(tmp_path)
    restored = server.manage("restore", str(release.with_suffix(".jsonl.gz")))
    assert restored.returncode == 0, restored.stderr
    try:
        with api(server.start(), then["user_key"]) as person:
            for route, rows in then["replies"].items():
                now = person.get(route).json()["results"]
                for old, new in zip(rows, now, strict=True):
                    old = {key: value for key, value in old.items() if key not in NOT_STORED}
                    assert as_released(new, old) == old
            questions = then["replies"]["/elicitations"]
            assert unfound(server, questions) == []
            answer = {"action": "accept", "content": {"answer": "still here"}}
            assert person.post(f"/elicitations/{then['pending']}/respond", json=answer).status_code == 200
    finally:
        server.close()


@pytest.mark.django_db
def test_the_migrations_match_the_models(capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes detected" in capsys.readouterr().out
