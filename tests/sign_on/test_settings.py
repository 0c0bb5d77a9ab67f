"""Unset, half set, and with passwords off."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest
from django.core.exceptions import ImproperlyConfigured

from elicit_app.sign_on import claims
from project import sign_on
from tests.sign_on.parties import Visitor, sign_in_link, words
from tests.support.server import ROOT, Server
from tests.support.world import PASSWORD, World

pytestmark = pytest.mark.runs_once

ENOUGH = {
    "ELICIT_OIDC_ISSUER": "https://id.acme.test/staff/",
    "ELICIT_OIDC_CLIENT_ID": "elicit",
    "ELICIT_OIDC_CLIENT_SECRET": "made-up",
}


def read(monkeypatch, variables):
    monkeypatch.setattr(os, "environ", variables)
    provider = sign_on.provider()
    return provider, sign_on.passwords_are_on(provider)


def test_the_defaults_let_nobody_join_and_keep_passwords(monkeypatch):
    provider, has_passwords = read(monkeypatch, ENOUGH)
    assert (provider.issuer, provider.name, has_passwords) == (
        ENOUGH["ELICIT_OIDC_ISSUER"],
        "id.acme.test",
        True,
    )
    assert not (
        provider.anyone_joins or provider.joining_domains or provider.joining_groups or provider.groups
    )
    assert "made-up" not in repr(provider)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, " ") for name in ENOUGH),
        ("ELICIT_OIDC_ISSUER", "id.acme.test"),
        ("ELICIT_OIDC_ISSUER", "http://id.acme.test"),
        ("ELICIT_OIDC_ISSUER", "https://id.acme.test:port"),
        ("ELICIT_OIDC_ISSUER", "https://id.acme.test/.well-known/openid-configuration"),
        ("ELICIT_OIDC_JOIN", "acme.test"),
        ("ELICIT_OIDC_JOIN", "domain:@acme.test"),
        ("ELICIT_OIDC_JOIN", "nobody, anyone"),
        ("ELICIT_OIDC_JOIN", "group:"),
        ("ELICIT_OIDC_GROUPS", "sre="),
        ("ELICIT_OIDC_GROUPS", "@oncall"),
        ("ELICIT_OIDC_SESSION_HOURS", "721"),
        ("ELICIT_PASSWORDS", "no"),
    ],
)
def test_a_bad_value_is_refused_by_name(monkeypatch, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^{name} must"):
        read(monkeypatch, {**ENOUGH, name: value})


@pytest.mark.parametrize(("name", "value"), [("ELICIT_OIDC_JOIN", "anyone"), ("ELICIT_PASSWORDS", "off")])
def test_half_a_configuration_stops_the_start_with_one_line(tmp_path, name, value):
    refused = Server(tmp_path, **{name: value}).manage("serve", "--port", "0")
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert name in refused.stderr and "ELICIT_OIDC_ISSUER" in refused.stderr


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["sre"]}}),
        ("https://acme.test/groups", {"https://acme.test/groups": ["sre"]}),
    ],
)
def test_the_groups_claim_can_be_nested_or_namespaced(monkeypatch, settings, name, said):
    settings.ELICIT_OIDC = replace(read(monkeypatch, ENOUGH)[0], groups_claim=name)
    assert claims.read({"sub": "a", "groups": ["other"], **said}, {}).groups == ["sre"]


def test_unset_nothing_shows(root):
    for path in ("/accounts/login/", "/settings", f"/admin/auth/user/{root.user.pk}/change/"):
        assert "sign-on" not in root.get(path).text
    for path in ("/accounts/sign-on/", "/accounts/sign-on/callback", "/accounts/sign-on/link"):
        assert root.get(path).status_code == 404


def test_unset_nothing_is_imported(tmp_path):
    program = "import sys, project.asgi, project.urls; print(*sys.modules)"
    options = {"env": Server(tmp_path).environment, "cwd": ROOT, "capture_output": True, "text": True}
    modules = subprocess.run([sys.executable, "-c", program], **options).stdout.split()
    assert "elicit_app.urls" in modules
    assert [name for name in modules if name.startswith(("authlib", "joserfc", "elicit_app.sign_on"))] == []


@pytest.fixture
def operator(closed):
    """A superuser whose password is from before they were turned off."""
    world = World(closed, user="operator", staff=True)
    world.id = closed.django(
        f"user = User.objects.get(username='operator'); user.set_password({PASSWORD!r}); user.save()\n"
        "result = user.pk"
    )
    return world


def test_with_passwords_off_none_is_taken(closed, operator):
    visitor = Visitor(closed)
    page = visitor.get("/admin/")
    assert (page.url.path, 'type="password"' in page.text) == ("/accounts/login/", False)
    visitor.cookies.set("csrftoken", "t" * 32)
    fields = {"username": operator.user, "password": PASSWORD, "csrfmiddlewaretoken": "t" * 32}
    assert "Passwords are turned off" in words(visitor.post("/accounts/login/", data=fields))
    visitor.post("/admin/login/", data=fields)
    assert visitor.name() is None


def test_with_passwords_off_a_link_lets_the_operator_in_and_none_is_set(closed, operator):
    visitor, new = Visitor(closed), "another long password"
    link = closed.manage("signin_link", operator.user).stdout.strip()
    visitor.press(visitor.get(link), "Sign in as")
    assert visitor.get("/admin/").url.path == "/admin/"
    assert 'type="password"' not in visitor.get("/settings").text

    fields = dict.fromkeys(("password1", "password2", "new_password1", "new_password2"), new)
    fields |= {"old_password": PASSWORD, "csrfmiddlewaretoken": visitor.cookies["csrftoken"]}
    assert visitor.post("/settings/password", data=fields).status_code == 403
    visitor.post(f"/admin/auth/user/{operator.id}/password/", data=fields)
    refused = closed.manage(
        "provision", "--user", operator.user, "--agent", "a", "--password-stdin", stdin=new
    )
    assert (refused.returncode, "ELICIT_PASSWORDS" in refused.stderr) == (1, True)
    assert closed.django(f"result = User.objects.get(pk={operator.id}).check_password({PASSWORD!r})")


def test_with_passwords_off_an_old_one_is_no_way_in(closed, provider, operator):
    visitor = Visitor(closed)
    visitor.press(visitor.get(sign_in_link(closed, operator.user)), "Sign in as")
    page = visitor.link(provider.person())
    assert "It is your only way in, so you cannot unlink it." in words(page)
