"""Chromium, a real server and a real provider."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.sign_on.parties import SIGN_ON, Visitor, account
from tests.support.browser import card, expect_status, press


def begin(page, address):
    page.goto(address)
    page.get_by_role("link", name=SIGN_ON).click()


def type_login(page, subject):
    page.get_by_label("Login").fill(subject)
    press(page, "Continue")


def expect_signed_in(page, name):
    expect(page.locator(".whoami")).to_contain_text(name)


def expect_refused(page, server, why):
    expect(page.get_by_role("alert")).to_contain_text(why)
    assert page.request.get(f"{server.url}/inbox", max_redirects=0).status == 302


def test_a_newcomer_signs_on_and_lands_where_they_were_going(tabs, server, provider):
    subject, page = provider.person(), tabs.blank()
    begin(page, f"{server.url}/rules?a=1&b=%C3%A9")
    type_login(page, subject)
    expect_signed_in(page, subject)
    assert page.url == f"{server.url}/rules?a=1&b=%C3%A9"
    stored = {"name": subject, "email": f"{subject}@acme.test", "groups": [], "has_powers": False}
    assert account(server, subject) == stored
    assert page.request.get(f"{server.url}/admin/").status == 403


@pytest.mark.parametrize(
    ("claim", "wrong"), [("iss", "http://localhost/other"), ("aud", "another-app"), ("nonce", "another")]
)
def test_a_token_with_a_wrong_claim_is_refused(tabs, server, provider, linked, claim, wrong):
    provider.arrange(token={"claims": {claim: wrong}})
    page, logged = tabs.blank(), len(server.log)
    begin(page, f"{server.url}/settings")
    type_login(page, linked.subject)
    expect_refused(page, server, "could not be used")
    assert re.search(f"A sign-on failed: invalid_claim.*'{claim}'", server.log[logged:])

    # The same way of remaking a token gets in once the claim is right.
    provider.arrange(token={"claims": {}})
    page.get_by_role("link", name="Try again").click()
    expect_signed_in(page, linked.user)
    assert page.url == f"{server.url}/settings"


def test_a_wrong_state_is_refused(tabs, server, linked):
    page = tabs.blank()
    page.goto(f"{server.url}/accounts/login/")
    at_provider = page.request.get(f"{server.url}/accounts/sign-on/", max_redirects=0).headers["location"]
    page.goto(re.sub(r"state=\w+", "state=another", at_provider))
    type_login(page, linked.subject)
    expect_refused(page, server, "began in another browser")


def test_a_deactivated_account_is_refused(tabs, server, provider, linked):
    server.django(f"User.objects.filter(username={linked.user!r}).update(is_active=False)")
    provider.person(linked.subject, groups=["oncall"])
    page = tabs.blank()
    begin(page, server.url)
    type_login(page, linked.subject)
    expect_refused(page, server, "deactivated")
    assert account(server, linked.subject)["groups"] == []


def test_refusing_at_the_provider_gives_a_calm_page(tabs, server):
    page = tabs.blank()
    begin(page, server.url)
    press(page, "Refuse")
    expect_refused(page, server, "cancelled or refused")


@pytest.mark.browser_only
def test_two_tabs_a_double_tap_and_back(tabs, server, linked):
    first = tabs.blank()
    second = first.context.new_page()
    begin(first, f"{server.url}/rules")
    second.goto(f"{server.url}/settings")
    second.get_by_role("link", name=SIGN_ON).dblclick()
    expect(second.get_by_label("Login")).to_be_visible()
    with first.expect_request("**/callback?*") as callback:
        type_login(first, linked.subject)
    expect(first).to_have_url(f"{server.url}/rules")
    type_login(second, linked.subject)
    expect(second).to_have_url(f"{server.url}/settings")

    first.goto(callback.value.url)
    expect(first.get_by_text(f"You are still signed in as {linked.user}")).to_be_visible()
    press(first, "Sign out")
    expect(first.get_by_role("link", name=SIGN_ON)).to_be_visible()
    first.goto(callback.value.url)
    expect_refused(first, server, "was used already")


@pytest.mark.browser_only
@pytest.mark.parametrize("where", ["in that tab", "in another tab"])
def test_a_half_typed_answer_outlasts_the_sign_in(tabs, server, linked, where):
    question, page = linked.ask(), tabs.blank()
    begin(page, f"{server.url}/chats/{linked.chat_id}")
    type_login(page, linked.subject)
    expect(page.locator("#connection")).to_have_attribute("data-state", "live")
    box = card(page, question).get_by_role("textbox").first
    box.fill("Half an ans")
    [session] = [one["value"] for one in page.context.cookies() if one["name"] == "elicit_session"]
    server.django(
        f"from django.contrib.sessions.models import Session\nSession.objects.get(pk={session!r}).delete()"
    )
    press(card(page, question), "Confirm")
    expect(page.get_by_text("Your drafts are kept.")).to_be_visible()

    other = page if where == "in that tab" else page.context.new_page()
    begin(other, page.url)
    expect_signed_in(other, linked.user)
    page.bring_to_front()
    expect(page.locator("#connection")).to_have_attribute("data-state", "live")
    expect(box).to_have_value("Half an ans")
    assert linked.get(question)["status"] == "PENDING"
    press(card(page, question), "Confirm")
    expect_status(card(page, question), "ACCEPTED")
    assert linked.get(question)["content"] == {"answer": "Half an ans"}


def test_linking_from_settings_asks_who_is_there_and_can_be_undone(tabs, server, provider, world, linked):
    subject, page = provider.person(), tabs.blank()
    # The provider remembers a colleague on this computer.
    begin(page, server.url)
    type_login(page, linked.subject)
    press(page, "Sign out")
    expect(page.get_by_role("link", name=SIGN_ON)).to_be_visible()

    tabs.visit(page, world, "/settings")
    press(page, "Link Acme ID")
    expect(page.get_by_label("Login")).to_be_visible()
    page.go_back()
    page.get_by_role("button", name="Link Acme ID").press("Enter")
    type_login(page, subject)
    expect(page.get_by_text(f"You can now sign in with Acme ID, as {subject}@acme.test")).to_be_in_viewport()
    assert account(server, subject)["name"] == world.user
    press(page, "Unlink")
    expect(page.get_by_text("Acme ID is unlinked")).to_be_visible()
    assert account(server, subject) is None


def test_an_invited_person_ends_up_signing_on_with_passwords_off(tabs, closed, provider):
    subject, page = provider.person(), tabs.blank()
    name = f"invited-{subject}"
    invitation = closed.django(
        "from elicit_app.core import invitations\n"
        f"person = User.objects.create_user({name!r}, '{subject}@acme.test')\n"
        "result = invitations.link(person, invitations.deadline())"
    )
    begin(page, closed.url)
    type_login(page, subject)
    expect_refused(page, closed, "No account here is linked to yours")

    page.goto(closed.url + invitation)
    page.locator("button.primary").click()
    # By key, since a click this soon, where the last button was, counts as a second tap.
    page.get_by_role("button", name="Link Acme ID").press("Enter")
    type_login(page, subject)
    press(page, "Sign out")
    expect(page.get_by_label("Password")).to_have_count(0)
    page.get_by_role("link", name=SIGN_ON).click()
    expect_signed_in(page, name)


def test_a_clash_offers_a_new_account_once(tabs, server, provider, world):
    subject, page = provider.person(preferred_username=world.user), tabs.blank()
    begin(page, f"{server.url}/rules")
    type_login(page, subject)
    expect_refused(page, server, f"already has the name {world.user}")
    assert Axe().run(page).violations_count == 0
    page.get_by_role("button", name=f"Make a new account as {world.user}2").dblclick()
    expect_signed_in(page, f"{world.user}2")
    assert page.url == f"{server.url}/rules"
    assert Visitor(server, world.session).name() == world.user
