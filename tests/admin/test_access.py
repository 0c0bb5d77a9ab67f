"""People, agents, chats and keys."""

import re

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.test import Client

from elicit_app.core import keys, messages, own_agents, people, sign_in
from elicit_app.core.caller import SERVER, Caller
from elicit_app.errors import Forbidden, Unauthenticated
from elicit_app.models import Agent, ApiKey, Chat, Event
from tests.admin.pages import address, submit, text
from tests.support.stored import everything_stored

KEYS = "/admin/elicit/apikey/"


def secret_in(response):
    return re.search(r'id="secret">([^<]+)<', response.text)[1]


def access_changes():
    return [event.data for event in Event.objects.filter(type=Event.Type.ACCESS_CHANGED, channel="admin")]


def test_a_new_person_gets_in_by_a_link_that_works_once(root):
    assert submit(root, "/admin/auth/user/add/", {"username": "grace"}).status_code == 302
    assert "already exists" in text(submit(root, "/admin/auth/user/add/", {"username": "Grace"}))
    grace = User.objects.get(username="grace")
    assert not grace.has_usable_password()

    assert root.get(address(grace, "link")).status_code == 405
    link = secret_in(root.post(address(grace, "link")))
    browser = Client()
    browser.post(link)
    assert browser.session["_auth_user_id"] == str(grace.pk)
    assert Client().post(link).status_code == 404
    assert "Made a sign-in link" in text(root.get(address(grace, "history")))


def test_an_inactive_person_gets_no_link(root):
    gone = User.objects.create_user("gone", is_active=False)
    assert "cannot sign in" in text(root.post(address(gone, "link"), follow=True))


def test_staff_cannot_raise_their_own_powers(root, clerk, team):
    manager = clerk("change_user")
    for person in (manager.user, team.person):
        assert submit(manager, address(person), {"is_superuser": "on", "is_staff": "on"}).status_code == 302
    assert list(User.objects.filter(is_superuser=True)) == [root.user]
    assert not User.objects.get(pk=team.person.pk).is_staff

    for page in ("link", "password", "change"):
        assert manager.post(address(root.user, page)).status_code == 403
    assert manager.post(address(team.person, "link")).status_code == 200
    assert clerk("view_user").post(address(team.person, "link")).status_code == 403


def test_a_superuser_cannot_lock_themselves_out(root):
    assert (
        submit(root, address(root.user), dict.fromkeys(("is_active", "is_staff", "is_superuser"))).status_code
        == 302
    )
    assert User.objects.filter(is_active=True, is_staff=True, is_superuser=True).get() == root.user


def test_deactivating_and_new_passwords_make_connections_prove_themselves(root, team):
    person, agent = (
        {"user_id": team.person.pk, "agent_id": None},
        {"user_id": None, "agent_id": team.agent.pk},
    )
    submit(root, address(team.person), {"email": "ada@example.com"})
    submit(
        root,
        address(team.person, "password"),
        {"usable_password": "true", "password1": "a", "password2": "b"},
    )
    assert access_changes() == []

    password = dict.fromkeys(("password1", "password2"), "correct horse battery")
    submit(root, address(team.person, "password"), {"usable_password": "true", **password})
    submit(root, address(team.person), {"is_active": None})
    submit(root, address(team.agent), {"is_active": None})
    assert access_changes() == [person, person, agent]


def test_the_admins_own_account_pages_go_the_chats_way(root):
    assert root.get("/admin/password_change/").url == "/settings"
    root.post("/admin/logout/")
    assert access_changes() == [{"user_id": root.user.pk, "agent_id": None}]


def test_grants_are_edited_from_either_end(root, team):
    submit(root, "/admin/elicit/agent/add/", {"name": "scout", "people": [team.person.pk]})
    assert set(team.person.agents.values_list("name", flat=True)) == {"deployer", "scout"}
    submit(root, address(team.person), {"granted_agents": None})
    assert not team.person.agents.exists()


def test_an_agent_key_is_shown_once_and_never_stored(root, team):
    response = root.post(f"{KEYS}add/", {"agent": team.agent.pk, "name": "ci", "user": team.person.pk})
    secret = secret_in(response)

    caller = keys.identify(secret)
    assert (caller.agent_id, caller.user_id) == (team.agent.pk, None)
    assert "no-store" in response["Cache-Control"]
    assert secret not in everything_stored() + repr(dict(root.session))
    assert "messages" not in response.cookies
    key = ApiKey.objects.get(name="ci")
    for path in (KEYS, address(key), address(team.agent)):
        page = root.get(path).text
        assert key.prefix in page
        assert secret not in page and key.digest not in page


