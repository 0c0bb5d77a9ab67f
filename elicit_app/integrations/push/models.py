from django.contrib.sessions.models import Session
from django.db import models
from django.utils import timezone

from elicit_app.models import Contact


class Device(models.Model):
    """A browser's subscription. Its contact's address is the endpoint, which is shown to nobody."""

    contact = models.OneToOneField(Contact, models.CASCADE, primary_key=True, related_name="+")
    # What its messages are encrypted for, in base64url.
    public_key = models.CharField(max_length=100)
    auth_secret = models.CharField(max_length=30)
    # It gets pushes only while this session is signed in as the contact's owner.
    session_key = models.CharField(max_length=40, db_index=True)
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.contact.label


class Lapse(models.Model):
    """A push service ended this session's subscription. Its person did not, so the browser may renew it."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "A lapsed subscription"


class ServerKey(models.Model):
    """The one key by which push services know this installation. Every subscription is bound to it."""

    id = models.PositiveSmallIntegerField(primary_key=True)
    private_pem = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "The server's push key"
