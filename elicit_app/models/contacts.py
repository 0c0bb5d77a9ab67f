from django.conf import settings
from django.db import models


class Contact(models.Model):
    """One address at which a channel reaches a person."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="contacts", db_index=False
    )
    channel = models.CharField(max_length=20)
    # In the channel's own terms: a mailbox, an account's id, a device's URL.
    address = models.TextField(blank=True)
    # What the person knows it by, where the address would tell them nothing.
    label = models.CharField(max_length=200, blank=True)
    # Whether it is sent notices.
    is_on = models.BooleanField(default=True)
    # The person proved that it is theirs, so what comes from it counts as coming from them.
    can_answer = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="contact_once", fields=["user", "channel", "address"]),
            models.UniqueConstraint(
                name="answers_as_one_person",
                fields=["channel", "address"],
                condition=models.Q(can_answer=True),
            ),
        ]

    def __str__(self) -> str:
        return self.label or self.address


class LinkCode(models.Model):
    """Whoever brings this to the channel becomes the person's contact there. Only a hash is stored."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    channel = models.CharField(max_length=20)
    digest = models.CharField(max_length=64, db_index=True)
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_link_code_each", fields=["user", "channel"])]

    def __str__(self) -> str:
        return f"{self.user} on {self.channel}"
