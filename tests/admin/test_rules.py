"""Staff see and revoke rules, and the list and the exports say what really decided a call."""

import csv
import io

import pytest
from django.contrib.auth.models import Permission, User
from django.utils import timezone

from elicit_app.calls.scopes import Scope
from elicit_app.core import rules
from elicit_app.models import Elicitation
from tests.admin.pages import address
from tests.support.calls import shell
from tests.support.team import signed_in

RULES, QUESTIONS = "/admin/elicit/rule/", "/admin/elicit/elicitation/"


def allow(team):
    scope = Scope(tool="Bash", command="git status")
    return rules.make(scope, by=team.answerer, agent=team.agent.name, expires_in=600)


def test_staff_revoke_a_rule_in_two_steps_if_they_may(team, root):
    rule = allow(team)
    reader = User.objects.create_user("reader", is_staff=True)
    reader.user_permissions.add(Permission.objects.get(codename="view_rule"))
    chosen = {"action": "revoke", "_selected_action": rule.id}
    assert "git status" in signed_in(reader).get(f"{RULES}?state=live").text
    signed_in(reader).post(RULES, {**chosen, "confirmed": "yes"})
    assert "Revoke 1 rule?" in root.post(RULES, chosen).text
    assert rules.live().exists()
    root.post(RULES, {**chosen, "confirmed": "yes"})
    assert team.ask("", call=shell("git status")).is_pending
    assert "revoked by root" in root.get(f"{RULES}{rule.id}/change/").text
    assert "git status" not in root.get(f"{RULES}?state=live").text
    assert root.get(f"{RULES}add/").status_code == 403


def test_the_list_and_the_csv_tell_a_rule_an_edit_and_a_call_that_ran_anyway(team, root):
    rule = allow(team)
    team.ask("", call=shell("git status"))
    team.respond(team.ask("", call=shell("make all")), arguments={"command": "make docs"})
    overtaken = team.respond(team.ask("", call=shell("make clean")), "decline")
    Elicitation.objects.filter(pk=overtaken.id).update(answered_elsewhere_at=timezone.now())
    answers = [
        "It ran as asked, approved elsewhere",
        "Approved with an edit: Bash: make docs",
        "Allowed by a rule",
    ]
    listed = root.get(QUESTIONS).text
    assert all(words in listed for words in [*answers, "A rule of ada"])
    of_rule = root.get(QUESTIONS, {"rule": rule.id}).text
    assert "git status" in of_rule and "make clean" not in of_rule
    exported = b"".join(root.get(f"{QUESTIONS}export.csv").streaming_content).decode("utf-8-sig")
    lines = list(csv.DictReader(io.StringIO(exported)))
    assert [line["answer"] for line in lines] == answers
    assert [line["arguments"] for line in lines] == [
        "",
        '{"command": "make docs"}',
        '{"command": "git status"}',
    ]
    assert lines[0]["answered_elsewhere_at"] and lines[2]["rule_id"] == rule.id


def test_the_timeline_says_that_a_rule_closed_it(team, root):
    allow(team)
    asked = team.ask("", call=shell("git status"))
    assert "<bdi>ada</bdi> by a rule" in root.get(f"{QUESTIONS}{asked.id}/change/").text


def test_a_search_finds_what_was_asked_and_what_was_approved(team, root):
    asked = team.respond(
        team.ask("Tidy up?", call=shell("make clobber")), arguments={"command": "make sweep"}
    )
    found = [asked.id in root.get(QUESTIONS, {"q": word}).text for word in ("clobber", "sweep", "install")]
    assert found == [True, True, False]


@pytest.mark.parametrize(("screen", "state"), [("rule", "live"), ("apikey", "active")])
def test_revoking_from_a_rows_page_comes_back_to_the_filtered_list(root, team, screen, state):
    rules.make(Scope(tool="read"), by=team.answerer, agent="deployer", expires_in=60)
    listing = f"/admin/elicit/{screen}/?state={state}"
    [row] = root.get(listing).context["cl"].result_list
    page = root.get(address(row), {"_changelist_filters": f"state={state}"})
    assert f'<form method="post" action="{listing}">' in page.text
    revoke = {"action": "revoke", "_selected_action": row.pk, "confirmed": "yes"}
    assert root.post(listing, revoke).url == listing
