"""Votes are counted in one way, and only a vote completes a quorum."""

import pytest
from django.contrib.auth.models import User

from elicit_app.core import asking, payloads, queries
from elicit_app.models import Elicitation
from elicit_app.protocol.errors import AlreadyClosed
from tests.support.world import CONFIRMATION


def set_active(team, is_active):
    User.objects.filter(pk=team.person.pk).update(is_active=is_active)


ABSENCES = {
    "removed": (lambda team: team.leave(), lambda team: team.rejoin()),
    "deactivated": (lambda team: set_active(team, False), lambda team: set_active(team, True)),
}


@pytest.fixture(params=ABSENCES)
def absence(request):
    return ABSENCES[request.param]


@pytest.fixture
def others(team):
    return team.colleague("bob"), team.colleague("cy")


@pytest.fixture
def question(team, others):
    return team.respond(team.ask("Go?", CONFIRMATION, quorum=2))


def standing(question):
    row = Elicitation.objects.get(pk=question.id)
    counted = [vote.user for vote in payloads.elicitation(row).votes if vote.counts]
    return row.status, payloads.card(row).votes.tally, counted


def test_someone_passed_over_and_back_is_asked_again(team, others, question, absence):
    leave, come_back = absence
    leave(team)
    assert standing(question) == ("PENDING", "0 of 2 approvals", [])
    others[0].respond(question)
    come_back(team)
    assert standing(question) == ("PENDING", "1 of 2 approvals", ["bob"])
    assert list(queries.inbox(team.answerer)) == [question]

    team.respond(question)
    assert standing(question) == ("ACCEPTED", "2 of 2 approvals", ["bob", "ada"])


def test_a_vote_stands_if_nothing_was_counted_meanwhile(team, others, question, absence):
    for move in absence:
        move(team)
    assert (standing(question), list(queries.inbox(team.answerer))) == (
        ("PENDING", "1 of 2 approvals", ["ada"]),
        [],
    )
    others[0].respond(question)
    assert standing(question) == ("ACCEPTED", "2 of 2 approvals", ["ada", "bob"])


def test_a_closed_count_never_moves(team, others, question, absence):
    leave, come_back = absence
    leave(team)
    for other in others:
        other.respond(question)
    come_back(team)
    leave(others[0])
    assert standing(question) == ("ACCEPTED", "2 of 2 approvals", ["bob", "cy"])
    with pytest.raises(AlreadyClosed):
        team.respond(question)


def test_a_withdrawal_keeps_the_count_that_was_on_the_card(team, question, absence):
    absence[0](team)
    asking.withdraw(question, by=team.asker)
    assert standing(question) == ("CANCELLED", "0 of 2 approvals", [])
