import re
import time

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from elicit_app.admin import pasted_addresses
from elicit_app.core import chats
from elicit_app.core.caller import SERVER
from elicit_app.delivery import queue
from elicit_app.delivery.outcomes import Failed, Skipped
from elicit_app.integrations.email import sending, smtp
from elicit_app.models import Contact, Delivery
from tests.admin.pages import address, go_ahead, post, submit, text
from tests.integrations.email.mailbox import Mailbox
from tests.support.services import free_port

INVITE = "/admin/auth/user/invite/"
BOTH = {"kim@example.com": "", "lee@example.org": ""}
NAMED = {"kim@example.com": "Kim Park", "lee@example.org": "Lee Chan"}


@pytest.mark.parametrize(
    ("pasted", "names"),
    [
        ("kim@example.com,lee@example.org", BOTH),
        ("kim@example.com; lee@example.org;", BOTH),
        ("kim@example.com and lee@example.org.", BOTH),
        ("Email\r\nkim@example.com\r\n\r\n LEE@example.org\xa0\r\nKim@Example.com", BOTH),
        ("1. kim@example.com\n- mailto:lee@example.org", BOTH),
        ("['kim@example.com', \"lee@example.org\"]", BOTH),
        ("\ufeff\u202akim@example.com\u202c lee@example.org\u200b", BOTH),
        ('"kim@example.com" <kim@example.com>, <lee@example.org>', BOTH),
        ("To: Kim Park <kim@example.com>, Lee Chan <lee@example.org>", NAMED),
        ('"Park, Kim" <kim@example.com>; Chan, Lee <lee@example.org>', NAMED),
        ("First\tLast\tE-mail\nKim\tPark\tkim@example.com\nLee\tChan\tlee@example.org", NAMED),
        ("Sean O'Neil <o'neil+ops@example.com>", {"o'neil+ops@example.com": "Sean O'Neil"}),
    ],
)
def test_addresses_are_read_as_people_paste_them(pasted, names):
    assert pasted_addresses.read(pasted) == (names, [], [])


@pytest.mark.parametrize(
    ("pasted", "malformed", "passed_over"),
    [
        ("kim@example.com, bob@example, @ops, a@b@c.org", ["bob@example", "@ops", "a@b@c.org"], []),
        ("bob.example.com\nkim@example.com", [], ["bob.example.com"]),
        ("bob, kim@example.com", [], ["bob"]),
        ("bob.example.com, Kim <kim@example.com>", [], ["bob.example.com, Kim"]),
    ],
)
def test_nothing_is_dropped_unseen(pasted, malformed, passed_over):
    assert pasted_addresses.read(pasted) == ({"kim@example.com": ""}, malformed, passed_over)


def links_on(page):
    return re.findall(r'<code id="link-\d+">([^<]+)<', page.text)


def invited(browser, addresses, **places):
    return browser.get(submit(browser, INVITE, {"addresses": addresses, **places}).url)


def signs_in(link, **fields):
    browser = Client()
    browser.post(link, fields)
    return (
        User.objects.filter(pk=browser.session.get("_auth_user_id"))
        .values_list("username", flat=True)
        .first()
    )


@pytest.fixture
def mailbox(settings):
    box = Mailbox()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_USE_TLS = "127.0.0.1", box.port, False
    settings.DEFAULT_FROM_EMAIL = "elicit@example.com"
    yield box
    box.close()


def after_the_mail(browser, page):
    """Work the outbox as a server would, and reload."""
    for due in queue.due(["email"], [], []):
        batch = queue.begin(due)
        try:
            smtp.submit(sending._compose(batch))
        except (Failed, Skipped) as problem:
            queue.finish(batch, problem)
        else:
            queue.finish(batch, None)
    return browser.get(page.wsgi_request.path)


