"""Read the mail server's settings. What would fail every mail is refused here, by name."""

import re
from email.utils import parseaddr

from django.core.exceptions import ImproperlyConfigured

from . import environment


def host() -> str:
    value = environment.text("ELICIT_EMAIL_HOST")
    is_name = re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", value)
    is_ipv6 = re.fullmatch(r"[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", value)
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
        raise ImproperlyConfigured(f"Set both {' and '.join(names)}, or neither.")
    for name, value in zip(names, (user, password), strict=True):
        if not (value.isascii() and value.isprintable()):
            raise ImproperlyConfigured(f"{name} may hold only printable ASCII: nothing else can be sent.")
    return user, password


def sender() -> str:
    # Imported late, since most servers send no mail.
    from django.core.mail.message import sanitize_address

    value = environment.text("ELICIT_EMAIL_FROM")
    try:
        address = parseaddr(sanitize_address(value, "utf-8"))[1]
    except ValueError:
        address = ""
    # Django would quote a space before the @, and encode a letter that is not ASCII as "=?...".
    if not re.fullmatch(r'[^\s"@?]+@[^\s@]+', address):
        raise ImproperlyConfigured(
            "ELICIT_EMAIL_FROM must be one sender, like Elicit <elicit@example.com>, in ASCII before the @."
            ' Put a name that has punctuation in double quotes: "Elicit, Acme" <elicit@example.com>.'
        )
    return value
