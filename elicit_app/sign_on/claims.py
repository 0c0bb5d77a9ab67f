"""Reading what a provider says of someone. Any claim may be missing, or of another type."""

import logging
from collections.abc import Mapping
from typing import Any

from django.conf import settings

from elicit_app.core.signing_on import Claims
from elicit_app.models.identities import LONGEST_SUBJECT

logger = logging.getLogger(__name__)

Said = Mapping[str, Any]


def is_subject(value: Any) -> bool:
    return isinstance(value, str) and value.isprintable() and 0 < len(value) <= LONGEST_SUBJECT


def are_complete(id_token: Said) -> bool:
    """Whether userinfo can be done without."""
    provider = settings.ELICIT_OIDC
    assert provider
    lacks_groups = (provider.groups or provider.joining_groups) and _groups_claim(id_token) is None
    lacks_verdict = provider.joining_domains and "email_verified" not in id_token
    return "email" in id_token and not lacks_groups and not lacks_verdict


def read(id_token: Said, userinfo: Said) -> Claims:
    said = {**userinfo, **id_token}
    email = _text(said, "email", 254)
    # A verdict counts only for the address that it came with. Some providers spell it as a string.
    verdicts = [one.get("email_verified") for one in (id_token, userinfo) if one.get("email") == email]
    return Claims(
        subject=id_token["sub"],
        name=_text(said, "preferred_username", 254),
        first_name=_text(said, "given_name", 150),
        last_name=_text(said, "family_name", 150),
        email=email,
        email_is_verified="@" in email and any(verdict in (True, "true") for verdict in verdicts),
        groups=_groups(said),
    )


def _text(said: Said, name: str, longest: int) -> str:
    value = said.get(name)
    return "".join(filter(str.isprintable, value))[:longest] if isinstance(value, str) else ""


def _groups_claim(said: Said) -> Any:
    """By its whole name, which may be a URL, or else by a path such as `realm_access.roles`."""
    assert settings.ELICIT_OIDC
    name = settings.ELICIT_OIDC.groups_claim
    found: Any = said
    for step in [name] if name in said else name.split("."):
        found = found.get(step) if isinstance(found, Mapping) else None
    return found


def _groups(said: Said) -> list[str]:
    """No claim means no groups, since providers leave out an empty list."""
    found = _groups_claim(said)
    if found is None and "_claim_names" in said:
        logger.warning("The sign-on provider left out some claims, as it may for someone in many groups.")
    return [name for name in (found if isinstance(found, list) else [found]) if isinstance(name, str)]
