"""An assignee hands their right to answer to another member."""

import pytest

from elicit_app.core import queries, reassigning
from elicit_app.protocol.errors import AlreadyClosed, Conflict, Forbidden, Invalid
from tests.support.oncall import group_of, happened, let_pass, record_of
from tests.support.team import Team
from tests.support.world import CONFIRMATION


@pytest.fixture
def bob(team):
    return team.colleague("bob")


@pytest.fixture
def cy(team):
    return team.colleague("cy")


def hand(giver, question, to, **more):
    reassigning.hand_over(question, to, by=giver.answerer, **more)


def test_it_moves_on_the_record_and_can_come_back(team, bob):
    question = team.ask("Go?", CONFIRMATION, assignees=["ada"])
    for _ in range(2):
        hand(team, question, "bob", comment="I'm on a plane")
    record = record_of(question)
    assert [(one.giver, one.to, one.comment) for one in record.reassignments] == [
        ("ada", "bob", "I'm on a plane")
    ]
    assert (record.assignees, happened(question)) == (["bob"], ["created", "reassigned"])
    assert (list(queries.inbox(team.answerer)), list(queries.inbox(bob.answerer))) == ([], [question])
    with pytest.raises(Forbidden):
        team.respond(question)
    hand(bob, question, "ada")
    assert team.respond(question).status == "ACCEPTED"
    with pytest.raises(AlreadyClosed):
        hand(team, question, "bob")


def test_one_of_a_group_gives_up_only_their_own_part_until_a_step_calls_them(team, bob, cy):
    group_of("oncall", team, bob)
    question = team.ask(assignees=["@oncall"], escalate=[{"after": 60, "to": ["@oncall"]}])
    hand(team, question, "cy")
    assert [bool(queries.inbox(one.answerer)) for one in (team, bob, cy)] == [False, True, True]
    let_pass(60)
    assert (record_of(question).assignees, list(queries.inbox(team.answerer))) == (
        ["@oncall", "cy"],
        [question],
    )


def test_one_place_never_gives_two_votes(team, bob, cy):
    question = team.respond(team.ask("Go?", CONFIRMATION, assignees=["ada", "bob"], quorum=2))
    hand(team, question, "cy")
    assert record_of(cy.respond(question)).approvals == 1
    hand(cy, question, "ada")
    assert record_of(question).approvals == 0
    assert team.respond(question).status == "PENDING"
    assert bob.respond(question).status == "ACCEPTED"


@pytest.mark.parametrize(
    ("to", "said"),
    [
        ("bob", "too few would be left"),
        ("cy", "has voted already"),
        ("ada", "other than yourself"),
        ("outsider", "not a person in this chat"),
        ("@oncall", "not a person in this chat"),
    ],
)
def test_a_receiver_must_be_able_to_take_the_place(team, bob, cy, to, said):
    Team("outsider", "another")
    team.colleague("di")
    group_of("oncall", team, bob, cy)
    question = cy.respond(team.ask("Go?", CONFIRMATION, assignees=["@oncall"], quorum=3))
    with pytest.raises(Invalid, match=said):
        hand(team, question, to)
    assert [one.username for one in reassigning.receivers(question, team.answerer)] == ["di"]
    assert record_of(question).reassignments == []


def test_only_an_assignee_can_and_only_so_often(team, bob, monkeypatch):
    with pytest.raises(Conflict, match="no assignees"):
        hand(team, team.ask(), "bob")
    question = team.ask(assignees=["bob"])
    with pytest.raises(Forbidden):
        hand(team, question, "ada")
    monkeypatch.setattr(reassigning, "_MOST_TIMES", 1)
    hand(bob, question, "ada")
    with pytest.raises(Conflict, match="the limit"):
        hand(team, question, "bob")


@pytest.mark.parametrize("way", ["hand-over", "step"])
def test_a_vote_does_not_come_back_with_someone_who_is_asked_again(team, bob, cy, way):
    group_of("oncall", team, bob, cy)
    steps = [{"after": 60, "to": ["ada"]}]
    question = team.respond(team.ask("Go?", CONFIRMATION, assignees=["@oncall"], quorum=2, escalate=steps))
    group_of("oncall", bob, cy)
    if way == "step":
        let_pass(60)
    else:
        hand(bob, question, "ada")
    assert (record_of(question).approvals, list(queries.inbox(team.answerer))) == (0, [question])
    assert cy.respond(question).status == "PENDING"
    assert team.respond(question).status == "ACCEPTED"
