from typing import Literal

from django.conf import settings
from django.db import models
from django.utils import timezone

from elicit_app.models.accounts import Agent
from elicit_app.models.columns import JSONText, id_column, person_or_agent


class TextFormat(models.TextChoices):
    MARKDOWN = "markdown"
    PLAIN = "plain"


class Chat(models.Model):
    id = id_column("chat")
    title = models.CharField(max_length=200)
    last_seq = models.BigIntegerField(default=0, editable=False)
    # Makes a repeated creation find this chat: an idempotency key, or the mark of a default chat.
    creation_key = models.CharField(max_length=64, null=True, unique=True, editable=False)  # noqa: DJ001
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        # Spelled out, as a question's is: `reverse` would cost more than the rest of a payload.
        return f"/chats/{self.id}"


class Member(models.Model):
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, verbose_name="person"
    )
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True)

    class Meta:
        constraints = [
            person_or_agent("member_is_one_party"),
            models.UniqueConstraint(name="member_person_once", fields=["chat", "user"]),
            models.UniqueConstraint(name="member_agent_once", fields=["chat", "agent"]),
        ]

    def __str__(self) -> str:
        return str(self.user or self.agent)


class Message(models.Model):
    id = id_column("msg")
    chat = models.ForeignKey(Chat, models.PROTECT, related_name="messages", db_index=False)
    # The sequence number of the event that created it.
    seq = models.BigIntegerField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, db_index=False)
    author = models.CharField(max_length=150)
    text = models.TextField(blank=True)
    text_format = models.CharField(max_length=10, choices=TextFormat, default=TextFormat.MARKDOWN)
    # The records of its files.
    attachments = JSONText(null=True)
    # The question on whose card this was said.
    about = models.ForeignKey(
        "elicit.Elicitation", models.CASCADE, null=True, related_name="thread", db_index=False
    )
    idempotency_key = models.CharField(max_length=64, null=True)  # noqa: DJ001
    # Whatever an adapter needs to give back to its own client.
    origin = JSONText(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    edited_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            person_or_agent("message_has_one_author"),
            models.UniqueConstraint(name="message_position", fields=["chat", "seq"]),
            models.UniqueConstraint(
                name="message_posted_once",
                fields=["chat", "idempotency_key"],
                condition=models.Q(idempotency_key__isnull=False),
            ),
        ]
        indexes = [
            models.Index(name="message_thread", fields=["about"], condition=models.Q(about__isnull=False))
        ]

    def __str__(self) -> str:
        return f"{self.author}: {self.text[:60]}"

    @property
    def role(self) -> Literal["user", "assistant"]:
        return "assistant" if self.agent_id else "user"


class Step(models.Model):
    """A line of progress that an agent shows under one of its messages."""

    class Status(models.TextChoices):
        RUNNING = "RUNNING"
        COMPLETED = "COMPLETED"
        FAILED = "FAILED"
        CANCELLED = "CANCELLED"

    id = id_column("message_log")
    message = models.ForeignKey(Message, models.CASCADE, related_name="steps")
    text = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices=Status)
    order = models.IntegerField(default=0)
    origin = JSONText(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["order", "id"]

    def __str__(self) -> str:
        return self.text
