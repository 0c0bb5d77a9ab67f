"""Adding, testing and removing devices, and how each follows its browser's sign-in."""

import struct

import pytest
from django.contrib.sessions.models import Session
from django.contrib.staticfiles import finders
from django.test import Client
from django.utils import timezone

from elicit_app.core import people, preferences
from elicit_app.core.caller import SERVER
from elicit_app.integrations.push import crypto, labels
from elicit_app.integrations.push.models import Device, ServerKey
from elicit_app.models import Contact, Delivery
from tests.integrations.push.service import encoded
from tests.support.team import signed_in
from tests.support.world import CONFIRMATION


def report(site, subscription, **extra):
    return site.post("/settings/push/report", {**subscription.fields, **extra}).json()


def is_told(team, device, deliver):
    before = len(device.pushes)
    team.ask()
    deliver()
    return len(device.pushes) > before


def test_a_person_sees_tests_and_removes_only_their_own(team, device, deliver):
    path = f"/settings/push/{Device.objects.get().pk}"
    assert "This device" in device.site.get("/settings").text
    colleague = signed_in(team.colleague("bob").person)
    assert "Chrome on Android" not in colleague.get("/settings").text
    colleague.post(f"{path}/test"), colleague.post(f"{path}/remove")
    deliver()
    assert device.pushes == []

    laptop = signed_in(team.person)
    listed = laptop.get("/settings").text
    assert "Chrome on Android" in listed and "This device" not in listed
    laptop.post(f"{path}/test"), laptop.post(f"{path}/test")
    deliver()
    assert [push.shown["title"] for push in device.pushes] == ["Notifications work"]
    laptop.post(f"{path}/test")
    sent, next_one = Delivery.objects.order_by("id")
    assert (next_one.due_at - sent.finished_at).seconds == 5

    team.ask("Queued before the removal")
    laptop.post(f"{path}/remove")
    assert report(device.site, device)["state"] == "unwanted"
    assert not is_told(team, device, deliver)
    assert "has been removed" in laptop.post(f"{path}/test", follow=True).text


@pytest.mark.parametrize("path", ["/accounts/logout/", "/admin/logout/"])
def test_signing_out_removes_that_device_alone(team, add_device, deliver, path):
    team.person.is_staff = True
    team.person.save()
    leaving, staying = add_device(team.person), add_device(team.person)
    team.ask("Queued before it")
    leaving.site.post(path)
    assert is_told(team, staying, deliver)
    assert leaving.pushes == [] and Contact.objects.get().address == staying.endpoint


def change_password(team, device):
    preferences.set_password(team.person, "another long one", by=team.answerer, knew_the_old=True)


def expire(team, device):
    Session.objects.update(expire_date=timezone.now())


def sign_in_as_another(team, device):
    device.site.force_login(team.colleague("bob").person)


@pytest.mark.parametrize("ending", [change_password, expire, sign_in_as_another])
def test_pushes_end_with_the_sign_in_and_resume_with_the_next(team, device, deliver, ending):
    ending(team, device)
    assert not is_told(team, device, deliver)
    again = signed_in(team.person)
    assert "no longer signed in" in again.get("/settings").text
    assert report(again, device)["state"] == "on" and "no longer signed in" not in again.get("/settings").text
    assert is_told(team, device, deliver)


def test_a_deactivated_person_gets_not_even_a_retraction(team, device, deliver):
    colleague = team.colleague("bob")
    question = team.ask(schema=CONFIRMATION)
    deliver()
    team.ask("Queued before it")
    team.person.is_active = False
    people.update(team.person, ["is_active"], by=SERVER)
    colleague.respond(question)
    assert not is_told(team, device, deliver)


def test_a_browser_belongs_to_whoever_signed_in_last(team, device):
    bob = signed_in(team.colleague("bob").person)
    assert report(bob, device)["state"] == "unwanted" and not Contact.objects.exists()
    for site in (device.site, bob, bob):
        site.post("/settings/push/subscribe", device.fields)
    assert Contact.objects.get().user == bob.user


