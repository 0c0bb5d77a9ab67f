"""Single sign-on, and whether passwords are on. See docs/sign-on.md."""

import csv
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from . import environment

_REQUIRED = ("ELICIT_OIDC_ISSUER", "ELICIT_OIDC_CLIENT_ID", "ELICIT_OIDC_CLIENT_SECRET")
_OPTIONAL = (
    "ELICIT_OIDC_NAME",
    "ELICIT_OIDC_SCOPES",
    "ELICIT_OIDC_JOIN",
    "ELICIT_OIDC_GROUPS",
    "ELICIT_OIDC_GROUPS_CLAIM",
    "ELICIT_OIDC_SESSION_HOURS",
)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_JOIN_RULE = re.compile(r"anyone|domain:[\w-]+(\.[\w-]+)+|group:\S.*")
_LONGEST_GROUP_NAME = 150
_LONGEST_ISSUER = 255
# As long as any other sign-in lasts.
_LONGEST_SESSION_HOURS = 30 * 24


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    scopes: list[str]
    anyone_joins: bool
    joining_domains: set[str]
    joining_groups: set[str]
    groups_claim: str
    # Pairs of the provider's name for a group, and ours.
    groups: list[tuple[str, str]]
    session_hours: int


def provider() -> Provider | None:
    given = [name for name in (*_REQUIRED, *_OPTIONAL) if environment.text(name)]
    if not given:
        return None
    if missing := [name for name in _REQUIRED if name not in given]:
        raise ImproperlyConfigured(f"{' and '.join(missing)} must be set too, since {given[0]} is.")
    issuer, rules = _issuer(), _join_rules()
    return Provider(
        issuer=issuer,
        client_id=environment.text("ELICIT_OIDC_CLIENT_ID"),
        client_secret=environment.text("ELICIT_OIDC_CLIENT_SECRET"),
        name=environment.text("ELICIT_OIDC_NAME", urlsplit(issuer).netloc),
        scopes=list(dict.fromkeys(["openid", "profile", "email", *environment.words("ELICIT_OIDC_SCOPES")])),
        anyone_joins="anyone" in rules,
        joining_domains={domain.lower() for domain in _after("domain:", rules)},
        joining_groups=_after("group:", rules),
        groups_claim=environment.text("ELICIT_OIDC_GROUPS_CLAIM", "groups"),
        groups=[_group(entry) for entry in _entries("ELICIT_OIDC_GROUPS")],
        session_hours=_session_hours(),
    )


def passwords_are_on(provider: Provider | None) -> bool:
    are_on = environment.choice("ELICIT_PASSWORDS", "on", "off") == "on"
    if not (are_on or provider):
        raise ImproperlyConfigured("ELICIT_PASSWORDS can be off only with sign-on: set ELICIT_OIDC_ISSUER.")
    return are_on


def _issuer() -> str:
    """Kept to the letter, a final slash included: the provider's tokens must name exactly this."""
    issuer = environment.text("ELICIT_OIDC_ISSUER")
    try:
        parts = urlsplit(issuer)
        schemes = ("https", "http") if parts.hostname in _LOOPBACK else ("https",)
        is_address = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or re.search(r"[\s?#]|/\.well-known/", issuer) or len(issuer) > _LONGEST_ISSUER:
        raise ImproperlyConfigured(
            "ELICIT_OIDC_ISSUER must be like https://id.example.com/realms/staff, with no query and no"
            f" /.well-known/ part. Only loopback may use http. It is {issuer!r}."
        )
    return issuer


def _session_hours() -> int:
    hours = environment.whole_number("ELICIT_OIDC_SESSION_HOURS", _LONGEST_SESSION_HOURS)
    if hours > _LONGEST_SESSION_HOURS:
        raise ImproperlyConfigured(f"ELICIT_OIDC_SESSION_HOURS must be at most {_LONGEST_SESSION_HOURS}.")
    return hours


def _entries(name: str) -> list[str]:
    """Split at commas, since a group's name can have spaces. Double quotes keep a comma in."""
    [entries] = csv.reader([environment.text(name).replace("\n", " ")], skipinitialspace=True)
    return [entry.strip() for entry in entries if entry.strip()]


def _join_rules() -> list[str]:
    rules = _entries("ELICIT_OIDC_JOIN")
    if rules != ["nobody"] and (bad := [rule for rule in rules if not _JOIN_RULE.fullmatch(rule)]):
        raise ImproperlyConfigured(
            "ELICIT_OIDC_JOIN must be nobody, anyone, or a list like 'domain:example.com, group:staff',"
            f" not {bad[0]!r}."
        )
    return rules


def _after(prefix: str, rules: list[str]) -> set[str]:
    return {rule.removeprefix(prefix) for rule in rules if rule.startswith(prefix)}


def _group(entry: str) -> tuple[str, str]:
    theirs, equals, ours = (part.strip() for part in entry.rpartition("="))
    if not ours or ours.startswith("@") or (equals and not theirs) or len(ours) > _LONGEST_GROUP_NAME:
        raise ImproperlyConfigured(
            f"ELICIT_OIDC_GROUPS must be a list like 'oncall, their-name=our-name', not {entry!r}."
        )
    return theirs or ours, ours
