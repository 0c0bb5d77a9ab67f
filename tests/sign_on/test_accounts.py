"""Which account a sign-on leads to: joining, clashes, linking, unlinking and groups."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from tests.sign_on.parties import Visitor, account, sign_in_link, words
from tests.support.sockets import frames_until, open_socket
from tests.support.world import World


@pytest.mark.parametrize(
    ("claims", "stored_email"),
    [
        ({"email": "A1@ACME.test"}, "A1@ACME.test"),
        ({"email": "a2@acme.test", "email_verified": "true"}, "a2@acme.test"),
        ({"email_verified": False, "groups": ["Night shift"]}, ""),
        ({"email": None, "groups": "Night shift"}, ""),
        ({"email_verified": False}, None),
        ({"email_verified": "false"}, None),
        ({"email_verified": None}, None),
        ({"email": "acme.test"}, None),
        ({"email": "a@notacme.test"}, None),
        ({"email": "a@acme.test@other.test"}, None),
        ({"email": ["a@acme.test"], "groups": "Night shifts"}, None),
    ],
)
def test_who_may_join(server, provider, visitor, claims, stored_email):
    subject = provider.person(**claims)
    page = visitor.sign_on(subject)
    if stored_email is None:
        assert (page.status_code, visitor.name(), account(server, subject)) == (403, None, None)
        assert f"sign-on ID: {subject}" in words(page)
    else:
        assert (visitor.name(), account(server, subject)["email"]) == (subject, stored_email)


def test_a_verdict_on_one_address_does_not_verify_another(provider, visitor):
    subject = provider.person(email="someone@other.test")
    provider.arrange(token={"claims": {"email": "boss@acme.test"}})
    assert visitor.sign_on(subject).status_code == 403


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({"preferred_username": "@Zoë <b>O'Neil\0"}, "Zoë-b-O-Neil"),
        ({"preferred_username": 7, "email": "kim.lee@acme.test"}, "kim.lee"),
        ({"preferred_username": "n" * 300, "given_name": "g" * 300}, "n" * 140),
    ],
    ids=["odd", "missing", "long"],
)
def test_any_name_becomes_a_user_name(provider, visitor, claims, name):
    visitor.sign_on(provider.person(**claims))
    assert visitor.name() == name


def test_a_newcomer_passes_for_no_person_and_no_agent(provider, visitor, world):
    twin = visitor.sign_on(provider.person(preferred_username=f"{world.user}\u3164"))
    assert (twin.status_code, visitor.name()) == (409, None)
    visitor.sign_on(provider.person(preferred_username=world.agent_name))
    assert visitor.name() == f"{world.agent_name}2"


def test_only_the_subject_and_issuer_say_who_someone_is(server, provider, linked, world):
    server.django(f"User.objects.filter(username={world.user!r}).update(email='{world.user}@acme.test')")
    provider.person(linked.subject, preferred_username=world.user, email=f"{world.user}@acme.test")
    visitor = Visitor(server)
    visitor.sign_on(linked.subject)
    assert visitor.name() == linked.user

    server.django(f"Identity.objects.filter(subject={linked.subject!r}).update(issuer='https://old.test')")
    visitor = Visitor(server)
    assert (visitor.sign_on(linked.subject).status_code, visitor.name()) == (409, None)
    Visitor(server, linked.session).link(linked.subject)
    visitor.sign_on(linked.subject)
    assert visitor.name() == linked.user


@pytest.mark.parametrize("claim", ["preferred_username", "email"])
def test_a_clash_never_gives_that_account(server, provider, visitor, world, claim):
    theirs = {"preferred_username": world.user, "email": f"{world.user}@acme.test"}
    stored = f"User.objects.filter(username={world.user!r})"
    server.django(f"{stored}.update(email={theirs['email']!r})")
    subject = provider.person(**{claim: theirs[claim].upper()})
    page = visitor.sign_on(subject)
    assert (page.status_code, visitor.name(), account(server, subject)) == (409, None, None)

    server.django(f"{stored}.update(is_active=False)")
    assert "A deactivated account" in words(visitor.press(page, "Make a new account"))
    server.django(f"{stored}.update(is_active=True)")
    page = visitor.sign_on(subject)
    other = Visitor(server)
    other.cookies.set("csrftoken", visitor.cookies["csrftoken"])
    assert other.press(page, "Make a new account").status_code == 400
    visitor.press(page, "Make a new account")
    assert visitor.name() == (subject if claim == "email" else f"{world.user.upper()}2")


def test_first_sign_ons_at_once_make_one_account(server, provider):
    subject, visitors = provider.person(groups=["oncall"]), [Visitor(server) for _ in range(4)]
    ways_back = [one.way_back(subject, one.get("/accounts/sign-on/")) for one in visitors]
    with ThreadPoolExecutor() as pool:
        list(pool.map(Visitor.get, visitors, ways_back))
    assert [one.name() for one in visitors] == [subject] * 4


def test_groups_follow_the_claim_and_others_are_left_alone(server, provider, linked):
    server.django(f"User.objects.get(username={linked.user!r}).groups.create(name='{linked.user} club')")
    for claim, faults, expected in [
        (["oncall", "sre", "unmanaged", 7, {}], {}, ["Platform", "oncall"]),
        (["CN=ops,DC=acme"], {"claims_in_token": True}, ["Platform"]),
        ("oncall", {}, ["oncall"]),
        (
            ["oncall", "Platform"],
            {"token": {"claims": {"email": "only-groups-in@userinfo.test"}}},
            ["oncall"],
        ),
        (None, {}, []),
    ]:
        provider.person(linked.subject, groups=claim)
        provider.arrange(**faults)
        Visitor(server).sign_on(linked.subject)
        assert account(server, linked.subject)["groups"] == [*expected, f"{linked.user} club"]


def test_a_sign_on_gives_and_takes_the_right_to_answer_for_a_group(server, provider, linked):
    def sign_on(groups):
        provider.person(linked.subject, groups=groups)
        Visitor(server).sign_on(linked.subject)

    sign_on(["oncall"])
    question = linked.ask(assignees=["@oncall"])
    sign_on([])
    assert linked.respond(question, content={"answer": "yes"}).status_code == 403
    sign_on(["oncall"])
    assert linked.respond(question, content={"answer": "yes"}).status_code == 200

    staff = Visitor(server, World(server, staff=True).session)
    group = server.django(f"result = User.objects.get(username={linked.user!r}).groups.get().pk")
    assert "Acme ID sets who is in" in words(staff.get(f"/admin/auth/group/{group}/change/"))
    assert "Acme ID" not in words(staff.get("/admin/auth/group/add/"))
    assert "oncall set by Acme ID at each sign-on" in words(staff.get("/admin/auth/user/invite/"))


def test_a_claim_gives_no_group_that_carries_permissions(server, provider, visitor):
    server.django(
        "from django.contrib.auth.models import Group, Permission\n"
        "Group.objects.create(name='Auditors').permissions.add(Permission.objects.get(codename='view_user'))"
    )
    subject = provider.person(groups=["auditors", "oncall"])
    visitor.sign_on(subject)
    assert (account(server, subject)["groups"], account(server, subject)["has_powers"]) == (["oncall"], False)
    assert "adds nobody to the group 'Auditors'" in server.log


def test_signing_on_while_signed_in_links_nothing(server, provider, world):
    subject, visitor = provider.person(), Visitor(server, world.session)
    assert "Link your account" in words(visitor.get("/accounts/sign-on/link"))
    visitor.sign_on(subject)
    assert visitor.name() == account(server, subject)["name"] == subject


def test_a_link_is_made_only_for_the_person_who_asked(server, provider, world):
    subject, visitor = provider.person(), Visitor(server, world.session)
    way_back = visitor.way_back(subject, visitor.begin_linking())
    visitor.cookies.set("elicit_session", World(server).session, domain="127.0.0.1")
    assert "signed out of Elicit meanwhile" in words(visitor.get(way_back))
    assert account(server, subject) is None


def test_linking_under_another_host_name_says_where_to_go(server, world):
    visitor = Visitor(server, world.session)
    visitor.headers.update({"Host": f"localhost:{server.port}", "Origin": f"http://localhost:{server.port}"})
    assert f"sign in at {server.url}" in words(visitor.press(visitor.get("/settings"), "Link"))


def test_someone_elses_identity_cannot_be_linked_and_ones_own_is_kept(server, provider, linked):
    subject, visitor = provider.person(), Visitor(server)
    visitor.sign_on(subject)
    assert "linked to someone else" in words(visitor.link(linked.subject))
    assert [account(server, one)["name"] for one in (subject, linked.subject)] == [subject, linked.user]


def test_the_only_way_in_can_be_replaced_but_not_unlinked(server, provider, visitor):
    subject, other = provider.person(), provider.person()
    visitor.sign_on(subject)
    assert "It is your only way in" in words(visitor.get("/settings"))
    fields = {"subject": subject, "csrfmiddlewaretoken": visitor.cookies["csrftoken"]}
    assert "no way to sign in" in words(visitor.post("/accounts/sign-on/unlink", data=fields))
    visitor.link(other)
    assert (account(server, subject), account(server, other)["name"]) == (None, subject)
    assert visitor.name() == subject


def test_unlinking_signs_out_the_other_browsers_that_it_let_in(server, linked):
    here, elsewhere, by_password = Visitor(server), Visitor(server), Visitor(server, linked.session)
    here.sign_on(linked.subject)
    elsewhere.sign_on(linked.subject)
    with open_socket(linked, cookie=elsewhere.cookies["elicit_session"], origin=server.url) as socket:
        here.press(here.get("/settings"), "Unlink")
        with pytest.raises(ConnectionClosed):
            frames_until(socket, "never")
    assert [one.name() for one in (here, elsewhere, by_password)] == [linked.user, None, linked.user]


def test_a_sign_in_link_offers_linking_until_it_is_done(server, world, linked):
    for person, is_offered in ((world, True), (linked, False)):
        visitor = Visitor(server)
        page = visitor.press(visitor.get(sign_in_link(server, person.user)), "Sign in as")
        assert ("link your account" in words(page)) == is_offered


def test_staff_link_and_unlink_a_person(server, provider, visitor, linked):
    staff, subject = Visitor(server, World(server, staff=True).session), provider.person(email="a@other.test")
    name = f"new-{subject}"
    person = f"/admin/auth/user/{server.django(f'result = User.objects.create_user({name!r}).pk')}"
    assert f'href="{person}/sign-on/"' in staff.get(f"{person}/change/").text
    unlinked = staff.get(f"{person}/sign-on/")
    assert f"linked to {linked.user}" in words(staff.press(unlinked, "Link", subject=linked.subject))
    staff.press(unlinked, "Link", subject=f" {subject} ")
    visitor.sign_on(subject)
    assert visitor.name() == name

    assert "out of date" in words(staff.press(unlinked, "Link", subject="another"))
    page = staff.get(f"{person}/sign-on/")
    assert "They have no other way in" in words(page)
    staff.press(page, "Unlink")
    assert (visitor.name(), account(server, subject)) == (None, None)
    history = words(staff.get(f"{person}/history/"))
    assert all(f"{verb} the sign-on subject {subject}" in history for verb in ("Linked", "Unlinked"))
