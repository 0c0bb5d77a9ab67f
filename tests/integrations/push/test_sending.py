"""What a device is sent, and what follows from its push service's reply."""

from datetime import timedelta
from unittest import mock

import pytest
from django.test import Client
from django.utils import timezone

from elicit_app.core import closing, health, inbox
from elicit_app.integrations.push import crypto
from elicit_app.integrations.push.models import Device, ServerKey
from elicit_app.models import Contact, Delivery, Elicitation, Lease, Member
from tests.support.world import CONFIRMATION, form

COMMAND = {**CONFIRMATION, "x-elicit": {"command": "rm -rf /srv/old"}}


def states():
    return list(Delivery.objects.order_by("id").values_list("state", flat=True))


def withdraw(team, *questions):
    for question in questions:
        closing.cancel(question, by=team.asker)


@pytest.mark.runs_once
def test_a_notice_leads_with_the_command_and_opens_its_card(team, device, deliver):
    question = team.ask("Tidy up?\u202e", COMMAND, danger=True, expires_in=600)
    assert Delivery.objects.get().due_at == question.created_at + timedelta(seconds=30)
    deliver()
    [push] = device.pushes
    assert (push.shown["title"], push.shown["tag"]) == ("Danger: deployer asks", question.id)
    assert push.shown["body"].startswith("rm -rf /srv/old — Tidy up?") and "\u202e" not in push.text
    assert push.headers["urgency"] == "high" and 540 < int(push.headers["ttl"]) <= 600
    assert question.id in device.site.get(push.shown["path"], follow=True).text
    signed_out = Client(headers={"host": "localhost"}).get(push.shown["path"], follow=True)
    assert f'name="next" value="{push.shown["path"]}"' in signed_out.text
    question.refresh_from_db()
    assert question.is_pending


@pytest.mark.runs_once
def test_a_private_address_and_a_last_second_do_not_get_a_push_refused(team, device, deliver, settings):
    settings.ELICIT_PUBLIC_URL, settings.ELICIT_BEHIND_TLS = "https://laptop.local:8443", True
    crypto._token.cache_clear()
    team.ask(expires_in=600)
    with mock.patch.object(timezone, "now", return_value=timezone.now()):
        Elicitation.objects.update(expires_at=timezone.now() + timedelta(seconds=0.5))
        deliver()
    assert device.pushes[0].headers["ttl"] == "1"


@pytest.mark.runs_once
def test_a_form_s_secret_is_not_sent(team, device, deliver):
    team.ask(schema=form(token={"type": "string", "format": "password", "default": "Quokka"}))
    deliver()
    assert "Quokka" not in device.pushes[0].text


def test_a_retry_does_not_reach_someone_who_has_left_the_chat(team, device, deliver):
    team.colleague("bob")
    device.replies = [503]
    team.ask()
    deliver()
    Member.objects.filter(user=team.person).delete()
    deliver()
    assert device.pushes == []


@pytest.mark.runs_once
def test_a_low_priority_question_does_not_wake_a_phone(team, device, deliver):
    team.ask(priority="low")
    deliver()
    assert (device.pushes[0].headers["urgency"], device.pushes[0].headers["ttl"]) == ("normal", "86400")


def test_a_burst_is_one_push_to_each_device_and_an_urgent_one_does_not_wait(team, add_device, deliver):
    devices = [add_device(team.person), add_device(team.person)]
    for number in range(12):
        team.ask(f"Step {number}?")
    deliver()
    for device in devices:
        [push] = device.pushes
        assert (push.shown["title"], push.shown["path"]) == ("12 questions wait for you", "/inbox")
        assert push.shown["body"].startswith("deployer: Step 11?\n")
    urgent = team.ask("Fire", priority="urgent")
    resting = Lease.objects.filter(until__gt=timezone.now()).values("name")
    assert len(resting) == 2
    assert urgent.deliveries.filter(due_at__lte=timezone.now()).exclude(lane__in=resting).count() == 2
    deliver()
    assert devices[0].pushes[1].shown["title"] == "Urgent: deployer asks"


def test_hidden_text_never_leaves_the_server(team, device, deliver):
    device.site.post("/settings/channels", {"hide_push_text": "on", "notify_delay": 0})
    question = team.ask("Quokka", COMMAND, danger=True)
    deliver()
    team.ask("Quokka"), team.ask("Quokka")
    deliver()
    assert [push.shown["path"] for push in device.pushes] == [f"/questions/{question.id}", "/inbox"]
    assert inbox.snapshot(team.answerer)["hides_text"]
    for word in ("Quokka", "rm -rf", "deployer", "Danger"):
        assert word not in repr(device.pushes)


