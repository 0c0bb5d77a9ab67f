"""Rows that release 1.0.0 stored with no pinned record, a stuck quorum or a missed danger, once migrated.

`upgrades/1.0.0.jsonl.gz` is a backup that release made, and the JSON beside it has its keys and ids.
"""

import json
from pathlib import Path

import pytest

from tests.support.server import Server
from tests.support.world import api

NOTES = Path(__file__).with_name("upgrades") / "1.0.0.json"
THEN = json.loads(NOTES.read_text())


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("upgraded"))
    restored = server.manage("restore", str(NOTES.with_suffix(".jsonl.gz")))
    assert restored.returncode == 0, restored.stderr
    yield server.start()
    server.close()


@pytest.fixture
def read(upgraded):
    with api(upgraded, THEN["user_keys"]["ada"]) as person:
        yield lambda name: person.get(f"/elicitations/{THEN['questions'][name]}").json()


def said(wording):
    return wording["placeholder_text"], [message["text"] for message in wording["thread"]]


def counted(question):
    return question["approvals"], [vote["user"] for vote in question["votes"] if vote["counts"]]


def test_a_decision_is_pinned_to_the_words_of_its_time(read):
    question = read("rewritten")
    assert said(question["shown"]) == ("This is a dry run", ["Only staging is touched", "A backup exists"])
    assert said(question) == ("This is for real", ["Production is touched too", "Done"])


def test_each_vote_is_pinned(read):
    votes = read("between_votes")["votes"]
    assert [said(vote["shown"]) for vote in votes] == [(None, ["One key"]), (None, ["Every key"])]


def test_an_edited_placeholder_is_on_its_pending_card(read):
    assert said(read("placeholder_only")) == ("Only the CDN's", [])


def test_a_closed_quorum_counts_those_who_closed_it(read):
    assert counted(read("three_of_two")) == (2, ["ada", "bob"])


def test_a_stuck_quorum_can_be_finished(upgraded, read):
    stuck = read("stuck")
    assert (stuck["status"], counted(stuck)) == ("PENDING", (1, ["ada"]))
    with api(upgraded, THEN["user_keys"]["cy"]) as returned:
        assert stuck["id"] in [one["id"] for one in returned.get("/inbox").json()["results"]]
        voted = returned.post(f"/elicitations/{stuck['id']}/respond", json={"action": "accept"})
    assert voted.json()["status"] == "ACCEPTED"


def test_a_grave_question_turns_red_only_if_it_is_still_pending(read):
    assert [read(name)["danger"] for name in ("grave", "grave_closed", "plain")] == [True, False, False]


@pytest.mark.parametrize("key", THEN["requests"])
def test_a_retry_finds_the_question_that_its_key_made(upgraded, key):
    route, body = THEN["requests"][key]
    with api(upgraded, THEN["agent_key"]) as agent:
        again = agent.post(route, json=body, headers={"Idempotency-Key": key})
    assert (again.status_code, again.json()["id"]) == (200, THEN["questions"][key])


def test_a_decision_in_telegram_is_not_pinned_to_a_thread_that_its_card_lacked(read):
    question = read("in_telegram")
    assert (said(question["shown"]), said(question)) == ((None, []), (None, ["This hits production"]))
