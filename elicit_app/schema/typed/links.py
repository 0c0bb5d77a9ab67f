"""Links and email addresses as people copy them. What cannot be encoded is left for the validator."""

import re
import unicodedata
from email.utils import getaddresses
from urllib.parse import quote

import idna

_PARTS = re.compile(r"(?P<start>(?:[A-Za-z][A-Za-z0-9+.-]*:)?//)(?P<authority>[^/?#]*)(?P<rest>.*)")
_USER_SAFE = "%!$&'()*+,;=:"
_PATH_SAFE = _USER_SAFE + "@/?"


def addresses(typed: str) -> list[str]:
    """Split a pasted line of email addresses, dropping display names."""
    if "<" not in typed:
        return [part for part in re.split(r"[\s,;]+", typed) if part]
    found = [address for _, address in getaddresses([re.sub(r"[;\r\n]+", ",", typed).strip(" ,")]) if address]
    return found or [typed.strip()]


def encoded(typed: str) -> str:
    """An RFC 3986 URI or URI reference for a link as an address bar shows it."""
    link = typed.strip()
    if any(one.isspace() or unicodedata.category(one) in ("Cc", "Cs") for one in link):
        return typed
    # A browser reads a backslash before the query as a slash, so escaping it would lead elsewhere.
    if re.match(r"[^?#]*\\", link):
        return typed
    parts = _PARTS.fullmatch(link)
    if parts is None:
        return _from_path_on(link)
    user, at, server = parts["authority"].rpartition("@")
    host, colon, port = server.partition(":")
    try:
        authority = _escaped(user, _USER_SAFE) + at + _ascii_host(host) + colon + port
    except UnicodeError:
        return typed
    return parts["start"] + authority + _from_path_on(parts["rest"])


def mailbox(typed: str) -> str:
    """An email address with its domain in ASCII."""
    name, at, domain = typed.strip().rpartition("@")
    try:
        return name + at + _ascii_host(domain) if at else typed
    except UnicodeError:
        return typed


def _ascii_host(host: str) -> str:
    # The standard library's codec is IDNA 2003, which turns straße.de into another site, strasse.de.
    return host if host.isascii() else idna.encode(host, uts46=True).decode()


def _from_path_on(text: str) -> str:
    return "#".join(_escaped(part, _PATH_SAFE) for part in text.split("#", 1))


def _escaped(text: str, safe: str) -> str:
    return quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", text), safe=safe)
