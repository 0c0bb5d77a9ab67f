"""A question that too few can answer, or whose agent is gone, says so. Nobody answers it for anyone."""

import pytest

from elicit_app.core import agents, asking, chats, payloads, people, stranding
from elicit_app.core.caller import SERVER
from elicit_app.core.question import Question
from elicit_app.models import Member
from tests.support.oncall import group_of, happened, record_of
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


def set_active(party, is_active):
    party.is_active = is_active
    (agents if hasattr(party, "signing_secret") else people).update(party, ["is_active"], by=SERVER)


def alerts(question):
    question.refresh_from_db()
    return " ".join(alert.text for alert in payloads.card(question).alerts)


ABSENCES = {
    "removed": (lambda one: one.leave(), lambda one: one.rejoin()),
    "deactivated": (lambda one: set_active(one.person, False), lambda one: set_active(one.person, True)),
    "out of the group": (lambda one: group_of("oncall"), lambda one: group_of("oncall", one)),
}


@pytest.mark.parametrize("absence", ABSENCES)
@pytest.mark.parametrize(("more", "said"), [([], "Nobody is left"), (["ada"], "its 2 approvals")])
def test_it_is_marked_while_too_few_can_answer(team, absence, more, said):
    bob = team.colleague("bob")
    oncall = group_of("oncall", bob)
    question = team.ask("Go?", CONFIRMATION, assignees=["@oncall", *more], quorum=1 + len(more))
    unharmed = team.ask()
    assert foreseen(members={oncall: []}).keys() == foreseen(groups={bob.person: []}).keys() == {"Go?"}
    leave, come_back = ABSENCES[absence]

    leave(bob)
    assert said in alerts(question) and question.is_pending and question.stranded_at
    come_back(bob)
    assert (alerts(question), question.stranded_at) == ("", None)
    assert [name for name in happened(question) if "stranded" in name] == ["stranded", "unstranded"]
    assert happened(unharmed) == ["created"]


def test_asking_in_an_empty_chat_warns(team):
    team.leave()
    asked = asking.ask(team.chat.id, Question("Anyone?"), by=team.asker)
    assert asked.record.stranded_at and "Nobody can answer" in asked.warnings[0]
    team.colleague("bob")
    assert record_of(asked.elicitation).stranded_at is None


def test_the_card_says_when_its_agent_is_gone(team):
    question = team.ask("Go?", CONFIRMATION)
    set_active(team.agent, False)
    assert "agent that asked was removed" in alerts(question)
    set_active(team.agent, True)
    assert alerts(question) == ""
    chats.remove_member(team.chat.members.get(agent=team.agent), by=SERVER)
    assert happened(question) == ["created", "agent_removed", "agent_restored", "agent_removed"]
    assert team.respond(question).status == "ACCEPTED"


def test_what_was_stranded_unnoticed_is_found_once(team):
    question = team.ask()
    team.chat.members.filter(user=team.person).delete()
    stranding.review_all()
    stranding.review_all()
    assert happened(question) == ["created", "stranded"]


def test_asking_again_warns_of_it(team):
    def ask():
        return asking.ask(team.chat.id, Question("Anyone?"), by=team.asker, key="once").warnings

    assert ask() == []
    team.leave()
    assert ask() == ["Nobody is left who can answer this question."]
