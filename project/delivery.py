"""The channels, and their settings. See docs/delivery.md."""

import re as _re

from django.core.exceptions import ImproperlyConfigured as _ImproperlyConfigured

from elicit_app import addresses as _addresses

from . import environment as _environment
from . import mail as _mail

# Each is a Django app. The settings page shows their sections in this order.
ELICIT_CHANNELS = [
    "elicit_app.integrations.push",
    "elicit_app.integrations.slack",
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

EMAIL_HOST = _mail.host()
EMAIL_PORT = _mail.port()
EMAIL_TIMEOUT = 20
if EMAIL_HOST:
    DEFAULT_FROM_EMAIL = _mail.sender()
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _mail.login()
_security = _mail.security(EMAIL_HOST, EMAIL_PORT)
EMAIL_USE_TLS = _security == "starttls"
EMAIL_USE_SSL = _security == "tls"

ELICIT_TELEGRAM_TOKEN = _environment.text("ELICIT_TELEGRAM_TOKEN")
if ELICIT_TELEGRAM_TOKEN and not _re.fullmatch(r"[0-9]{1,18}:[A-Za-z0-9_-]+", ELICIT_TELEGRAM_TOKEN):
    raise _ImproperlyConfigured(
        "ELICIT_TELEGRAM_TOKEN must be as @BotFather gave it: digits, a colon, a code."
    )
ELICIT_TELEGRAM_API = _environment.base_url("ELICIT_TELEGRAM_API", "https://api.telegram.org")

ELICIT_SLACK_BOT_TOKEN = _environment.text("ELICIT_SLACK_BOT_TOKEN")
ELICIT_SLACK_APP_TOKEN = _environment.text("ELICIT_SLACK_APP_TOKEN")
if ELICIT_SLACK_BOT_TOKEN.startswith("xapp-") and ELICIT_SLACK_APP_TOKEN.startswith("xoxb-"):
    raise _ImproperlyConfigured("ELICIT_SLACK_BOT_TOKEN and ELICIT_SLACK_APP_TOKEN are swapped.")
if ELICIT_SLACK_BOT_TOKEN or ELICIT_SLACK_APP_TOKEN:
    if not _re.fullmatch(r"xoxb-[A-Za-z0-9_-]+", ELICIT_SLACK_BOT_TOKEN):
        raise _ImproperlyConfigured(
            "ELICIT_SLACK_BOT_TOKEN must be the app's Bot User OAuth Token, which starts with xoxb-."
        )
    if not _re.fullmatch(r"xapp-[A-Za-z0-9_-]+", ELICIT_SLACK_APP_TOKEN):
        raise _ImproperlyConfigured(
            "ELICIT_SLACK_APP_TOKEN must be an app-level token, which starts with xapp-. Slack needs both."
        )
ELICIT_SLACK_API = _environment.base_url("ELICIT_SLACK_API", "https://slack.com/api")
