"""Bearer keys: made once, stored as a hash, revoked for good."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from elicit_app.core import events, permissions, rules
from elicit_app.core.caller import SERVER, Caller
from elicit_app.models import Agent, ApiKey, rows
from elicit_app.protocol.errors import Forbidden, Unauthenticated


def issue(owner: User | Agent, name: str = "", *, secret: str = "") -> str:
    """A new key. This is the only time that its secret exists on the server."""
    is_agent = isinstance(owner, Agent)
    secret = secret or ("eka_" if is_agent else "eku_") + secrets.token_hex(24)
    party = {"agent": owner} if is_agent else {"user": owner}
    ApiKey.objects.create(**party, name=name, prefix=prefix(secret), digest=_digest(secret))
    return secret


def agent_secret_from(seed: str) -> str:
    """The same for the same seed, so that a repeated request can be given a secret that was never stored."""
    return "eka_" + salted_hmac("elicit.keys", seed, algorithm="sha256").hexdigest()[:48]


def find(secret: str) -> ApiKey | None:
    return ApiKey.objects.filter(digest=_digest(secret)).first()


def prefix(secret: str) -> str:
    """The part that lists show, to tell keys apart."""
    return secret[:10]


@transaction.atomic
def revoke(key: ApiKey, *, by: Caller) -> None:
    is_own = (key.user_id, key.agent_id) == (by.user_id, by.agent_id)
    if not (is_own or by == SERVER or permissions.has_any(by, "elicit.change_apikey")):
        raise Forbidden("Only its owner, or staff who may change keys, can revoke a key.")
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        access_changed(by=by, user_id=key.user_id, agent_id=key.agent_id)


def access_changed(*, by: Caller, user_id: int | None = None, agent_id: int | None = None) -> None:
    """Make this person's or agent's open sockets and waits prove themselves again."""
    if user_id:
        rules.end_with_access(user_id, by=by)
    events.record(events.Type.ACCESS_CHANGED, None, by, user_id=user_id, agent_id=agent_id)


def identify(secret: str, channel: str = "api") -> Caller:
    # Plain SQL: this runs on every API request.
    row = rows.first(
        "SELECT COALESCE(a.name, u.username), k.user_id, k.agent_id, k.id FROM elicit_apikey k"
        " LEFT JOIN elicit_agent a ON a.id = k.agent_id LEFT JOIN auth_user u ON u.id = k.user_id"
        " WHERE k.digest = %s AND k.revoked_at IS NULL AND COALESCE(a.is_active, u.is_active)",
        _digest(secret),
    )
    if row is None:
        raise Unauthenticated("This key is unknown or revoked.")
    return Caller(row[0], channel, *row[1:])


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
