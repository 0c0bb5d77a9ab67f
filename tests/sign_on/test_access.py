"""The access matrix of the routes that exist only with sign-on."""

import pytest

from tests.sign_on.parties import Visitor, account
from tests.support.world import World

ROLES = ["stranger", "agent's key", "personal key", "person", "viewer", "manager", "superuser"]
SIGN_IN = "to sign-in"
SIGNED_OUT = [SIGN_IN] * 3
PAGES = {
    "GET /accounts/sign-on/": [302] * 7,
    "POST /accounts/sign-on/": [405] * 7,
    "GET /accounts/sign-on/callback?state=a&code=b": [400, 400, 400, 302, 302, 302, 302],
    "POST /accounts/sign-on/join": [400, 400, 400, 302, 302, 302, 302],
    "GET /accounts/sign-on/link": [*SIGNED_OUT, 200, 200, 200, 200],
    "POST /accounts/sign-on/link": [*SIGNED_OUT, 200, 200, 200, 200],
    "GET /accounts/sign-on/unlink": [405] * 7,
    "POST /accounts/sign-on/unlink": [*SIGNED_OUT, 302, 302, 302, 302],
    "GET /admin/auth/user/{person}/sign-on/": [*SIGNED_OUT, SIGN_IN, 200, 200, 200],
    "POST /admin/auth/user/{person}/sign-on/": [*SIGNED_OUT, SIGN_IN, 403, 200, 200],
    "POST /admin/auth/user/{viewer}/sign-on/": [*SIGNED_OUT, SIGN_IN, 403, 403, 200],
    "POST /admin/auth/user/{superuser}/sign-on/": [*SIGNED_OUT, SIGN_IN, 403, 403, 200],
}
TOKEN = "t" * 32


@pytest.fixture(scope="module")
def cast(open_server):
    worlds = {role: World(open_server, staff=role == "superuser") for role in ROLES[3:]}
    for role, codename in (("viewer", "view_user"), ("manager", "change_user")):
        open_server.django(
            "from django.contrib.auth.models import Permission\n"
            f"user = User.objects.get(username={worlds[role].user!r}); user.is_staff = True; user.save()\n"
            f"user.user_permissions.add(Permission.objects.get(codename={codename!r}))"
        )
    find = "result = User.objects.get(username={!r}).pk"
    ids = {role: open_server.django(find.format(world.user)) for role, world in worlds.items()}
    return worlds, ids


def send(server, worlds, role, call, *, token=TOKEN, **fields):
    keys = {"agent's key": worlds["superuser"].agent_key, "personal key": worlds["superuser"].user_key}
    session = worlds[role].session if role in worlds else ""
    headers = {
        "Cookie": f"elicit_session={session}; csrftoken={TOKEN}",
        "X-CSRFToken": token,
        "Accept": "*/*",
    }
    if role in keys:
        headers["Authorization"] = f"Bearer {keys[role]}"
    with Visitor(server) as visitor:
        reply = visitor.request(*call.split(), headers=headers, data=fields, follow_redirects=False)
    return SIGN_IN if "/login/" in reply.headers.get("Location", "") else reply.status_code


@pytest.mark.parametrize("call", PAGES)
def test_pages(server, cast, call):
    worlds, ids = cast
    statuses = {role: send(server, worlds, role, call.format(**ids)) for role in ROLES}
    assert statuses == dict(zip(ROLES, PAGES[call], strict=True))
    if call.startswith("POST"):
        assert send(server, worlds, "superuser", call.format(**ids), token="u" * 32) == 403


def test_staff_cannot_link_themselves_to_someone_stronger(server, provider, cast):
    worlds, ids = cast
    subject, call = provider.person(), f"POST /admin/auth/user/{ids['superuser']}/sign-on/"
    assert send(server, worlds, "manager", call, subject=subject) == 403
    assert account(server, subject) is None
