"""A closed card is drawn once, and never shown out of date or to someone else."""

from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from elicit_app.cards import describing
from elicit_app.chat import kept
from elicit_app.chat.cards import CardView, Viewer
from elicit_app.chat.closed_cards import back_key
from elicit_app.core import asking, chats, messages, presence, queries
from elicit_app.models import Agent, Elicitation
from elicit_app.rendering import budget
from tests.support.team import signed_in
from tests.support.world import CONFIRMATION, form

HANDOFF = form(next={"oneOf": [{"const": "go", "x-elicit": {"action": "new_session", "prefill": "Go on"}}]})


def shown(team, question, **where):
    return CardView(queries.elicitation(team.answerer, question.id), Viewer(team.answerer), **where).render()


def test_a_second_view_draws_no_closed_card(team, monkeypatch):
    for _ in range(3):
        team.respond(team.ask(schema=CONFIRMATION))
    pending, client = team.ask(), signed_in(team.person)
    client.get(f"/chats/{team.chat.id}")
    monkeypatch.setattr(describing, "card", Mock(wraps=describing.card))
    assert client.get(f"/chats/{team.chat.id}").text.count('data-status="ACCEPTED"') == 3
    assert [call.args[0].id for call in describing.card.call_args_list] == [pending.id]


def test_every_later_change_is_shown(team):
    team.colleague("bob")
    question = team.ask(schema=HANDOFF, assignees=["ada", "bob"])
    team.respond(question, content={"next": "go"})
    said = []
    changes = {
        "receipt": lambda: presence.note_read(question, team.asker),
        "message": lambda: said.append(team.write(question, "Done")),
        "edit": lambda: team.edit(said[0], "Done, twice"),
        "deletion": lambda: team.delete(said[0]),
        "handoff": lambda: asking.report_handoff(question, by=team.asker, status="failed", error="No room"),
        "prefill sent": lambda: messages.post(team.chat.id, "Go on", by=team.answerer),
        "agent's name": lambda: Agent.objects.filter(pk=team.agent.pk).update(name="builder"),
        "assignee's name": lambda: User.objects.filter(username="bob").update(username="robert"),
        "chat's title": lambda: chats.rename(team.chat, "Renamed", by=team.asker),
    }
    for name, change in changes.items():
        before = shown(team, question, in_inbox=True)
        change()
        assert shown(team, question, in_inbox=True) != before, name


def test_each_person_place_and_zone_has_its_own(team):
    bob, question = team.colleague("bob"), team.respond(team.ask(schema=CONFIRMATION))
    views = [shown(team, question), shown(bob, question), shown(team, question, in_inbox=True)]
    with timezone.override("Asia/Tokyo"):
        views.append(shown(team, question))
    assert len(set(views)) == 4
    assert ["data-mine" in html for html in views] == [True, False, True, True]


def test_coming_back_takes_away_only_ones_own_button(team):
    bob, question = team.colleague("bob"), team.ask()
    Elicitation.objects.filter(pk=question.id).update(expires_at=timezone.now() - timedelta(seconds=1))
    assert all("data-come-back" in shown(one, question) for one in (team, bob))
    messages.post(team.chat.id, "Back", by=team.answerer, about=question, key=back_key(question))
    assert ["data-come-back" in shown(one, question) for one in (team, bob)] == [False, True]


def test_a_card_left_plain_by_a_costly_page_is_not_kept(team):
    question = team.respond(team.ask(f"**{team.chat.id}**", CONFIRMATION))
    with budget.page() as page:
        page.left = 0
        assert "<strong>" not in shown(team, question)
    assert "<strong>" in shown(team, question)


@pytest.mark.parametrize("length", [1_000_000, 40_000_000])
def test_what_is_kept_is_bounded(length):
    draw = Mock(return_value="x" * length)
    for state in (*range(40), 0):
        assert len(kept.html((length, state), draw)) == length
    assert draw.call_count == 41
