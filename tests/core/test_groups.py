"""`@group` means that group's people in the chat, as they are when someone answers."""

import pytest
from django.contrib.auth.models import Group, User
from django.utils import timezone

from elicit_app.calls.scopes import Scope
from elicit_app.core import answering, inbox, payloads, people, queries, retention, rules, ruling
from elicit_app.core.caller import SERVER
from elicit_app.protocol import Action
from elicit_app.protocol.errors import Forbidden, Invalid
from tests.support.calls import shell
from tests.support.oncall import group_of, happened, record_of
from tests.support.team import Team
from tests.support.world import CONFIRMATION


@pytest.fixture
def bob(team):
    return team.colleague("bob")


@pytest.fixture
def oncall(bob):
    return group_of("oncall", bob)


def test_whoever_joins_later_can_answer_and_whoever_left_cannot(team, bob, oncall):
    question = team.ask("Go?", CONFIRMATION, assignees=["@oncall"])
    assert (list(queries.inbox(team.answerer)), list(queries.inbox(bob.answerer))) == ([], [question])
    with pytest.raises(Forbidden):
        team.respond(question)

    people.set_members(oncall, [team.person], by=SERVER)
    seen = inbox.snapshot(team.answerer)
    assert (seen["total"], seen["waiting"], inbox.snapshot(bob.answerer)["total"]) == (1, [question.id], 0)
    assert seen["arrivals"][0]["at"] > record_of(question).to_json()["created_at"]
    assert happened(question) == ["created", "answerers_changed"]
    with pytest.raises(Forbidden):
        bob.respond(question)
    [refusal] = answering.respond_to_all([question.id], Action.ACCEPT, by=bob.answerer)
    assert isinstance(refusal, Forbidden)
    assert team.respond(question).status == "ACCEPTED"


def test_a_group_reaches_only_its_people_in_the_chat(team, oncall):
    outsider = Team("cy", "another")
    people.join(outsider.person, [oncall], by=SERVER)
    question = team.ask("Go?", CONFIRMATION, assignees=["@oncall"])
    assert not queries.inbox(outsider.answerer)
    assert team.colleague("cy").respond(question).status == "ACCEPTED"


def test_leaving_at_the_last_moment_is_in_time(team, bob, oncall, monkeypatch):
    question = team.ask("Go?", CONFIRMATION, assignees=["@oncall"])
    monkeypatch.setattr(answering, "_check_content", lambda *_: people.leave(bob.person, [oncall], by=SERVER))
    with pytest.raises(Forbidden):
        bob.respond(question)


def test_a_person_has_one_vote_and_it_goes_when_they_do(team, bob, oncall):
    cy = team.colleague("cy")
    group_of("leads", team, bob, cy)
    question = team.ask("Go?", CONFIRMATION, assignees=["@oncall", "bob", "@leads"], quorum=2)
    bob.respond(bob.respond(question))
    assert (record_of(question).assignees, record_of(question).approvals) == (["@oncall", "bob", "@leads"], 1)

    question = team.respond(team.ask("Go?", CONFIRMATION, assignees=["@leads"], quorum=2))
    people.set_groups(team.person, [])
    assert cy.respond(question).status == "PENDING"
    assert [(vote.user, vote.counts) for vote in record_of(question).votes] == [("ada", False), ("cy", True)]
    assert bob.respond(question).status == "ACCEPTED"


def test_a_rule_decides_only_what_its_author_could_answer(team, bob, oncall):
    group_of("empty")
    rules.make(Scope(tool="Bash", command="ls"), by=team.answerer, agent=team.agent.name, expires_in=600)

    def ask(name, **more):
        return team.ask("", call=shell("ls"), assignees=[name], **more)

    waiting = ask("@oncall")
    assert waiting.is_pending and ask("@empty", escalate=[{"after": 60, "to": ["ada"]}]).is_pending
    assert ruling.settle([waiting.id], by=team.answerer) == []
    people.join(team.person, [oncall], by=SERVER)
    assert record_of(waiting).status == "PENDING"
    assert record_of(ask("@oncall")).responded_by == "ada"
    assert [one.status for one in ruling.settle([waiting.id], by=team.answerer)] == ["ACCEPTED"]


@pytest.mark.parametrize(
    ("fields", "problems"),
    [
        (
            {"assignees": ["@nope", "zed"]},
            ["There is no group '@nope'.", "'zed' is not a person in this chat."],
        ),
        ({"assignees": ["@empty"]}, ["Nobody of @empty is in this chat."]),
        ({"assignees": ["@oncall", "bob"], "quorum": 2}, ["Only 1 can answer, so this can never be met."]),
        ({"escalate": [{"after": 5, "to": ["@nope"]}]}, ["There is no group '@nope'."]),
    ],
)
def test_names_that_lead_nowhere_are_refused(team, oncall, fields, problems):
    group_of("empty")
    with pytest.raises(Invalid) as refused:
        team.ask("Go?", CONFIRMATION, **fields)
    assert [problem.message for problem in refused.value.problems] == problems


def test_a_user_name_that_begins_with_an_at_sign_still_means_that_person(team, bob, oncall):
    # No new person can take such a name.
    namesake = team.colleague("cy")
    User.objects.filter(username="cy").update(username="@oncall")
    question = team.ask("Go?", CONFIRMATION, assignees=["@oncall"])
    assert (list(queries.inbox(bob.answerer)), list(queries.inbox(namesake.answerer))) == ([], [question])


def test_only_a_pending_question_follows_its_group(team, bob, oncall):
    people.join(team.person, [oncall], by=SERVER)
    fields = {"assignees": ["@oncall"], "quorum": 2, "escalate": [{"after": 60, "to": ["@oncall"]}]}
    closed, pending = (team.ask("Go?", CONFIRMATION, **fields) for _ in range(2))
    before = payloads.elicitation(bob.respond(team.respond(closed))).to_json()

    people.rename_group(oncall, "sre", by=SERVER)
    assert (record_of(pending).assignees, record_of(pending).escalate[0].to) == (["@sre"], ["@sre"])
    people.leave(team.person, [oncall], by=SERVER)
    people.delete_group(oncall, by=SERVER)
    assert record_of(closed).to_json() == before

    # Another group of the same name is not the one that was asked.
    group_of("sre", team, bob)
    assert record_of(pending).stranded_at and not queries.inbox(bob.answerer)
    assert retention.erase(timezone.now()).questions == 1
    assert Group.objects.count() == 1
