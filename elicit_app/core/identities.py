"""Which account at the sign-on provider is which person here: linking and unlinking."""

from django.conf import settings
from django.contrib import auth
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from elicit_app.core import keys
from elicit_app.core.caller import Caller
from elicit_app.models import Identity
from elicit_app.protocol.errors import Conflict

# In the session of a browser that the provider vouched for.
SIGNED_ON = "signed_on"


def _at_this_provider() -> QuerySet[Identity]:
    """A link made under an earlier issuer counts for nothing: another may give out the same subjects."""
    provider = settings.ELICIT_OIDC
    return Identity.objects.filter(issuer=provider.issuer) if provider else Identity.objects.none()


def of(person: User) -> Identity | None:
    return _at_this_provider().filter(user=person).first()


def named(subject: str) -> Identity | None:
    return _at_this_provider().filter(subject=subject).select_related("user").first()


def has_password(person: User) -> bool:
    """Whether they could sign in without the provider, and without a new link each time."""
    return settings.ELICIT_PASSWORDS and person.has_usable_password()


@transaction.atomic
def link(person: User, subject: str, *, by: Caller, keep_session: str | None = None) -> Identity:
    """In place of any link that they had. The door has made sure that `by` is the person, or may be."""
    assert settings.ELICIT_OIDC
    if (known := named(subject)) and known.user == person:
        return known
    if earlier := Identity.objects.filter(user=person).first():
        unlink(earlier, by=by, keep_session=keep_session)
    try:
        identity = Identity.objects.create(user=person, issuer=settings.ELICIT_OIDC.issuer, subject=subject)
    except IntegrityError:
        raise Conflict(
            f"That account at {settings.ELICIT_OIDC.name} is linked to someone else here."
            " Staff can unlink it from them."
        ) from None
    _note(identity, "Linked", by)
    return identity


@transaction.atomic
def unlink(identity: Identity, *, by: Caller, keep_session: str | None = None) -> None:
    """Also signs out the browsers that it let in, since it may have been the wrong person's."""
    if not Identity.objects.filter(pk=identity.pk).delete()[0]:
        return
    # A session's owner is only in its signed data.
    others = Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=keep_session or "")
    let_in = [session.pk for session in others.iterator() if _came_by(identity, session)]
    Session.objects.filter(pk__in=let_in).delete()
    keys.access_changed(by=by, user_id=identity.user_id)
    _note(identity, "Unlinked", by)


def _came_by(identity: Identity, session: Session) -> bool:
    stored = session.get_decoded()
    return SIGNED_ON in stored and stored.get(auth.SESSION_KEY) == str(identity.user_id)


def _note(identity: Identity, verb: str, by: Caller) -> None:
    """In the person's History, beside their passwords and sign-in links."""
    assert by.user_id
    note = f"{verb} the sign-on subject {identity.subject} of {identity.issuer}."
    LogEntry.objects.log_actions(by.user_id, [identity.user], CHANGE, note)
