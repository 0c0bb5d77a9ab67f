"""One stored question that cannot be described takes nothing else with it, and is never offered to accept."""

import csv
import io
import json

import pytest
from django.contrib.auth.models import User

from elicit_app.admin import answers
from elicit_app.cards.card import NOT_WHOLE
from elicit_app.integrations.email import sending
from elicit_app.integrations.telegram import drawing
from elicit_app.integrations.telegram.models import TelegramMessage
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.models import Contact, Delivery, Elicitation
from elicit_app.rendering import parts
from tests.support.world import CONFIRMATION

LIST = "/admin/elicit/elicitation/"
BAD_SCHEMA = {"type": "object", "properties": 7, "x-elicit": 7}


def spoil(question):
    Elicitation.objects.filter(pk=question.pk).update(schema=BAD_SCHEMA)
    question.refresh_from_db()
    return question


@pytest.fixture
def mixed(db, team):
    answered = team.respond(team.ask("Bad and closed"), content={"answer": "Kept"})
    return [team.ask("Good"), spoil(team.ask("Bad and open", CONFIRMATION)), spoil(answered)]


def test_the_admin_lists_and_opens_them_all(root, mixed):
    listed = root.get(LIST).text
    for question in mixed:
        page = root.get(f"{LIST}{question.id}/change/").text
        assert question.message in listed and question.message in page
        assert (NOT_WHOLE in page) == (question.message != "Good")


def test_the_admin_opens_a_question_that_fails_only_when_drawn(db, root, team, monkeypatch):
    question = team.ask(schema={**CONFIRMATION, "x-elicit": {"diff": "+a"}})
    monkeypatch.setattr(parts, "has_room", None)
    assert NOT_WHOLE in root.get(f"{LIST}{question.id}/change/").text


def test_an_export_has_a_line_for_each_with_what_is_stored(root, mixed):
    lines = list(map(json.loads, root.get(f"{LIST}export.jsonl").getvalue().splitlines()))
    rows = list(csv.DictReader(io.StringIO(root.get(f"{LIST}export.csv").getvalue().decode("utf-8-sig"))))
    assert {one["id"] for one in lines} == {one["id"] for one in rows} == {one.id for one in mixed}
    [closed] = [one for one in lines if one["status"] == "ACCEPTED"]
    assert (closed["content"], closed["schema"], closed["answer"]) == (
        {"answer": "Kept"},
        BAD_SCHEMA,
        NOT_WHOLE,
    )


def test_a_mail_links_to_them_all(mixed):
    contact = Contact(address="ada@example.com", user=User())
    mail = sending._compose([Delivery(contact=contact, elicitation=one) for one in mixed[:2]])
    assert all(one.id in mail.body for one in mixed[:2])


def test_telegram_offers_only_the_link(mixed):
    for question in mixed[1:]:
        offer = Offer(question)
        message = drawing.card(offer, TelegramMessage(), "ada")
        assert (offer.kind, message["reply_markup"]) == ("link", {"inline_keyboard": []})
        assert question.id in message["text"]


def test_a_long_timeline_is_paged_and_loses_nothing(db, root, team, monkeypatch):
    monkeypatch.setattr(answers, "PAGE_CHARACTERS", 10)
    question = team.ask()
    message = team.write(question, "first words")
    team.edit(message, "second words")
    team.edit(message, "third words")
    first = root.get(f"{LIST}{question.id}/change/").text
    assert "first words" in first and "second words" not in first and "?moment=2#" in first
    assert "second words" in root.get(f"{LIST}{question.id}/change/?moment=2").text
