from django.conf import settings
from django.db import models
from django.utils import timezone

from elicit_app.models.columns import id_column
from elicit_app.models.contacts import Contact
from elicit_app.models.elicitations import Elicitation


class Delivery(models.Model):
    """One thing to send: a row of the outbox."""

    class Kind(models.TextChoices):
        # Tells a person of a question, and is pointless once that no longer waits for them.
        NOTICE = "notice"
        # Brings what was sent up to date.
        UPDATE = "update"
        # Any other words for a person.
        NOTE = "note"
        # Tells an agent how its question closed.
        RESULT = "result"
        # Tells an agent of a question that is still open.
        NEWS = "news"
        # Brings a newcomer their link.
        INVITATION = "invitation"

    class State(models.TextChoices):
        QUEUED = "queued"
        SENT = "sent"
        SKIPPED = "skipped"
        FAILED = "failed"

    id = id_column("delivery")
    channel = models.CharField(max_length=20)
    kind = models.CharField(max_length=20, choices=Kind)
    elicitation = models.ForeignKey(
        Elicitation, models.CASCADE, null=True, related_name="deliveries", verbose_name="question"
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    # Where a notice goes.
    contact = models.ForeignKey(Contact, models.SET_NULL, null=True, related_name="+")
    url = models.TextField(blank=True)
    body = models.TextField(blank=True)
    # The server at the other end. Each gets a few connections, so a slow one holds up only itself.
    receiver = models.CharField(max_length=300)
    # Deliveries that share a lane go out one at a time, under a lease of this name.
    lane = models.CharField(max_length=60)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveIntegerField(default=0)
    outcome = models.TextField("last outcome", blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Set for as long as it is queued.
    due_at = models.DateTimeField("next attempt", null=True)
    finished_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(name="delivery_due", fields=["due_at"], condition=models.Q(due_at__isnull=False))
        ]

    def __str__(self) -> str:
        return f"{self.channel.capitalize()} {self.kind} to {self.user or self.receiver}"


class Lease(models.Model):
    """Work that one process has to itself until a time. A killed process's leases run out."""

    name = models.CharField(primary_key=True, max_length=60)
    holder = models.CharField(max_length=32)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
