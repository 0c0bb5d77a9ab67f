"""Links, opt-ins and queued deliveries, as the first release stored them, carry over."""

import hashlib
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from elicit_app.core import linking
from elicit_app.delivery import queue
from elicit_app.integrations.telegram.models import TelegramBot, TelegramMessage
from elicit_app.models import Contact, Delivery, Participant, Profile

pytestmark = pytest.mark.django_db(transaction=True)

FIRST = ("elicit", "0001_initial")


@pytest.fixture
def first_release():
    """Makes rows in the first release's tables."""
    executor = MigrationExecutor(connection)
    executor.migrate([FIRST])
    loader = MigrationExecutor(connection).loader
    apps = loader.project_state(list(loader.applied_migrations)).apps
    yield lambda model, /, **columns: apps.get_model(model).objects.create(**columns)
    call_command("migrate", verbosity=0)


def ask(make, *people):
    agent, chat = make("elicit.Agent", name="bot"), make("elicit.Chat", title="Work", last_seq=1)
    for person in people:
        make("elicit.Member", chat=chat, user=person)
    placeholder = make("elicit.Message", chat=chat, seq=1, agent=agent, text="Go?")
    return make("elicit.Elicitation", chat=chat, agent=agent, placeholder=placeholder, message="Go?")


def test_addresses_and_link_codes_carry_over(first_release):
    make = first_release
    ada, bob, cy = (make("auth.User", username=name, email=f"{name}@a.test") for name in ("ada", "bob", "cy"))
    linked = {"telegram_id": 2**40, "telegram_name": "@ada", "notify_by_telegram": True}
    make("elicit.Profile", user=ada, notify_by_email=True, notify_delay=600, **linked)
    make("elicit.Profile", user=bob, telegram_id=7)
    code = {"link_code_digest": hashlib.sha256(b"c0de").hexdigest()}
    make("elicit.Profile", user=cy, link_code_until=timezone.now() + timedelta(minutes=9), **code)
    call_command("migrate", verbosity=0)

    assert set(Contact.objects.values_list("user__username", "channel", "address", "label", "is_on")) == {
        ("ada", "email", "ada@a.test", "", True),
        ("ada", "telegram", str(2**40), "@ada", True),
        ("bob", "telegram", "7", "", False),
    }
    assert Profile.objects.get(user=ada.pk).notify_delay == 600
    assert linking.person("telegram", "7").name == "bob"
    assert linking.person("email", "ada@a.test") is None
    assert linking.link("telegram", "c0de", address="8", label="").user.username == "cy"


def test_what_was_queued_is_still_sent_and_what_was_sent_is_still_known(first_release):
    make = first_release
    ada, bob = make("auth.User", username="ada", email="ada@a.test"), make("auth.User", username="bob")
    make("elicit.Profile", user=ada, notify_by_email=True, notify_by_telegram=True, telegram_id=5)
    question = ask(make, ada, bob)
    queued = {"elicitation": question, "due_at": timezone.now()}
    for kind in ("email", "telegram", "telegram_edit", "telegram_note"):
        make("elicit.Delivery", id=kind, kind=kind, lane=kind, user=ada, **queued)
    make("elicit.Delivery", id="webhook", kind="webhook", lane="webhook", **queued)
    make("elicit.Delivery", id="opted-out", kind="email", lane="other", user=bob, **queued)
    make("elicit.TelegramBot", id=7001, last_update=41)
    place = {"bot_id": 7001, "chat_id": 5, "message_id": 9}
    make("elicit.TelegramMessage", elicitation=question, user=ada, picks=[1], is_armed=True, **place)
    call_command("migrate", verbosity=0)

    begun = [row for due in queue.due(["email", "telegram", "webhook"], [], []) for row in queue.begin(due)]
    assert {row.id: (row.channel, row.kind, row.contact and row.contact.address) for row in begun} == {
        "email": ("email", "notice", "ada@a.test"),
        "telegram": ("telegram", "notice", "5"),
        "telegram_edit": ("telegram", "update", None),
        "telegram_note": ("telegram", "note", None),
        "webhook": ("webhook", "result", None),
    }
    assert Delivery.objects.get(pk="opted-out").state == "skipped"
    assert TelegramBot.objects.get().last_update == 41
    shown = TelegramMessage.objects.get(**place)
    assert (shown.elicitation_id, shown.picks, shown.is_armed) == (question.id, [1], True)


def test_a_snooze_that_outlasts_its_question_is_shortened_with_its_notice(first_release):
    make = first_release
    ada, bob = (make("auth.User", username=name) for name in ("ada", "bob"))
    question = ask(make, ada, bob)
    question.expires_at = deadline = timezone.now() + timedelta(hours=1)
    question.save()
    late, early = deadline + timedelta(hours=1), deadline - timedelta(minutes=1)
    for person, until in ((ada, late), (bob, early)):
        theirs = {"elicitation": question, "user": person}
        make("elicit.Seat", snoozed_until=until, **theirs)
        make("elicit.Delivery", kind="email", due_at=until, outcome="Snoozed.", **theirs)
    call_command("migrate", verbosity=0)

    wanted = {ada.pk: deadline - timedelta(minutes=5), bob.pk: early}
    assert dict(Participant.objects.values_list("user", "snoozed_until")) == wanted
    assert dict(Delivery.objects.values_list("user", "due_at")) == wanted