def test_staff_cannot_make_or_move_a_persons_key(root, team):
    key = ApiKey.objects.get()
    assert "This field is required" in text(root.post(f"{KEYS}add/", {"user": team.person.pk}))
    assert root.post(address(key), {"user": team.person.pk}).status_code == 403
    submit(root, address(team.person), {"keys-TOTAL_FORMS": 1, "keys-0-name": "mine"})
    assert not ApiKey.objects.exclude(user=None).exists()


def test_revoking_asks_first_and_needs_its_permission(root, clerk, team):
    secret = keys.issue(team.person)
    revoke = {"action": "revoke", "_selected_action": team.person.keys.get().pk}
    viewer = clerk("view_apikey")
    assert "Revoke 1 key?" in text(root.post(KEYS, revoke))
    viewer.post(KEYS, revoke | {"confirmed": "yes"})
    assert viewer.post(f"{KEYS}add/", {"agent": team.agent.pk}).status_code == 403
    assert keys.identify(secret).name == "ada"

    root.post(KEYS, revoke | {"confirmed": "yes"})
    with pytest.raises(Unauthenticated):
        keys.identify(secret)
    assert access_changes() == [{"user_id": team.person.pk, "agent_id": None}]


@pytest.mark.parametrize(("path", "action"), [(KEYS, "revoke"), ("/admin/elicit/elicitation/", "cancel")])
def test_an_unreadable_selection_changes_nothing(root, path, action):
    page = root.post(path, {"action": action, "_selected_action": "x\0", "confirmed": "yes"}, follow=True)
    assert "The selection could not be read" in text(page)


def test_chats_and_members_change_through_the_core(root, team):
    members = {"people": team.person.pk, "agents": team.agent.pk}
    assert submit(root, "/admin/elicit/chat/add/", {"title": "Ops", **members}).status_code == 302
    chat = Chat.objects.get(title="Ops")
    messages.post(chat.id, "Hello", by=team.asker)

    assert submit(root, address(chat), {"title": "Night ops", "people": root.user.pk}).status_code == 302
    chat.refresh_from_db()
    assert (chat.title, sorted(map(str, chat.members.all()))) == ("Night ops", ["deployer", "root"])
    assert list(
        chat.events.filter(actor="root", channel="admin").order_by("seq").values_list("seq", "type")
    ) == [
        (1, "member.added"),
        (2, "member.added"),
        (4, "chat.updated"),
        (5, "member.added"),
        (6, "member.removed"),
    ]


def test_a_member_added_twice_is_there_once(root, team):
    response = submit(root, address(team.chat), {"people": [team.person.pk] * 2})
    assert response.status_code < 400
    assert team.chat.members.count() == 2


@pytest.mark.parametrize(
    ("rights", "left"),
    [
        (["view_member"], ["ada", "deployer"]),
        (["add_member"], ["ada", "bob", "deployer"]),
        (["delete_member"], ["deployer"]),
        (["add_member", "delete_member"], ["bob", "deployer"]),
    ],
)
def test_members_need_their_own_permissions(clerk, team, rights, left):
    editor, bob = clerk("change_chat", *rights), User.objects.create_user("bob")
    page = text(editor.get(address(team.chat)))
    assert "ada" in page and "deployer" in page
    assert ("bob" in page) == ("add_member" in rights)
    for ticked in (None, bob.pk):
        submit(editor, address(team.chat), {"people": ticked})
    assert sorted(map(str, team.chat.members.all())) == left


def test_nothing_that_history_points_at_can_be_deleted(root, team):
    for row in (*team.parties, ApiKey.objects.get()):
        assert root.post(address(row, "delete"), {"post": "yes"}).status_code == 403
        listing = address(row).removesuffix(f"{row.pk}/change/")
        root.post(listing, {"action": "delete_selected", "_selected_action": row.pk, "post": "yes"})
        row.refresh_from_db()
    assert Agent.objects.count() == Chat.objects.count() == 1


def test_a_grant_moves_to_another_agent(root, team):
    scout = Agent.objects.create(name="scout")
    submit(root, address(team.person), {"granted_agents": [scout.pk, Agent.objects.create(name="third").pk]})
    assert set(team.person.agents.values_list("name", flat=True)) == {"scout", "third"}
    submit(root, address(scout), {"people": None})
    assert set(team.person.agents.values_list("name", flat=True)) == {"third"}