def test_without_mail_staff_get_the_links(root, team):
    group = Group.objects.create(name="oncall")
    places = {"groups": group.pk, "chats": team.chat.id, "agents": team.agent.pk}
    page = invited(root, "Ada Byron <ADA@example.com>, ada@example.org, o'neil@example.com", **places)
    assert text(page).count("Pass it on This server has no mail set up.") == 3
    names = ["ada2", "ada3", "oneil"]
    assert list(map(signs_in, links_on(page))) == names
    assert sorted(map(str, group.user_set.all())) == names
    assert sorted(map(str, team.agent.people.all())) == ["ada", *names]
    assert sorted(map(str, team.chat.members.exclude(user=None))) == ["ada", *names]
    assert User.objects.get(username="ada2").get_full_name() == "Ada Byron"
    assert links_on(root.get(page.wsgi_request.path)) == []


def test_each_is_mailed_their_own_link_and_a_refusal_stops_no_other(root, mailbox):
    mailbox.refusals["kim@example.com"] = ["550 No such user"]
    page = after_the_mail(root, invited(root, "kim@example.com, lee@example.org"))
    assert "Pass it on The mail server refused the address: 550 No such user" in text(page)
    assert "lee@example.org Mailed" in text(page)
    [letter] = mailbox.to("lee@example.org")
    assert letter["Subject"] == "root invites you to Elicit"
    assert re.findall(r"/accounts/\S+", letter.get_content()) == links_on(page)[1:]
    assert [
        signs_in(link, **ticks) for link, ticks in zip(links_on(page), ({}, {"tell": "email"}), strict=True)
    ] == [
        "kim",
        "lee",
    ]
    assert list(Contact.objects.values_list("address", "is_on")) == [("lee@example.org", True)]


def test_a_mail_server_that_is_down_loses_no_link_and_is_tried_again(root, mailbox, settings):
    settings.EMAIL_PORT = free_port()
    page = after_the_mail(root, invited(root, "kim@example.com, lee@example.org"))
    why = "Pass it on The mail server cannot be used: ConnectionRefusedError"
    assert text(page).count(why) == text(page).count("tried again") == 2
    assert signs_in(links_on(page)[0]) == "kim"

    settings.EMAIL_PORT = mailbox.port
    queue.retry(Delivery.objects.all())
    assert "kim@example.com Signed in lee lee@example.org Mailed" in text(after_the_mail(root, page))
    assert [recipients for recipients, _ in mailbox.mails] == [["lee@example.org"]]


def test_the_page_waits_for_no_mail_server_and_no_link_is_stored(root, mailbox):
    page = invited(root, "kim@example.com")
    assert "Being mailed" in text(page) and mailbox.mails == []
    assert links_on(page)[0].rpartition("/")[2] not in str(list(Delivery.objects.values()))


def test_an_address_is_matched_alike_on_every_database(root):
    User.objects.create(username="kim", email="kim@MÜNCHEN.example")
    assert "is the address of kim" in text(submit(root, INVITE, {"addresses": "kim@münchen.example"}))


def test_a_double_submit_invites_once_and_still_shows_the_links(root, mailbox):
    page = root.get(INVITE)
    first, second = (post(root, page, {"addresses": "kim@example.com"}) for _ in range(2))
    assert first.url == second.url and len(links_on(after_the_mail(root, root.get(second.url)))) == 1
    assert (len(mailbox.mails), User.objects.filter(email="kim@example.com").count()) == (1, 1)


def test_existing_accounts_are_named_before_they_join_anything(clerk, team):
    inviter = clerk("add_user", "change_user", "change_chat", "add_member")
    User.objects.create_user("mallory", "Kim@example.com", last_login="2020-01-01T00:00Z")
    User.objects.create_user("boss", "boss@example.com", is_staff=True)
    User.objects.create_user("gone", "gone@example.com", is_active=False)
    User.objects.create_user("late", "late@example.com")
    for twin in ("one", "two"):
        User.objects.create_user(twin, "shared@example.com")
    addresses = " ".join(f"{name}@example.com" for name in ("kim", "boss", "gone", "late", "shared", "new"))
    warned = submit(inviter, INVITE, {"addresses": f"{addresses}\r\nbob", "chats": team.chat.id})
    for caution in ("kim@example.com is the address of mallory", "gone is deactivated", "one, two", "“bob”"):
        assert caution in text(warned)
    assert team.chat.members.count() == 2 and not User.objects.filter(username="new").exists()

    page = inviter.get(go_ahead(inviter, warned).url)
    assert list(map(signs_in, links_on(page))) == ["late", "new"]
    assert sorted(map(str, team.chat.members.exclude(user=None))) == ["ada", "boss", "late", "mallory", "new"]


