"""What the server does with a repeated form, whatever the browser did."""

import copy
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest import mock

import httpx
import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.db import IntegrityError
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from elicit_app.core import sign_in, submissions
from elicit_app.http import once
from elicit_app.models import Agent, Chat, LinkCode, Submission
from tests.admin.pages import address, text
from tests.admin.test_access import secret_in
from tests.support.html import parse
from tests.support.stored import everything_stored
from tests.support.world import PASSWORD, World

NEW_PASSWORD = dict.fromkeys(("new_password1", "new_password2"), "a new long phrase")


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def hidden(page):
    return {
        name: parse(page.text).find("input", {"name": name})["value"]
        for name in ("csrfmiddlewaretoken", "_once")
    }


def browser_of(user=None):
    browser = Client(enforce_csrf_checks=True, headers={"host": "localhost", "accept": "text/html"})
    if user:
        user.set_password(PASSWORD)
        user.save()
        browser.force_login(user)
    return browser


def post_twice(browser, page, path, fields, *, loses_the_first):
    """Gives the page that the second leads to. A browser that posts again drops a reply still on its way."""
    sent = hidden(browser.get(page)) | fields
    cookies = copy.deepcopy(browser.cookies)
    browser.post(path, sent)
    if loses_the_first:
        browser.cookies = cookies
    return browser.post(path, sent, follow=True)


either_way = pytest.mark.parametrize("loses_the_first", [True, False])


def test_simultaneous_posts_to_two_processes_are_carried_out_once(start_server):
    servers = [start_server(), start_server()]
    world = World(servers[0])
    options = {"trust_env": False, "verify": False, "timeout": 60}
    page = httpx.get(f"{world.server.url}/settings", cookies={"elicit_session": world.session}, **options)
    cookies = {"elicit_session": world.session, "csrftoken": page.cookies["csrftoken"]}

    def at_once(path, **fields):
        def post(server):
            return httpx.post(server.url + path, data=hidden(page) | fields, cookies=cookies, **options)

        with ThreadPoolExecutor(6) as pool:
            return list(pool.map(post, servers * 3))

    assert sorted(reply.status_code for reply in at_once("/settings/keys")) == [200, *[302] * 5]
    assert len({reply.headers["Location"] for reply in at_once("/chats", agent=world.agent_name)}) == 1
    counts = (
        "result = [rows.filter(user__username=name).count() for rows in (ApiKey.objects, Member.objects)]"
    )
    assert world.server.django(f"name = {world.user!r}\n{counts}") == [2, 2]

    replies = at_once("/settings/password", old_password=PASSWORD, **NEW_PASSWORD)
    (session,) = {reply.cookies["elicit_session"] for reply in replies}
    for cookie, status in ((session, 200), (world.session, 302)):
        assert httpx.get(page.url, cookies={"elicit_session": cookie}, **options).status_code == status


@either_way
def test_saving_a_password_twice_succeeds_once_and_stays_signed_in(team, loses_the_first):
    fields = {"old_password": PASSWORD, **NEW_PASSWORD}
    page = post_twice(
        browser_of(team.person), "/settings", "/settings/password", fields, loses_the_first=loses_the_first
    )
    assert text(page).count("Your password is saved") == 1 and not parse(page.text).select("#password .error")
    assert LogEntry.objects.get().change_message == "Changed their password."


@either_way
@pytest.mark.parametrize("by_link", [True, False])
def test_signing_in_twice_signs_in(team, by_link, loses_the_first):
    browser_of(team.person)
    team.person.refresh_from_db()
    path = sign_in.link(team.person) if by_link else "/accounts/login/"
    fields = {} if by_link else {"username": "ada", "password": PASSWORD}
    page = post_twice(browser_of(), path, path, fields, loses_the_first=loses_the_first)
    assert (page.status_code, page.request["PATH_INFO"]) == (200, f"/chats/{team.chat.id}")


def test_a_repeat_gets_the_new_session_only_with_the_cookies_of_the_first(team):
    browser = browser_of(team.person)
    sent = hidden(browser.get("/settings")) | {"old_password": PASSWORD, **NEW_PASSWORD}
    halves = [copy.deepcopy(browser.cookies[name]) for name in ("csrftoken", "elicit_session")]
    browser.post("/settings/password", sent)
    for half in halves:
        other = browser_of()
        other.cookies[half.key] = half
        other.post("/settings/password", sent)
        assert other.get("/settings").status_code == 302


@pytest.mark.parametrize(("seconds", "status"), [(20, 200), (31, 302)])
def test_a_repeated_sign_in_gets_the_session_only_at_once(team, seconds, status):
    link, browser = sign_in.link(team.person), browser_of()
    sent = hidden(browser.get(link))
    cookies = copy.deepcopy(browser.cookies)
    browser.post(link, sent)
    Submission.objects.update(at=timezone.now() - timedelta(seconds=seconds))
    browser.cookies = cookies
    browser.post(link, sent)
    assert browser.get("/settings").status_code == status


def test_a_claim_that_loses_to_a_post_since_released_is_made_again(team):
    browser = browser_of(team.person)
    sent = hidden(browser.get("/settings"))
    with mock.patch.object(
        submissions, "claim", wraps=submissions.claim, side_effect=[IntegrityError, mock.DEFAULT]
    ):
        assert 'id="new-key"' in browser.post("/settings/keys", sent).text


