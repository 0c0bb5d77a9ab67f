"""The channels, and their settings. See docs/delivery.md."""

import re as _re

from django.core.exceptions import ImproperlyConfigured as _ImproperlyConfigured

from elicit_app import addresses as _addresses

from . import environment as _environment

# Each is a Django app. The settings page shows their sections in this order.
ELICIT_CHANNELS = [
    "elicit_app.integrations.telegram",
    "elicit_app.integrations.email",
    "elicit_app.integrations.webhook",
]

ELICIT_LEASE_SECONDS = _environment.whole_number("ELICIT_LEASE_SECONDS", 10)

ELICIT_WEBHOOK_TIMEOUT = _environment.whole_number("ELICIT_WEBHOOK_TIMEOUT", 15)
try:
    ELICIT_WEBHOOK_ALLOW = [_addresses.allowance(word) for word in _environment.words("ELICIT_WEBHOOK_ALLOW")]
except ValueError as _error:
    raise _ImproperlyConfigured(f"ELICIT_WEBHOOK_ALLOW: {_error}") from None

EMAIL_HOST = _environment.text("ELICIT_EMAIL_HOST")
EMAIL_PORT = _environment.whole_number("ELICIT_EMAIL_PORT", 587)
EMAIL_HOST_USER = _environment.text("ELICIT_EMAIL_USER")
EMAIL_HOST_PASSWORD = _environment.text("ELICIT_EMAIL_PASSWORD")
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = _environment.text("ELICIT_EMAIL_FROM")
if EMAIL_HOST and "@" not in DEFAULT_FROM_EMAIL:
    raise _ImproperlyConfigured("ELICIT_EMAIL_FROM must be the sender, like 'Elicit <elicit@example.com>'.")
_usual = (
    "tls" if EMAIL_PORT == 465 else "none" if EMAIL_HOST in ("localhost", "127.0.0.1", "::1") else "starttls"
)
_security = _environment.text("ELICIT_EMAIL_SECURITY", _usual).lower()
if _security not in ("starttls", "tls", "none"):
    raise _ImproperlyConfigured(f"ELICIT_EMAIL_SECURITY must be starttls, tls or none, not {_security!r}.")
EMAIL_USE_TLS = _security == "starttls"
EMAIL_USE_SSL = _security == "tls"

ELICIT_TELEGRAM_TOKEN = _environment.text("ELICIT_TELEGRAM_TOKEN")
if ELICIT_TELEGRAM_TOKEN and not _re.fullmatch(r"[0-9]{1,18}:[A-Za-z0-9_-]+", ELICIT_TELEGRAM_TOKEN):
    raise _ImproperlyConfigured(
        "ELICIT_TELEGRAM_TOKEN must be as @BotFather gave it: digits, a colon, a code."
    )
ELICIT_TELEGRAM_API = _environment.text("ELICIT_TELEGRAM_API", "https://api.telegram.org").rstrip("/")
if not ELICIT_TELEGRAM_API.startswith(("http://", "https://")):
    raise _ImproperlyConfigured("ELICIT_TELEGRAM_API must be an http or https URL.")
