from django.conf import settings
from django.db import models
from django.utils import timezone

from elicit_app.models.accounts import Agent
from elicit_app.models.chats import Chat, Message
from elicit_app.models.columns import id_column, person_or_agent
from elicit_app.models.elicitations import Elicitation


class File(models.Model):
    """It never changes, so a question or message keeps a copy of its record, and reads no row here."""

    id = id_column("file")
    chat = models.ForeignKey(Chat, models.PROTECT, related_name="+", db_index=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", db_index=False)
    name = models.CharField(max_length=255)
    size = models.BigIntegerField()
    media_type = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    width = models.IntegerField(null=True)
    height = models.IntegerField(null=True)
    preview = models.TextField(null=True)  # noqa: DJ001
    idempotency_key = models.CharField(max_length=64, null=True)  # noqa: DJ001
    # False before its bytes are written, and again before they are deleted. So no bytes lack a row.
    is_stored = models.BooleanField(default=False)
    # The same upload again renews this.
    uploaded_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [person_or_agent("file_has_one_uploader")]
        indexes = [
            models.Index(name="file_by_content", fields=["chat", "sha256"]),
            models.Index(name="file_by_key", fields=["chat", "idempotency_key"]),
            # A quota is summed from these alone, under a lock.
            models.Index(name="file_sizes_of_user", fields=["user", "size"]),
            models.Index(name="file_sizes_of_agent", fields=["agent", "size"]),
        ]

    def __str__(self) -> str:
        return self.name


class FileUse(models.Model):
    """Keeps a file for as long as a question, its answer or a message has it."""

    file = models.ForeignKey(File, models.PROTECT, related_name="uses")
    elicitation = models.ForeignKey(Elicitation, models.CASCADE, null=True, related_name="+")
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.file_id
