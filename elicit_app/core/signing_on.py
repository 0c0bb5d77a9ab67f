"""What follows once the provider has vouched for someone: which account is theirs, and its groups."""

import logging
import re
from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.db import transaction

from elicit_app.core import identities, names, people
from elicit_app.core.caller import Caller
from elicit_app.models import Agent, Identity
from elicit_app.protocol.errors import Conflict, Forbidden

logger = logging.getLogger(__name__)

# A user name has 150 characters, and may need a number after it.
_LONGEST_NAME = 140


@dataclass(frozen=True)
class Claims:
    """What the provider says of someone. Only `subject` tells who they are."""

    subject: str
    name: str
    first_name: str
    last_name: str
    email: str
    email_is_verified: bool
    groups: list[str]

    @property
    def label(self) -> str:
        return self.email or self.name


class NotAdmitted(Forbidden):
    """They have no account, and the settings give them none."""


class Clash(Conflict):
    """They may join, but an account has their name or address. It may be theirs, or not."""

    def __init__(self, message: str, free_name: str) -> None:
        super().__init__(message)
        self.free_name = free_name


@transaction.atomic
def admit(claims: Claims, *, despite_clash: bool = False) -> User:
    """The person who is linked to this subject, or else a new one."""
    identity = identities.named(claims.subject) or _join(claims, despite_clash)
    if not identity.user.is_active:
        raise Forbidden("Your account here is deactivated. Staff can make it active again.")
    _follow_provider(identity, claims)
    return identity.user


@transaction.atomic
def link(person: User, claims: Claims, *, keep_session: str | None) -> None:
    """For a signed-in person who has asked for it."""
    identity = identities.link(person, claims.subject, by=_caller(person), keep_session=keep_session)
    _follow_provider(identity, claims)


def _join(claims: Claims, despite_clash: bool) -> Identity:
    if not _may_join(claims):
        raise NotAdmitted("No account here is linked to yours, and you cannot make one yourself.")
    taken = names.taken(User)
    # That waited for anyone else who was joining, who may be this same person in another tab.
    if joined := identities.named(claims.subject):
        return joined
    wanted = _user_name(claims)
    same_name = User.objects.filter(pk=taken.get(names.folded(wanted), 0))
    same_email = User.objects.filter(email__iexact=claims.email).exclude(email="")
    alike = list(same_name | same_email)
    if not all(person.is_active for person in alike):
        # Or someone who was deactivated before they were linked could come back as a newcomer.
        raise NotAdmitted("A deactivated account here has your name or email address.")
    # Under an agent's name, their messages would pass for its own.
    free_name = names.numbered(wanted, taken | names.taken(Agent))
    if alike and not despite_clash:
        shared = f"the name {wanted}" if same_name else f"the address {claims.email}"
        raise Clash(f"An account here already has {shared}.", free_name)
    person = User(
        username=free_name,
        first_name=claims.first_name,
        last_name=claims.last_name,
        email=claims.email if claims.email_is_verified else "",
    )
    people.add(person)
    return identities.link(person, claims.subject, by=_caller(person))


def _may_join(claims: Claims) -> bool:
    provider = settings.ELICIT_OIDC
    assert provider
    domain = claims.email.rpartition("@")[2].lower()
    return (
        provider.anyone_joins
        or (claims.email_is_verified and domain in provider.joining_domains)
        or not provider.joining_groups.isdisjoint(claims.groups)
    )


def _user_name(claims: Claims) -> str:
    given = names.visible(claims.name or claims.email.partition("@")[0])
    return re.sub(r"[^\w.@+-]+", "-", given).strip("@-")[:_LONGEST_NAME] or "person"


def _follow_provider(identity: Identity, claims: Claims) -> None:
    """Store the label, and set the groups that the settings name. Other groups are left alone."""
    assert settings.ELICIT_OIDC
    Identity.objects.filter(pk=identity.pk).update(label=claims.label)
    person, mapping = identity.user, settings.ELICIT_OIDC.groups
    managed = {names.folded(ours): ours for _, ours in mapping}
    claimed = {names.folded(ours) for theirs, ours in mapping if theirs in claims.groups}
    held = {names.folded(group.name): group for group in person.groups.all()}
    # Before any chat is locked, which is the order that the admin takes its locks in.
    new = [_group(name) for folded, name in managed.items() if folded in claimed and folded not in held]
    if lost := [held[name] for name in managed if name in held and name not in claimed]:
        people.leave(person, lost, by=_caller(person))
    if gained := list(filter(_is_harmless, new)):
        people.join(person, gained, by=_caller(person))


def _group(name: str) -> Group:
    known = names.taken(Group).get(names.folded(name))
    return Group.objects.get(pk=known) if known else people.add_group(name)


def _is_harmless(group: Group) -> bool:
    if group.permissions.exists():
        logger.warning("Sign-on adds nobody to the group %r, since it carries admin permissions.", group.name)
        return False
    return True


def _caller(person: User) -> Caller:
    return Caller.person(person, "sign-on")