def test_an_admin_popup_is_carried_out_once(root):
    fields = {"title": "Ops", "_popup": "1"}
    page = post_twice(root, "/admin/", "/admin/elicit/chat/add/?_popup=1", fields, loses_the_first=True)
    assert "sent twice, and done once" in text(page)
    assert Chat.objects.filter(title="Ops").count() == 1


def test_the_admins_forms_and_actions_are_carried_out_once(team):
    staff = browser_of(User.objects.create_superuser("root"))

    def twice(path, **fields):
        return text(post_twice(staff, "/admin/", path, fields, loses_the_first=True))

    assert "added successfully" in twice("/admin/elicit/chat/add/", title="Ops")
    assert Chat.objects.filter(title="Ops").count() == 1

    rotate = {"action": "rotate", "_selected_action": team.agent.pk, "confirmed": "yes"}
    assert "Rotated 1 secret" in twice(reverse("admin:elicit_agentwebhook_changelist"), **rotate)
    assert Agent.objects.get().old_signing_secret == team.agent.signing_secret

    assert "It made one link" in twice(address(team.person, "link"))
    password = dict.fromkeys(("password1", "password2"), PASSWORD)
    assert "Password changed" in twice(address(team.person, "password"), usable_password="true", **password)
    assert LogEntry.objects.filter(content_type__model="user").count() == 2


def test_a_repeat_leaves_the_telegram_code_that_was_shown(team, settings):
    settings.ELICIT_TELEGRAM_TOKEN = "7001:hush"
    browser = browser_of(team.person)
    sent = hidden(browser.get("/settings"))
    browser.post("/settings/telegram/link", sent)
    shown = LinkCode.objects.get().digest
    assert "made one code" in text(browser.post("/settings/telegram/link", sent, follow=True))
    assert LinkCode.objects.get().digest == shown


def test_no_secret_or_ticket_is_stored(team, root):
    sent = hidden(root.get("/admin/")) | {"agent": team.agent.pk}
    secret = secret_in(root.post("/admin/elicit/apikey/add/", sent))
    assert Submission.objects.count() == 1
    assert secret not in everything_stored() and sent["_once"] not in everything_stored()


def test_only_an_identical_post_with_a_ticket_is_a_repeat(team):
    browser = browser_of(team.person)
    sent = hidden(browser.get("/settings"))
    unticketed = {"csrfmiddlewaretoken": sent["csrfmiddlewaretoken"]}
    for fields in (sent, sent | {"name": "laptop"}, unticketed, unticketed):
        assert 'id="new-key"' in browser.post("/settings/keys", fields).text


def test_a_post_that_was_refused_may_be_sent_again(team):
    browser = browser_of(team.person)
    sent = hidden(browser.get("/settings")) | {"agent": "scout"}
    assert browser.post("/chats", sent).status_code == 403
    Agent.objects.create(name="scout").people.add(team.person)
    assert browser.post("/chats", sent).status_code == 302


def test_a_post_whose_process_died_is_not_carried_out_again(team, monkeypatch):
    monkeypatch.setattr(once, "_PATIENCE_SECONDS", 0.1)
    browser = browser_of(team.person)
    sent = hidden(browser.get("/settings"))
    browser.post("/settings/keys", sent)
    Submission.objects.update(address="")
    assert "the first has not finished" in text(browser.post("/settings/keys", sent))
    assert team.person.keys.count() == 1


def test_old_posts_are_forgotten(team):
    Submission.objects.create(digest="old", at=timezone.now() - timedelta(days=31))
    browser = browser_of(team.person)
    browser.post("/settings/keys", hidden(browser.get("/settings")))
    assert Submission.objects.get().digest != "old"


@pytest.mark.parametrize(
    "referrer", ["", "http://elsewhere.invalid/inbox", "http://localhost//elsewhere.invalid"]
)
def test_a_post_while_signed_out_comes_back_only_to_this_site(db, referrer):
    reply = Client(headers={"host": "localhost"}).post("/settings/keys", headers={"referer": referrer})
    assert reply.url == "/accounts/login/?next=/settings"


@pytest.mark.parametrize(("minutes", "is_saved"), [(14, True), (16, False)])
def test_a_link_spares_the_old_password_for_a_short_time(team, root, monkeypatch, minutes, is_saved):
    browser_of(team.person)
    link, browser = secret_in(root.post(address(team.person, "link"))), browser_of()
    browser.post(link, hidden(browser.get(link)))
    sent = hidden(browser.get("/settings")) | NEW_PASSWORD
    later = time.time() + minutes * 60
    monkeypatch.setattr(time, "time", lambda: later)
    said = text(browser.post("/settings/password", sent, follow=True))
    assert ("for 15 minutes only" in said) is not is_saved
    assert User.objects.get(username="ada").check_password(PASSWORD) is not is_saved
    history = text(root.get(address(team.person, "history")))
    assert "root Made a sign-in link" in history
    assert ("ada Set a password without giving an old one" in history) is is_saved


def test_a_used_link_does_not_spare_the_old_password(team):
    browser = browser_of(team.person)
    link = sign_in.link(User.objects.get(username="ada"))
    Client().post(link)
    assert browser.post(link, hidden(browser.get("/settings"))).url == "/"
    assert "Old password" in text(browser.get("/settings"))
