"""Writes to a person's account, and to groups."""

from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import Group, Permission, User
from django.db import transaction

from elicit_app.core import contacts, keys, own_agents, rosters
from elicit_app.core.caller import SERVER, Caller
from elicit_app.models import SearchSweep

# What an open socket or wait was let in on, or records its answers under.
_PROOF = {"is_active", "username", "password"}


def add(person: User) -> None:
    """They have no password, unless one was set: a sign-in link gets them in."""
    if not person.password:
        person.set_unusable_password()
    person.save(force_insert=True)


@transaction.atomic
def update(person: User, columns: Collection[str], *, by: Caller) -> None:
    """Store only these columns: the rest may be stale, and an old `last_login` would revive a used link."""
    if "email" in columns:
        contacts.readdress(person.pk, User.objects.get(pk=person.pk).email, person.email)
    with _changing([person.pk] if "is_active" in columns else [], by):
        person.save(update_fields=columns)
        if "is_active" in columns and not person.is_active:
            own_agents.disconnect_all(person.pk, by=by)
            _end_links(person)
    if "username" in columns:
        SearchSweep.objects.create(user=person)
    if _PROOF.intersection(columns):
        keys.access_changed(by=by, user_id=person.pk)


def _end_links(person: User) -> None:
    """Links are signed with the stored password, which is a random filler for someone who has none."""
    has_none = User.objects.filter(pk=person.pk, password__startswith=UNUSABLE_PASSWORD_PREFIX)
    has_none.update(password=make_password(None))


def add_group(name: str) -> Group:
    """The group of this name, made if there is none."""
    return Group.objects.get_or_create(name=name)[0]


def set_groups(person: User, groups: Iterable[Group], *, by: Caller = SERVER) -> None:
    wanted = set(groups)
    if wanted != set(person.groups.all()):
        with _changing([person.pk], by):
            person.groups.set(wanted)


def join(person: User, groups: Iterable[Group], *, by: Caller) -> None:
    with _changing([person.pk], by):
        person.groups.add(*groups)


def leave(person: User, groups: Iterable[Group], *, by: Caller) -> None:
    with _changing([person.pk], by):
        person.groups.remove(*groups)


def set_members(group: Group, people: Iterable[User], *, by: Caller) -> None:
    wanted, present = {person.pk for person in people}, set(group.user_set.values_list("pk", flat=True))
    with _changing(wanted ^ present, by):
        group.user_set.remove(*present - wanted)
        group.user_set.add(*wanted - present)


@transaction.atomic
def rename_group(group: Group, name: str, *, by: Caller) -> None:
    group.name = name
    rosters.follow_name(group, by=by)
    group.save(update_fields=["name"])


def delete_group(group: Group, *, by: Caller) -> None:
    with _changing(list(group.user_set.values_list("pk", flat=True)), by):
        rosters.forget(group)
        group.delete()


def set_permissions(person: User, permissions: Iterable[Permission]) -> None:
    person.user_permissions.set(permissions)


def set_group_permissions(group: Group, permissions: Iterable[Permission]) -> None:
    group.permissions.set(permissions)


def _changing(user_ids: Collection[int], by: Caller) -> AbstractContextManager[None]:
    return rosters.changing(rosters.chats_of(people=user_ids), user_ids, by=by)
