"""Read the mail server's settings. What would fail every mail is refused, and a lesser slip logged."""

import logging
import re
from email.utils import parseaddr

from django.core.exceptions import ImproperlyConfigured

from . import environment

logger = logging.getLogger(__name__)


def host() -> str:
    value = environment.text("ELICIT_EMAIL_HOST")
    is_name = re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", value)
    is_ipv6 = re.fullmatch(r"[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%\S+)?", value)
    if value and not (is_name or is_ipv6):
        raise ImproperlyConfigured(
            "ELICIT_EMAIL_HOST must be only a name or an address, like smtp.example.com."
            " The port goes in ELICIT_EMAIL_PORT."
        )
    return value


def port() -> int:
    value = environment.whole_number("ELICIT_EMAIL_PORT", 587)
    if value > 65535:
        raise ImproperlyConfigured(f"ELICIT_EMAIL_PORT must be at most 65535, not {value}.")
    return value


def security(host: str, port: int) -> str:
    usual = "tls" if port == 465 else "none" if host in ("localhost", "127.0.0.1", "::1") else "starttls"
    value = environment.text("ELICIT_EMAIL_SECURITY", usual).lower()
    if value not in ("starttls", "tls", "none"):
        raise ImproperlyConfigured(f"ELICIT_EMAIL_SECURITY must be starttls, tls or none, not {value!r}.")
    return value


def login() -> tuple[str, str]:
    names = ("ELICIT_EMAIL_USER", "ELICIT_EMAIL_PASSWORD")
    user, password = map(environment.text, names)
    if bool(user) != bool(password):
        logger.warning("Mail is sent with no login, since that takes both %s and %s.", *names)
        return "", ""
    for name, value in zip(names, (user, password), strict=True):
        if not value.isascii():
            raise ImproperlyConfigured(f"{name} may hold only ASCII: nothing else can be sent.")
    return user, password


def sender() -> str:
    # Imported late, since most servers send no mail.
    from django.core.mail.message import sanitize_address

    value = environment.text("ELICIT_EMAIL_FROM")
    try:
        address = parseaddr(sanitize_address(value, "utf-8"))[1]
    except ValueError:
        address = ""
    if not re.fullmatch(r'.+@[^\s@">]+', address):
        raise ImproperlyConfigured(
            "ELICIT_EMAIL_FROM must be one sender, like Elicit <elicit@example.com>."
            ' Put a name that has punctuation in double quotes: "Elicit, Acme" <elicit@example.com>.'
        )
    # Django quotes a space before the @, and encodes a letter that is not ASCII.
    if address.startswith(('"', "=?")):
        logger.warning("ELICIT_EMAIL_FROM is sent as the address %s, which mail servers may refuse.", address)
    return value
