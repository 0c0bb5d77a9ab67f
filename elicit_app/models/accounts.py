import base64
import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone

from elicit_app.models.columns import person_or_agent

DEFAULT_NOTIFY_DELAY = 30


def new_signing_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Agent(models.Model):
    name = models.CharField(max_length=150, unique=True)
    is_active = models.BooleanField("active", default=True, help_text="An inactive agent's keys do not work.")
    people = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="agents",
        verbose_name="granted people",
        help_text="The people that this agent may start a chat with.",
    )
    # The person who connected it, and so holds its key. Nobody, for one that staff made.
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="own_agents"
    )
    callback_url = models.TextField(blank=True)
    # Whether that URL also hears of these, and not only of results.
    announces_new = models.BooleanField(default=False, db_default=False)
    announces_stranded = models.BooleanField(default=False, db_default=False)
    signing_secret = models.CharField(max_length=60, default=new_signing_secret, editable=False)
    # After a rotation callbacks carry both signatures for a while, so that receivers can catch up.
    old_signing_secret = models.CharField(max_length=60, blank=True, editable=False)
    rotated_at = models.DateTimeField(null=True, blank=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name


class ApiKey(models.Model):
    """Only a hash is stored. A key is revoked, never deleted, since answers point at it."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="keys"
    )
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, blank=True, related_name="keys")
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=20, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    revoked_at = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        verbose_name = "key"
        constraints = [person_or_agent("key_has_one_owner")]

    def __str__(self) -> str:
        return f"{self.prefix}… {self.name}".strip()


class Profile(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="profile")
    keyboard_mode = models.BooleanField(default=False)
    notify_delay = models.PositiveIntegerField(default=DEFAULT_NOTIFY_DELAY, help_text="Seconds.")
    # Whether their devices' notifications say only that a question waits.
    hides_text = models.BooleanField(default=False, db_default=False)

    def __str__(self) -> str:
        return str(self.user)


class SiteSettings(models.Model):
    """At most one row."""

    own_agents = models.BooleanField(
        "people may connect their own agents",
        default=True,
        help_text="Such an agent can ask only its owner. Turning this off leaves those that are connected.",
    )
    most_own_agents = models.PositiveSmallIntegerField(
        "most agents each", default=20, help_text="How many one person may have connected at a time."
    )

    class Meta:
        verbose_name = verbose_name_plural = "settings"

    def __str__(self) -> str:
        return "Settings"


class SignInAttempt(models.Model):
    """A password attempt that has not succeeded. The name is hashed: people type passwords into it."""

    name_digest = models.CharField(max_length=64)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.address} at {self.at}"
