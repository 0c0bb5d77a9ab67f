"""Bringing people in: an account, its places, and a link that signs it in for the first time."""

import re
import time
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from django.conf import settings
from django.contrib.admin.models import ADDITION, CHANGE, LogEntry
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from elicit_app.core import agents, channels, chats, names, outbox, people
from elicit_app.core.caller import Caller
from elicit_app.models import Agent, Chat, Delivery
from elicit_app.protocol.errors import Invalid

DAYS = 7


class Invitee(NamedTuple):
    address: str
    full_name: str = ""
    # With one, the account is always new. Without, the address finds an account or names a new one.
    username: str = ""


class Places(NamedTuple):
    groups: Collection[Group] = ()
    chats: Collection[Chat] = ()
    agents: Collection[Agent] = ()


class Invited(NamedTuple):
    address: str
    person: User | None
    left_out: str = ""


def holders(addresses: Collection[str]) -> dict[str, list[User]]:
    """The accounts that have each of these lower-case addresses."""
    found: dict[str, list[User]] = {address: [] for address in addresses}
    # Compared here, since each database has its own idea of lower case.
    ids = [pk for pk, address in User.objects.values_list("pk", "email") if address.lower() in found]
    for person in User.objects.in_bulk(ids).values():
        found.get(person.email.lower(), []).append(person)
    return found


def why_left_out(accounts: list[User]) -> str:
    if len(accounts) > 1:
        return f"Several people have that address: {', '.join(sorted(map(str, accounts)))}."
    return f"{accounts[0]} is deactivated." if accounts and not accounts[0].is_active else ""


@transaction.atomic
def invite(
    invitees: Collection[Invitee],
    places: Places,
    until: int,
    gets_a_link: Callable[[User], bool],
    *,
    by: Caller,
) -> tuple[list[Invited], dict[User, Delivery | None]]:
    """Gives what became of each invitee, and the mail, if any, of each person who gets a link."""
    taken = set(names.taken(User))
    known = holders([invitee.address for invitee in invitees if not invitee.username])
    invited = []
    for invitee in invitees:
        accounts = known.get(invitee.address, [])
        if reason := why_left_out(accounts):
            invited.append(Invited(invitee.address, None, reason))
        else:
            invited.append(Invited(invitee.address, accounts[0] if accounts else _add(invitee, taken, by)))
    arrivals = [one.person for one in invited if one.person]
    _place(arrivals, places, by)
    return invited, {person: _send(person, until, by) for person in arrivals if gets_a_link(person)}


def _add(invitee: Invitee, taken: set[str], by: Caller) -> User:
    username = invitee.username or _free_name(invitee.address, taken)
    if names.folded(username) in taken:
        raise Invalid.field("username", "A person with that name already exists.")
    taken.add(names.folded(username))
    first, _, last = invitee.full_name[:150].partition(" ")
    person = User(username=username, email=invitee.address, first_name=first, last_name=last)
    people.add(person)
    assert by.user_id
    LogEntry.objects.log_actions(by.user_id, [person], ADDITION, "Added.")
    return person


def _free_name(address: str, taken: set[str]) -> str:
    """What stands before the @, with a number if that is taken."""
    stem = re.sub(r"[^\w.+-]", "", address.partition("@")[0])[:140] or "person"
    return names.numbered(stem, taken)


def _place(arrivals: Iterable[User], places: Places, by: Caller) -> None:
    for person in arrivals:
        people.join(person, places.groups, by=by)
        agents.grant_person(person, to=places.agents)
        for chat in places.chats:
            chats.add_member(chat, person, by=by)


def can_be_sent() -> bool:
    return any(channel.sends_invitations for channel in channels.configured())


def _send(person: User, until: int, by: Caller) -> Delivery | None:
    """Queue their link on the first channel that can reach them, if any can."""
    assert by.user_id
    LogEntry.objects.log_actions(by.user_id, [person], CHANGE, "Made an invitation link.")
    for channel in channels.configured():
        if delivery := channel.invitation(person, by.name, until):
            outbox.add([delivery])
            return delivery
    return None


def is_awaited(person: User) -> bool:
    """Any sign-in ends an invitation."""
    return person.is_active and not person.last_login


def deadline() -> int:
    return int(time.time()) + DAYS * 86400


def is_over(until: int) -> bool:
    return time.time() >= until


def link(person: User, until: int) -> str:
    return settings.ELICIT_PUBLIC_URL + reverse("invitation", args=[person.pk, until, _token(person, until)])


def invited_by(user_id: int, until: int, token: str) -> User | None:
    """Whom a link that still works is for."""
    person = User.objects.filter(pk=user_id).first()
    if not (person and is_awaited(person)) or is_over(until):
        return None
    return person if constant_time_compare(token, _token(person, until)) else None


def _token(person: User, until: int) -> str:
    # With the address, so that correcting a mistyped one withdraws the link that went astray.
    signed = f"{person.pk} {until} {person.password} {person.email}"
    return salted_hmac("elicit.invitation", signed, algorithm="sha256").hexdigest()[:32]
