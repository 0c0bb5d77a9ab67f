"""Timed steps tell more people. They take nobody's right to answer, and answer nothing."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from elicit_app.calls.scopes import Scope
from elicit_app.core import answering, asking, payloads, people, queries, rules, timers
from elicit_app.core.caller import SERVER
from elicit_app.core.question import Question
from elicit_app.protocol import Action
from elicit_app.protocol.errors import IdempotencyConflict
from tests.support.calls import shell
from tests.support.oncall import group_of, happened, let_pass, record_of
from tests.support.team import Team
from tests.support.world import CONFIRMATION

STEPS = [{"after": 600, "to": ["@leads"]}, {"after": 60, "to": ["bob"]}]


@pytest.fixture
def others(team):
    bob, cy = team.colleague("bob"), team.colleague("cy")
    group_of("leads", cy)
    return bob, cy


@pytest.fixture
def question(team, others):
    return team.ask("Go?", CONFIRMATION, assignees=["ada"], escalate=STEPS)


def moves(question):
    question.refresh_from_db()
    return [move.text for move in payloads.card(question).moves.moves]


def test_each_step_adds_its_people_in_turn(team, others, question):
    def waiting_for():
        return [one.person.username for one in (team, *others) if queries.inbox(one.answerer)]

    let_pass(59)
    record = record_of(question)
    assert (waiting_for(), record.escalates_at - record.created_at) == (["ada"], timedelta(seconds=60))
    let_pass(1)
    assert waiting_for() == ["ada", "bob"]
    assert moves(question) == ["Escalated to bob", "Unless it is answered, escalates to @leads"]
    let_pass(540)
    let_pass(9000)
    record = record_of(question)
    assert (waiting_for(), record.assignees) == (["ada", "bob", "cy"], ["ada", "bob", "@leads"])
    assert (record.status, record.escalates_at) == ("PENDING", None)
    assert [(step.after, step.told) for step in record.escalations] == [(60, ["bob"]), (600, ["cy"])]
    assert happened(question) == ["created", "escalated", "escalated"]


def test_an_answer_read_before_a_step_gives_a_record_with_it(team, question):
    let_pass(600)
    record = answering.respond(question, Action.ACCEPT, by=team.answerer)
    assert (record.assignees, len(record.escalations)) == (["ada", "bob", "@leads"], 2)


def test_without_assignees_a_step_only_tells_and_ends_a_snooze(team, others):
    question = team.ask(escalate=STEPS)
    for one in (team, *others):
        answering.snooze(question, timezone.now() + timedelta(hours=2), by=one.answerer)
    let_pass(60)
    assert [bool(queries.inbox(one.answerer)) for one in (team, *others)] == [False, True, False]
    assert record_of(question).assignees == []
    assert team.respond(question, content={"answer": "Yes"}).status == "ACCEPTED"


@pytest.mark.parametrize("ending", ["answered", "withdrawn", "replaced", "expired"])
def test_none_fires_after_the_end(team, others, ending):
    question = team.ask("Go?", CONFIRMATION, assignees=["ada"], escalate=STEPS, expires_in=700)
    if ending == "answered":
        team.respond(question)
    elif ending == "withdrawn":
        asking.withdraw(question, by=team.asker)
    elif ending == "replaced":
        team.ask(replaces=question.id)
    let_pass(700 if ending == "expired" else 650)
    record = payloads.elicitation(queries.elicitation(team.asker, question.id))
    assert (record.assignees, record.escalations, record.escalates_at) == (["ada"], [], None)


def test_a_step_after_the_deadline_is_warned_of_and_not_promised(team, others):
    asked = asking.ask(team.chat.id, Question("Go?", escalate=STEPS[:1], expires_in=600), by=team.asker)
    assert ("never fire" in asked.warnings[0], asked.record.escalates_at) == (True, None)


def test_those_who_have_gone_are_passed_over(team, others, question):
    others[0].leave()
    people.delete_group(people.add_group("leads"), by=SERVER)
    let_pass(600)
    assert record_of(question).assignees == ["ada"]
    assert moves(question) == ["Escalated to bob (told nobody)", "Escalated to @leads (told nobody)"]


def test_a_step_can_cover_an_empty_group_and_sets_off_no_rule(team):
    group_of("oncall")
    rules.make(Scope(tool="Bash", command="ls"), by=team.answerer, agent=team.agent.name, expires_in=600)
    question = team.ask("", call=shell("ls"), assignees=["@oncall"], escalate=[{"after": 60, "to": ["ada"]}])
    assert record_of(question).stranded_at
    let_pass(60)
    assert (record_of(question).stranded_at, record_of(question).status) == (None, "PENDING")


def test_a_repeat_starts_no_clock_again(team, others):
    def ask(**fields):
        return asking.ask(team.chat.id, Question("Go?", assignees=["ada"], **fields), by=team.asker, key="k")

    ask(escalate=STEPS)
    let_pass(60)
    others[0].leave()
    again = ask(escalate=STEPS, priority="normal")
    assert (again.is_new, len(again.record.escalations)) == (False, 1)
    for other in ({"escalate": STEPS[:1]}, {"escalate": STEPS, "priority": "urgent"}):
        with pytest.raises(IdempotencyConflict):
            ask(**other)


def test_a_group_that_gets_a_deleted_ones_id_is_not_called(team, others, question):
    leads = people.add_group("leads")
    freed = leads.pk
    people.delete_group(leads, by=SERVER)
    # A restore starts the ids again after the highest that is in use.
    people.join(others[1].person, [Group.objects.create(pk=freed, name="interns")], by=SERVER)
    let_pass(600)
    assert (record_of(question).assignees, list(queries.inbox(others[1].answerer))) == (["ada", "bob"], [])


def test_an_idle_round_of_the_timers_is_one_query(team, question, django_assert_num_queries):
    team.ask(expires_in=600)
    with django_assert_num_queries(1):
        assert timers.run_due() is None


def test_one_chats_backlog_holds_up_no_other(team):
    backlog = [team.ask(escalate=[{"after": 1, "to": ["ada"]}]) for _ in range(51)]
    elsewhere = Team("di", "another").ask(escalate=[{"after": 60, "to": ["di"]}])
    let_pass(60)
    assert record_of(elsewhere).escalations and not record_of(backlog[-1]).escalations
    while timers.run_due():
        pass
    assert all(happened(one) == ["created", "escalated"] for one in backlog)
