"""What the pages' scripts send, without a browser."""

from datetime import UTC, datetime

import pytest
from django.test import Client

from elicit_app.core import asking, keys, provisioning
from elicit_app.core.question import Question
from elicit_app.models import Chat, Message, Participant
from tests.support.world import CONFIRMATION, fields_of


class Page:
    def __init__(self):
        person, agent, self.chat = provisioning.provision("ada", "deployer")
        question = Question("Drop it?", CONFIRMATION, danger=True)
        self.question = asking.ask(self.chat.id, question, by=keys.identify(keys.issue(agent))).elicitation
        self.browser = Client(headers={"host": "localhost", "accept": "application/json"})
        self.browser.force_login(person)

    def on_card(self, verb, **fields):
        response = self.browser.post(f"/questions/{self.question.id}/{verb}", fields)
        self.question.refresh_from_db()
        return response


@pytest.fixture
def page(db):
    return Page()


def test_every_problem_comes_at_once(page):
    refused = page.on_card("respond", action="approve", launch="soon", comment="a\0b", revision="-1")
    assert sorted(fields_of(refused)) == ["action", "comment", "launch", "revision"]


@pytest.mark.parametrize(
    "slip", [{"understood": "false"}, {"understood": "0"}, {"revision": "undefined"}, {"revision": "9" * 30}]
)
def test_a_guard_that_cannot_be_read_does_not_accept(page, slip):
    sound = {"action": "accept", "understood": "yes", "revision": page.question.revision}
    assert (page.on_card("respond", **sound | slip).status_code, page.question.status) == (400, "PENDING")
    assert (page.on_card("respond", **sound).status_code, page.question.status) == (200, "ACCEPTED")


def test_text_is_stored_as_it_was_typed(page):
    assert page.on_card("ask-back", text=" \r\n").json()["error"]["message"] == "Write something first."
    page.on_card("ask-back", text=" Which\r\ntable? \r\n")
    assert Message.objects.get(about=page.question).text == "Which\ntable?"


@pytest.mark.parametrize("until", ["soon", "2999-02-30T09:00", "9999-12-31T23:59-12:00"])
def test_a_snooze_needs_a_time_that_exists(page, until):
    assert page.on_card("snooze", until=until).json()["error"]["message"] == "Choose a date and a time."


def test_a_snooze_is_in_the_persons_own_zone_and_can_be_undone(page):
    page.browser.cookies["elicit_zone"] = "Asia/Kolkata"
    page.on_card("snooze", until="2999-01-04T09:30")
    assert Participant.objects.get().snoozed_until == datetime(2999, 1, 4, 4, 0, tzinfo=UTC)
    page.on_card("snooze", until="")
    assert Participant.objects.get().snoozed_until is None


def test_a_new_chat_has_a_title_that_fits(page):
    assert fields_of(page.browser.post("/chats", {"agent": "deployer", "title": "t" * 201})) == ["title"]
    started = page.browser.post("/chats", {"agent": "deployer", "title": " Audit "})
    assert started.url == f"/chats/{Chat.objects.get(title='Audit').id}"


def test_a_draft_is_posted_once_and_only_after_its_question_expires(page):
    assert page.on_card("send-draft", draft="Why: because").status_code == 409
    page.question.expires_at = page.question.created_at
    page.question.save()
    assert [page.on_card("send-draft", draft="Why: because").status_code for _ in range(2)] == [200, 200]
    assert Message.objects.filter(about=page.question).count() == 1
