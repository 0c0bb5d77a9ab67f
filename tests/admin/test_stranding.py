"""Staff are told first when a change would leave a pending question with nobody, or without its agent."""

import pytest
from django.contrib.auth.models import Group, User

from elicit_app.core import asking, keys, own_agents
from elicit_app.core.question import Question
from elicit_app.models import Agent
from tests.admin.pages import address, go_ahead, post, submit, text
from tests.support.world import CONFIRMATION

NOBODY = "This would strand 1 pending question. Ship it? Nobody would be left to answer it."
NO_AGENT = "Its agent could not collect the answer."


def test_removing_the_only_assignee(root, team):
    bob = team.colleague("bob").person
    team.ask("Ship it?", assignees=["ada"])
    warned = submit(root, address(team.chat), {"title": "Ops", "people": bob.pk})
    assert NOBODY in text(warned) and "correct the error" not in text(warned)
    assert NOBODY in text(post(root, warned))
    assert team.chat.members.count() == 3
    assert go_ahead(root, warned).status_code == 302
    team.chat.refresh_from_db()
    assert (team.chat.title, team.chat.members.count()) == ("Ops", 2)


def test_the_tick_agrees_to_one_change_whatever_is_asked_since(root, team):
    bob = team.colleague("bob").person
    team.ask(schema=CONFIRMATION, quorum=2)
    warned = submit(root, address(team.chat), {"people": bob.pk})
    assert "It needs 2 approvals, and only 1 could answer." in text(warned)
    other = post(root, warned, {"_go_ahead": warned.context["adminform"].form.seal, "agents": None})
    assert "This would strand" in text(other)
    team.ask(schema=CONFIRMATION, quorum=2)
    assert go_ahead(root, warned).status_code == 302


def test_a_replacement_strands_nothing(root, team):
    team.ask()
    assert submit(root, address(team.chat), {"people": root.user.pk}).status_code == 302


def test_losing_the_agent(root, team):
    team.ask()
    revoke = {"action": "revoke", "_selected_action": team.agent.keys.get().pk}
    assert NO_AGENT in text(submit(root, address(team.chat), {"agents": None}))
    assert NO_AGENT in text(submit(root, address(team.agent), {"is_active": None}))
    assert NO_AGENT in text(root.post("/admin/elicit/apikey/", revoke))
    keys.issue(team.agent)
    assert "strand" not in text(root.post("/admin/elicit/apikey/", revoke))
    assert Agent.objects.get().is_active and team.chat.members.count() == 2


def test_deactivating_a_person_counts_their_own_agents(root, team):
    bob = team.colleague("bob")
    made = own_agents.connect("laptop", by=bob.answerer)
    made.chat.members.create(user=team.person)
    asking.ask(made.chat.id, Question("Go?"), by=keys.identify(made.key))
    assert NO_AGENT in text(submit(root, address(bob.person), {"is_active": None}))


def test_staff_who_may_not_read_questions_get_only_the_count(clerk, team):
    team.ask("Ship it?")
    warned = text(submit(clerk("change_user"), address(team.person), {"is_active": None}))
    assert "This would strand 1 pending question." in warned and "Ship it?" not in warned
    assert User.objects.get(username="ada").is_active


@pytest.fixture
def oncall(team):
    group = Group.objects.create(name="oncall")
    team.person.groups.add(group)
    team.ask("Ship it?", assignees=["@oncall"])
    return group


def test_emptying_or_deleting_a_group(root, team, oncall):
    assert NOBODY in text(submit(root, address(oncall), {"members": None}))
    assert NOBODY in text(submit(root, address(team.person), {"groups": None}))
    assert oncall.user_set.exists()
    warned = root.get(address(oncall, "delete"))
    assert NOBODY in text(warned)
    assert post(root, warned, {"post": "yes"}).status_code == 302
    assert not Group.objects.exists()
