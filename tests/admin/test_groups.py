import pytest
from django.contrib.auth.models import Group, Permission, User

from tests.admin.pages import address, submit, text

GROUPS = "/admin/auth/group/"


@pytest.fixture
def auditors(db):
    group = Group.objects.create(name="auditors")
    group.permissions.add(Permission.objects.get(codename="view_elicitation"))
    return group


def test_members_are_set_and_seen_from_both_ends(clerk, team):
    organiser, bob = clerk("add_group", "change_group", "change_user"), User.objects.create_user("bob")
    assert (
        submit(organiser, f"{GROUPS}add/", {"name": "oncall", "members": team.person.pk}).status_code == 302
    )
    group = Group.objects.get()
    submit(organiser, address(bob), {"groups": group.pk})
    assert "oncall ada, bob" in text(organiser.get(GROUPS))
    assert "ada, bob" in text(clerk("view_group").get(address(group)))

    submit(organiser, address(group), {"name": "nights", "members": bob.pk})
    listed = organiser.get("/admin/auth/user/", {"groups__id__exact": group.pk})
    assert list(listed.context["cl"].result_list) == [bob] and "bob - nights" in text(listed)


def test_a_superuser_gives_a_group_permissions(root, team):
    permission = Permission.objects.get(codename="view_chat")
    submit(
        root, f"{GROUPS}add/", {"name": "viewers", "members": team.person.pk, "permissions": permission.pk}
    )
    assert User.objects.get(pk=team.person.pk).has_perm("elicit.view_chat")


def test_no_way_of_joining_hands_out_permissions(clerk, team, auditors):
    organiser = clerk(
        *(f"{verb}_{kind}" for verb in ("add", "change", "delete") for kind in ("group", "user"))
    )
    plain, permission = Group.objects.create(name="plain"), auditors.permissions.get()
    assert "only a superuser can change it" in text(organiser.get(address(auditors)))
    assert submit(organiser, address(auditors), {"members": organiser.user.pk}).status_code == 403
    assert organiser.post(address(auditors, "delete"), {"post": "yes"}).status_code == 403
    for path, fields in {
        address(organiser.user): {},
        "/admin/auth/user/add/": {"username": "bob"},
        "/admin/auth/user/invite/": {"addresses": "bob@example.com"},
    }.items():
        assert submit(organiser, path, {**fields, "groups": auditors.pk}).status_code == 200
    submit(organiser, address(plain), {"permissions": permission.pk})
    submit(organiser, f"{GROUPS}add/", {"name": "new", "permissions": permission.pk})
    assert not auditors.user_set.exists()
    assert list(permission.group_set.all()) == [auditors]


def test_a_group_that_staff_cannot_give_is_not_taken_by_their_save(clerk, team, auditors):
    plain = Group.objects.create(name="plain")
    team.person.groups.add(auditors)
    submit(clerk("change_user", "change_group"), address(team.person), {"groups": plain.pk})
    assert submit(clerk("change_user"), address(team.person), {"groups": None}).status_code == 302
    assert set(team.person.groups.all()) == {auditors, plain}
