"""The list and the exports say what was approved, and by whom."""

import json

import pytest

from elicit_app.admin import exports
from elicit_app.protocol import builders
from tests.admin.pages import QUESTIONS, listed
from tests.admin.test_exports import csv_rows
from tests.admin.test_rules import allow
from tests.support.calls import shell
from tests.support.html import parse, words
from tests.support.world import CONFIRMATION

COMMAND = "kubectl delete namespace payments"


def exported(root, **filters):
    return csv_rows(root.get(f"{QUESTIONS}export.csv", filters))


@pytest.fixture
def grace(team):
    return team.colleague("grace")


def test_a_command_and_both_of_its_voters(root, team, grace):
    question = team.ask("Run this command?", builders.command(COMMAND), quorum=2)
    grace.respond(team.respond(question, comment="Backed up"))

    line = words(root.get(QUESTIONS).text, "#result_list tbody")
    assert COMMAND in line and "ada : yes grace : yes" in line
    (row,) = exported(root, q="kubectl")
    assert (row["command"], row["summary"]) == (COMMAND, f"{COMMAND} — Run this command?")
    assert (row["approved_by"], row["voters"]) == ("ada, grace", "ada: yes, “Backed up”\ngrace: yes")
    assert list(row)[30:35] == ["answered_elsewhere_at", "summary", "command", "approved_by", "voters"]


def test_only_a_yes_that_counted_approved_it(root, team, grace):
    alan = team.colleague("alan")
    grace.respond(team.respond(team.ask(schema=CONFIRMATION, quorum=2)), "decline")
    question = alan.respond(team.ask(schema=CONFIRMATION, quorum=2))
    alan.leave()
    grace.respond(team.respond(question))

    assert [row["approved_by"] for row in exported(root)] == ["ada, grace", ""]
    assert "alan : yes (no longer counted)" in words(root.get(QUESTIONS).text, "#result_list tbody")


def test_the_command_is_the_one_that_was_let_through(root, team):
    long = "echo " + "x" * 900
    team.respond(team.ask("", call=shell("make clobber")), arguments={"command": long})
    team.respond(team.ask("", call=shell("make clean")), "decline")
    team.ask()

    found = [(row["command"], row["approved_by"]) for row in exported(root)]
    assert found == [("", ""), ("make clean", ""), (long, "ada")]


def test_a_person_is_found_by_their_answers_and_their_votes(root, team, grace, monkeypatch):
    def ask():
        return team.ask(schema=CONFIRMATION, quorum=2)

    voted_first = grace.respond(team.respond(ask()))
    answered = team.respond(team.ask(), "decline")
    voted_last = team.respond(grace.respond(ask()))
    grace.respond(team.ask(assignees=["ada", "grace"]), "decline")
    still_pending = team.respond(ask())
    expected = [still_pending.id, voted_last.id, answered.id, voted_first.id]

    assert listed(root, person="ada") == expected
    assert listed(root, person="ada", status="ACCEPTED") == [voted_last.id, voted_first.id]
    assert listed(root, person="ada", before=voted_last.id) == expected[2:]
    assert listed(root, person="ada", after=answered.id) == expected[:2]
    monkeypatch.setattr(exports, "BATCH", 1)
    assert [row["id"] for row in exported(root, person="ada")] == expected


def test_filters_for_danger_rule_and_session(root, team):
    rule = allow(team)
    ruled = team.ask("", call=shell("git status"), session={"id": "s1", "label": "Billing"})
    risky = team.ask("", call=shell("rm -rf /srv"), session={"id": "s2"})

    assert listed(root, danger="yes") == listed(root, rule="none") == listed(root, session="s2") == [risky.id]
    assert listed(root, danger="no") == listed(root, rule="any") == listed(root, rule=rule.id) == [ruled.id]
    assert listed(root, session="Billing") == listed(root, session="s1") == [ruled.id]
    assert listed(root, danger="yes", rule="any") == listed(root, session="s3") == []
    chosen = parse(root.get(QUESTIONS, {"rule": rule.id}).text).select_one("#id_rule [selected]")
    assert chosen["value"] == rule.id


@pytest.mark.parametrize("answer", ["x" * 45_000, "=" + "😀" * 20_000], ids=["letters", "emoji"])
def test_a_long_cell_is_cut_with_a_mark_and_whole_in_jsonl(root, team, answer):
    team.respond(team.ask(), content={"answer": answer})

    (row,) = exported(root)
    assert 32_765 < max(len(cell.encode("utf-16-le")) // 2 for cell in row.values()) <= 32_767
    assert row["content"].endswith("[cut here: the JSONL export has all of it]")
    assert json.loads(root.get(f"{QUESTIONS}export.jsonl").getvalue())["content"] == {"answer": answer}
    assert exports.cell("x" * 32_767) == "x" * 32_767


def test_cancelling_from_a_questions_page_keeps_the_lists_filters(root, team):
    question = team.ask("Feed the quokka & co?")
    listing = root.get(QUESTIONS, {"status": "PENDING", "q": '"quokka &"'})
    page = root.get(parse(listing.text).select_one("#result_list tbody a")["href"])
    action = parse(page.text).select_one(".toolbar form")["action"]
    sent = {"action": "cancel", "_selected_action": question.id}

    assert "Cancel 1 question?" in root.post(action, sent).text
    done = root.post(action, {**sent, "confirmed": "yes"}, follow=True)
    assert words(done.text, "#status") == "Cancelled"
    back = root.get(parse(done.text).find("a", string="Back to the list")["href"])
    assert back.wsgi_request.GET == listing.wsgi_request.GET
