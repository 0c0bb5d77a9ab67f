from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import models
from django.utils import timezone

from elicit_app.core import answering, asking, messages, provisioning, retention, statistics
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.models import Delivery, Elicitation, Event, Message
from elicit_app.protocol import Action
from tests.support.stored import everything_stored

pytestmark = pytest.mark.django_db


class History:
    def __init__(self):
        user, agent, self.chat = provisioning.provision("ada", "deployer")
        self.person, self.agent = Caller.person(user), Caller(agent.name, "api", agent_id=agent.pk)

    def say(self, text, *, days_ago, about=None):
        message, _ = messages.post(self.chat.id, text, by=self.agent, about=about)
        Message.objects.filter(pk=message.pk).update(created_at=ago(days_ago))
        return message

    def ask(self, text, *, closed_days_ago=None):
        question = asking.ask(self.chat.id, Question(text, assignees=["ada"]), by=self.agent).elicitation
        row = Elicitation.objects.filter(pk=question.pk)
        row.update(created_at=ago(100))
        Message.objects.filter(pk=question.placeholder_id).update(created_at=ago(100))
        if closed_days_ago is not None:
            answering.respond(question, Action.ACCEPT, by=self.person, content={"answer": f"{text} answer"})
            row.update(closed_at=ago(closed_days_ago))
        return question


def ago(days):
    return timezone.now() - timedelta(days=days)


def prune(*arguments):
    output = StringIO()
    call_command("prune", *arguments, stdout=output)
    return output.getvalue()


@pytest.fixture
def history():
    return History()


def test_only_what_is_old_and_closed_goes_and_no_trace_of_it_stays(history, monkeypatch):
    monkeypatch.setattr(retention, "_BATCH", 2)
    for _ in range(3):
        history.say("stale note", days_ago=40, about=history.ask("stale", closed_days_ago=30.01))
    rewritten = history.say("stale draft", days_ago=31)
    messages.edit(rewritten, by=history.agent, text="stale final")
    Message.objects.filter(pk=rewritten.pk).update(edited_at=ago(31))
    pending = history.ask("pending")
    history.say("note on pending", days_ago=90, about=pending)
    history.ask("closed lately", closed_days_ago=29.99)
    history.say("said lately", days_ago=1, about=history.ask("discussed lately", closed_days_ago=50))
    messages.edit(history.say("old", days_ago=50), by=history.agent, text="edited lately")
    history.say("recent", days_ago=29.99)
    before = everything_stored()

    assert "closed questions: 3, other messages: 1" in prune("--days=30", "--dry-run")
    assert everything_stored() == before
    assert "closed questions: 3, other messages: 1" in prune("--days=30")
    assert "stale" in before and "stale" not in everything_stored()
    assert list(Message.objects.order_by("seq").values_list("text", flat=True)) == [
        *("pending", "note on pending", "closed lately", "discussed lately", "said lately"),
        *("edited lately", "recent"),
    ]
    assert statistics.report(days=60).total.closed == 5
    answering.respond(pending, Action.DECLINE, by=history.person)
    assert Event.objects.filter(elicitation=pending).count() == 3


def test_an_outcome_that_is_still_being_delivered_stays(history):
    delivery = Delivery.objects.create(elicitation=history.ask("slow", closed_days_ago=2), body="the answer")
    assert "closed questions: 0" in prune("--days=1")
    delivery.state = Delivery.State.SENT
    delivery.save()
    assert "closed questions: 1" in prune("--days=1")
    assert "the answer" not in everything_stored()


def test_every_table_that_points_at_a_question_or_message_lets_it_go():
    relations = [
        relation
        for model in (Elicitation, Message, Event)
        for relation in model._meta.get_fields(include_hidden=True)
        if relation.auto_created and not relation.concrete
    ]
    blocking = [str(one.field) for one in relations if one.on_delete not in (models.CASCADE, models.SET_NULL)]
    assert blocking == ["elicit.Elicitation.placeholder"]


@pytest.mark.parametrize("arguments", [[], ["--days=0"], ["--days=-1"], ["--days=99999999"]])
def test_there_is_no_default_period(arguments):
    with pytest.raises(CommandError, match="--days"):
        prune(*arguments)