def test_a_superuser_gives_and_takes_powers(root, team):
    group, permission = Group.objects.create(name="Editors"), Permission.objects.get(codename="add_template")
    submit(
        root, address(team.person), {"is_staff": "on", "groups": group.pk, "user_permissions": permission.pk}
    )
    person = User.objects.get(pk=team.person.pk)
    assert (person.is_staff, person.groups.get(), person.user_permissions.get()) == (True, group, permission)
    submit(root, address(person), {"groups": None, "user_permissions": None})
    assert not person.groups.exists() and not person.user_permissions.exists()


def test_a_password_set_by_staff_works(root, team):
    password = dict.fromkeys(("password1", "password2"), "correct horse battery")
    submit(root, address(team.person, "password"), {"usable_password": "true", **password})
    assert User.objects.get(pk=team.person.pk).check_password("correct horse battery")


def test_an_edit_does_not_undo_what_changed_beside_it(team):
    link = sign_in.link(team.person)
    assert Client().post(link).status_code == 302
    team.person.email = "ada@example.com"
    people.update(team.person, ["email"], by=SERVER)
    assert Client().post(link).status_code == 404


def test_only_its_owner_or_staff_revoke_a_key(clerk, team):
    for stranger in (team.person, clerk("view_apikey").user):
        with pytest.raises(Forbidden):
            keys.revoke(ApiKey.objects.get(), by=Caller.person(stranger))
    assert keys.identify(team.secret).name == "deployer"


@pytest.mark.parametrize("kind", [User, Agent, Group])
@pytest.mark.parametrize("name", ["Émile", "ÉMILE", "émile"])
def test_a_name_is_refused_in_any_case_on_adding_and_renaming(root, kind, name):
    field = "username" if kind is User else "name"
    first, second = (kind.objects.create(**{field: one}) for one in ("Émile", "other"))
    for path in (address(second), address(second).replace(f"{second.pk}/change", "add")):
        assert "with that name already exists" in text(submit(root, path, {field: name}))
    assert submit(root, address(first), {field: name}).status_code == 302
    assert str(kind.objects.get(pk=first.pk)) == name


def test_names_that_already_differ_only_in_case_can_still_be_saved(root, team):
    twin = User.objects.create_user("Ada")
    assert submit(root, address(twin), {"email": "twin@example.com"}).status_code == 302


@pytest.mark.parametrize(("name", "fault"), [("ada\u3164", "already exists"), ("\u3164", "can be seen")])
def test_a_letter_that_draws_nothing_makes_no_new_name(root, team, name, fault):
    assert fault in text(submit(root, "/admin/auth/user/add/", {"username": name}))


@pytest.mark.parametrize("name", ["@ops", "\uff20ops"])
def test_no_name_passes_for_a_group(root, team, name):
    for path in (address(team.person), "/admin/auth/user/add/"):
        assert "marks a group" in text(submit(root, path, {"username": name}))
    assert "Leave out the @" in text(submit(root, "/admin/auth/group/add/", {"name": name}))


def test_passwords_that_are_off_cannot_be_set(root, team, settings):
    assert "Set password" in text(root.get(address(team.person)))
    settings.ELICIT_PASSWORDS = False
    assert "password" not in text(root.get(address(team.person))).lower()
    assert root.get(address(team.person, "password")).status_code == 403


def test_staff_turn_off_peoples_own_agents(clerk, team):
    setter = clerk("change_sitesettings")
    page = setter.get("/admin/elicit/sitesettings/").url
    assert submit(setter, page, {"own_agents": None}).status_code == 302
    with pytest.raises(Forbidden):
        own_agents.connect("laptop", by=team.answerer)
    submit(setter, page, {"own_agents": "on"})
    assert own_agents.connect("laptop", by=team.answerer).is_new


def test_an_agents_owner_can_be_cleared_but_not_chosen(root, team):
    agent = own_agents.connect("laptop", by=team.answerer).agent
    assert submit(root, address(agent), {"owner": root.user.pk}).status_code == 200
    submit(root, address(team.agent), {"owner": root.user.pk})
    assert submit(root, address(agent), {"owner": ""}).status_code == 302
    assert not Agent.objects.exclude(owner=None).exists()