def test_an_endpoint_alone_neither_finds_nor_ends_another_s_device(team, device, deliver, service):
    bob, own = signed_in(team.colleague("bob").person), service.subscribe(device.server_key)
    assert report(bob, own, endpoint=device.endpoint) == report(bob, own) == {"state": "unwanted"}
    bob.post("/settings/push/subscribe", {**own.fields, "replaces": device.endpoint})
    assert is_told(team, device, deliver)


def test_a_changed_subscription_takes_over_what_was_queued(team, device, deliver, service):
    team.ask()
    changed = service.subscribe(device.server_key)
    assert report(signed_in(team.person), changed, replaces=device.endpoint)["state"] == "on"
    deliver()
    assert (len(device.pushes), len(changed.pushes), Device.objects.count()) == (0, 1, 1)


def test_a_report_names_the_notifications_that_are_stale(team, device):
    waiting, answered = team.ask(), team.respond(team.ask(schema=CONFIRMATION))
    news = report(device.site, device, shown=[waiting.id, answered.id, "\0"])["news"]
    assert (news["closed"], news["waiting"]) == ([answered.id], 1)


@pytest.mark.runs_once
def test_a_bad_subscription_is_refused_by_name(team, service):
    site, good = signed_in(team.person), service.subscribe("").fields
    for name, value in [
        ("endpoint", ""),
        ("endpoint", "http://push.test/plain"),
        ("endpoint", "https://push.test:8443/"),
        ("endpoint", "https://localhost:1/not-listed"),
        ("endpoint", "https://user:word@push.test/"),
        ("endpoint", "https://push.test/" + "x" * 3000),
        ("endpoint", "https://push.test/\0"),
        ("endpoint", "https://[/"),
        ("p256dh", encoded(b"\x04" + b"\x01" * 64)),
        ("p256dh", "short"),
        ("auth", encoded(b"too short")),
    ]:
        reply = site.post("/settings/push/subscribe", {**good, name: value}, HTTP_ACCEPT="application/json")
        assert [problem["field"] for problem in reply.json()["error"]["problems"]] == [name], value
    assert not Contact.objects.exists()


def test_of_two_processes_that_make_a_key_at_once_the_first_wins(db, monkeypatch):
    get = type(ServerKey.objects.all()).get

    def overtaken(rows, **which):
        monkeypatch.undo()
        try:
            return get(rows, **which)
        finally:
            ServerKey.objects.create(pk=1, private_pem="the other's")

    monkeypatch.setattr(type(ServerKey.objects.all()), "get", overtaken)
    assert crypto.server_key() == ServerKey.objects.get().private_pem == "the other's"


@pytest.mark.runs_once
def test_the_manifest_and_its_icons_are_open_to_anyone(db):
    site = Client(headers={"host": "localhost"})
    assert 'rel="manifest" href="/manifest.webmanifest"' in site.get("/accounts/login/").text
    manifest = site.get("/manifest.webmanifest").json()
    assert manifest["display"] == "standalone" and "maskable" in [one["purpose"] for one in manifest["icons"]]
    for icon in [*manifest["icons"], {"src": "/static/push/apple-touch-icon.png", "sizes": "180x180"}]:
        with open(finders.find(icon["src"].removeprefix("/static/")), "rb") as picture:
            kind, width, height = struct.unpack(">x3s12xII", picture.read(24))
        assert (kind, f"{width}x{height}") == (b"PNG", icon["sizes"])


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("user_agent", "label"),
    [
        ("Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15", "Safari on iPhone"),
        ("Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Chrome/140.0 Edg/140.0", "Edge on Windows"),
        ("Mozilla/5.0 (Android 15; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0", "Firefox on Android"),
        ("", "A browser"),
    ],
)
def test_a_device_is_named_for_its_browser(user_agent, label):
    assert labels.label(user_agent) == label