@pytest.mark.parametrize(
    ("addresses", "complaint"),
    [
        ("kim@example.com, lee@example", "“lee@example” is no email address."),
        ("kim", "There is no email address"),
        (" ".join(f"p{number}@example.com" for number in range(101)), "at most 100"),
    ],
    ids=["malformed", "none", "too many"],
)
def test_a_bad_list_invites_nobody_and_is_kept(root, addresses, complaint):
    refused = text(submit(root, INVITE, {"addresses": addresses}))
    assert complaint in refused and addresses in refused
    assert User.objects.count() == 1


def test_an_inviter_puts_people_only_where_they_could_anyway(root, clerk, team):
    places = {"groups": Group.objects.create(name="ops").pk, "chats": team.chat.id, "agents": team.agent.pk}
    page = invited(clerk("add_user", "change_user"), "kim@example.com", **places)
    kim = User.objects.get(username="kim")
    assert not (kim.groups.exists() or kim.agents.exists() or kim.member_set.exists())
    assert root.get(page.wsgi_request.path).status_code == 404
    for lesser in (clerk("add_user"), clerk("change_user")):
        assert lesser.post(INVITE, {"addresses": "lee@example.org"}).status_code == 403


def test_a_link_outlasts_scanners_and_a_weekend_but_not_a_week(root, monkeypatch):
    kim, lee = links_on(invited(root, "kim@example.com lee@example.org"))
    assert Client().head(kim).status_code == Client().get(kim).status_code == 200
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 6.9 * 86400)
    assert (signs_in(kim), signs_in(kim)) == ("kim", None)
    monkeypatch.setattr(time, "time", lambda: now + 7.1 * 86400)
    assert signs_in(lee) is None
    assert signs_in(re.sub(r"/\d{10}/", f"/{int(now) + 9 * 86400}/", lee)) is None


@pytest.mark.parametrize("change", [{"email": "kim@example.org"}, {"is_active": None}])
def test_a_link_that_went_astray_is_withdrawn(root, change):
    [link] = links_on(invited(root, "kim@example.com"))
    kims_page = address(User.objects.get(username="kim"))
    submit(root, kims_page, change)
    assert signs_in(link) is None
    anew = submit(root, kims_page, {"is_active": "on", "_link": "yes"}).context["secret"]
    assert (signs_in(link), signs_in(anew)) == (None, "kim")


def test_one_person_needs_no_address(root, team):
    added = submit(root, "/admin/auth/user/add/", {"username": "kim", "chats": team.chat.id})
    assert list(map(signs_in, links_on(root.get(added.url)))) == ["kim"]
    assert team.chat.members.filter(user__username="kim").exists()


def test_a_newcomer_is_told_what_comes_next_and_given_no_command_that_needs_a_key(root, team):
    newcomer = Client()
    [link] = links_on(invited(root, "kim@example.com"))
    assert "Staff add you to chats" in text(newcomer.post(link, follow=True))
    chats.add_member(team.chat, User.objects.get(username="kim"), by=SERVER)
    assert "Staff add you to chats" not in text(newcomer.get("/inbox"))
    assert "elicit demo" not in text(newcomer.get(f"/chats/{team.chat.id}"))


def test_making_a_link_saves_the_form_first(root, team):
    page = submit(root, address(team.person), {"first_name": "Ada", "_link": "yes"})
    assert signs_in(page.context["secret"]) == "ada"
    assert User.objects.get(username="ada").first_name == "Ada"
