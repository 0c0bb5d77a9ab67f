from django.db import models
from django.utils import timezone

from elicit_app.models.accounts import Agent
from elicit_app.models.contacts import Contact


class Trouble(models.Model):
    """Something on a channel that fails now. The row goes when it works again."""

    class Part(models.TextChoices):
        # Nothing goes out, to anyone.
        SENDING = "sending"
        # What people press or type there does not come in.
        ANSWERS = "answers"
        # One person's address is refused.
        CONTACT = "contact"
        # One URL of an agent's does not take what it is sent.
        ENDPOINT = "endpoint"

    channel = models.CharField(max_length=20)
    part = models.CharField(max_length=20, choices=Part)
    contact = models.OneToOneField(Contact, models.CASCADE, null=True, related_name="trouble")
    reason = models.TextField()
    # What to do: for the contact's owner, or else for staff.
    advice = models.TextField()
    since = models.DateTimeField(default=timezone.now)

    # Only for an endpoint.
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="troubles")
    url = models.TextField(blank=True)
    paused_until = models.DateTimeField(null=True)
    is_off = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                name="trouble_once", fields=["channel", "part"], condition=models.Q(contact=None, agent=None)
            )
        ]

    def __str__(self) -> str:
        return self.reason
