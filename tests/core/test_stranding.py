"""A question that too few can answer, or whose agent is gone, says so. Nobody answers it for anyone."""

from elicit_app.core import stranding
from elicit_app.models import Member
from tests.support.world import CONFIRMATION


def foreseen(**change):
    return {loss.question.message: loss.reason for loss in stranding.foresee(**change)}


def test_staff_can_be_warned_first(team):
    bob = team.colleague("bob")
    team.ask("Anyone's")
    team.ask("Bob's", assignees=["bob"])
    team.ask("Both", CONFIRMATION, quorum=2)
    seat = team.chat.members.get(user=bob.person)
    without_bob = {
        "Bob's": "Nobody would be left to answer it.",
        "Both": "It needs 2 approvals, and only 1 could answer.",
    }

    assert foreseen() == {}
    assert foreseen(removed=[seat]) == foreseen(deactivated=[bob.person]) == without_bob
    assert foreseen(removed=[seat], added=[Member(chat=team.chat, user=bob.person)]) == {}
    assert set(foreseen(deactivated=[team.agent]).items()) == {
        (message, "Its agent could not collect the answer.") for message in ("Anyone's", "Bob's", "Both")
    }
    assert team.chat.members.filter(user__is_active=True).count() == 2