@pytest.mark.runs_once
def test_the_largest_message_fits_and_a_smaller_limit_gets_a_bare_one(team, device, deliver, service):
    earlier = [team.ask() for _ in range(41)]
    deliver()
    withdraw(team, *earlier)
    for most_bytes in (4096, 2000):
        device.most_bytes = most_bytes
        for _ in range(4):
            team.ask("語" * 5000)
        deliver()
    full, bare = [push for push in device.pushes if push.shown][1:]
    assert "語" in full.text and len(full.message["closed"]) == 40
    assert "語" not in bare.text and bare.shown["title"] == "8 questions wait for you"
    assert service.refusals.pop() == (413, "PayloadTooLarge")


def test_a_question_that_closes_in_time_sends_nothing(team, device, deliver):
    team.respond(team.ask(schema=CONFIRMATION))
    deliver()
    assert (device.pushes, states()) == ([], [])


def test_closing_takes_the_notification_back_in_place_of_an_undelivered_one(team, device, deliver):
    question = team.ask(schema=CONFIRMATION)
    deliver()
    team.respond(question)
    deliver()
    notice, retraction = device.pushes
    assert retraction.shown is None and retraction.headers["topic"] == notice.headers["topic"]
    assert (retraction.message["closed"], retraction.message["waiting"]) == ([question.id], 0)


def test_questions_that_close_together_share_one_retraction(team, device, deliver):
    questions = [team.ask() for _ in range(5)]
    deliver()
    withdraw(team, *questions[1:])
    deliver()
    _, retraction = device.pushes
    assert (len(retraction.message["closed"]), retraction.message["waiting"]) == (4, 1)


@pytest.mark.runs_once
def test_safari_gets_no_silent_push_and_hears_of_it_with_the_next_notice(team, device, deliver):
    question = team.ask()
    deliver()
    Delivery.objects.update(receiver="web.push.apple.com")
    withdraw(team, question)
    assert states() == ["sent"]
    team.ask()
    deliver()
    assert device.pushes[1].message["closed"] == [question.id]


@pytest.mark.parametrize("status", [404, 410])
def test_an_ended_subscription_is_removed(team, device, deliver, status):
    device.replies = [status]
    team.ask()
    deliver()
    assert (states(), Contact.objects.count(), Device.objects.count()) == (["skipped"], 0, 0)
    assert device.site.post("/settings/push/report", device.fields).json() == {"state": "lapsed"}
    assert device.site.post("/accounts/logout/").status_code == 302


@pytest.mark.parametrize(("reply", "seconds"), [((429, {"Retry-After": "300"}), 300), (406, 60)])
def test_a_throttled_device_rests_alone_and_loses_nothing(team, add_device, deliver, reply, seconds):
    throttled, other = add_device(team.person), add_device(team.person)
    throttled.replies = [reply]
    team.ask()
    deliver()
    waiting = Delivery.objects.get(state="queued", attempts=0)
    left = Lease.objects.get(name=waiting.lane).until - timezone.now()
    assert seconds - 30 < left.total_seconds() <= seconds and len(other.pushes) == 1
    deliver()
    assert len(throttled.pushes) == 1


@pytest.mark.runs_once
@pytest.mark.parametrize(("status", "state"), [(503, "sent"), (400, "failed"), (302, "failed")])
def test_only_a_fault_of_the_service_is_retried(team, device, deliver, root, status, state):
    device.replies = [status]
    team.ask()
    deliver()
    page = root.get(f"/admin/elicit/delivery/{Delivery.objects.get().pk}/change/").text
    assert f"HTTP {status}" in page and device.endpoint[-20:] not in page
    deliver()
    assert (states(), health.current().exists()) == ([state], state == "failed")


@pytest.mark.runs_once
def test_after_the_key_changes_the_person_is_told_until_the_device_renews(team, device, deliver, service):
    ServerKey.objects.all().delete()
    team.ask()
    deliver()
    assert service.refusals.pop() == (403, "VapidPkHashMismatch")
    settings_page = device.site.get("/settings").text
    assert "Push is not reaching you" in settings_page and device.endpoint[-20:] not in settings_page

    renewed = service.subscribe(device.site.post("/settings/push/report", device.fields).json()["key"])
    device.site.post("/settings/push/report", renewed.fields)
    team.ask()
    deliver()
    assert (len(renewed.pushes), Device.objects.count(), health.current().count()) == (1, 1, 0)


@pytest.mark.runs_once
def test_the_address_is_checked_again_at_each_send(team, device, deliver, settings):
    settings.ELICIT_WEBHOOK_ALLOW = []
    team.ask()
    deliver()
    assert (device.pushes, states()) == ([], ["failed"])
