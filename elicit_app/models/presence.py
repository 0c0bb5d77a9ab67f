from django.db import models

from elicit_app.models.columns import id_column
from elicit_app.models.elicitations import Elicitation


class Process(models.Model):
    """A server process's lease on all its claims, so that one write renews any number of them."""

    id = id_column("process")
    renewed_at = models.DateTimeField()
    # From then on, any process may end its claims.
    until = models.DateTimeField()
    # One has begun to, so the lease can never be renewed.
    has_lapsed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.id


class Claim(models.Model):
    """One process's word that a question's asker is with it."""

    class Stance(models.TextChoices):
        READING = "reading"
        # In a wait that only an answer ends, or just out of one.
        WAITING = "waiting"
        # In a wait that a message ends too.
        LISTENING = "listening"
        # Just out of such a wait.
        LISTENED = "listened"

    elicitation = models.ForeignKey(Elicitation, models.CASCADE, related_name="+", db_index=False)
    process = models.ForeignKey(Process, models.PROTECT, related_name="+")
    stance = models.CharField(max_length=10, choices=Stance)
    # When the asker took that stance. Among processes, the latest wait says whether it listens.
    since = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="claim_once", fields=["elicitation", "process"])]

    def __str__(self) -> str:
        return self.stance
