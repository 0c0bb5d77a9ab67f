from datetime import datetime, timedelta

from django.conf import settings
from django.db import models

from elicit_app.models import Elicitation
from elicit_app.models.columns import JSONText

# An edit makes no sound, and nobody has read one sooner than this.
READING_TIME = timedelta(seconds=2)


class TelegramBot(models.Model):
    id = models.BigIntegerField(primary_key=True)
    username = models.CharField(max_length=64)
    # The last update that was acted on, stored in the transaction that acted on it.
    last_update = models.BigIntegerField(null=True)
    last_update_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "elicit_telegrambot"

    def __str__(self) -> str:
        return f"@{self.username}"


class TelegramMessage(models.Model):
    """A question as one person has it in Telegram, or the prompt for typing its answer."""

    id = models.BigAutoField(primary_key=True)
    elicitation = models.ForeignKey(Elicitation, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    bot_id = models.BigIntegerField()
    chat_id = models.BigIntegerField()
    message_id = models.BigIntegerField()
    # Unknown if the server was killed between sending it and recording that.
    sent_at = models.DateTimeField(null=True)
    is_prompt = models.BooleanField(default=False)
    # The indexes of the ticked options, and whether the first of two steps is taken.
    picks = JSONText(default=list)
    is_armed = models.BooleanField(default=False)
    armed_revision = models.BigIntegerField(default=0)
    # The question's revision that Telegram is known to show, the one before, and when that changed.
    revision = models.BigIntegerField(default=0)
    earlier_revision = models.BigIntegerField(default=0)
    revised_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "elicit_telegrammessage"
        constraints = [
            models.UniqueConstraint(name="telegram_message_once", fields=["bot_id", "chat_id", "message_id"])
        ]

    def __str__(self) -> str:
        return f"{self.chat_id}/{self.message_id}"

    @property
    def arrived_at(self) -> datetime:
        return self.sent_at or self.elicitation.created_at

    def arm(self, revision: int) -> None:
        self.is_armed, self.armed_revision = True, revision

    def is_armed_at(self, revision: int) -> bool:
        """A first step holds only for the words that it was taken on."""
        return self.is_armed and self.armed_revision == revision

    def revision_read_by(self, moment: datetime) -> int:
        """The revision that a person who acts on this message at `moment` can have read."""
        if self.revised_at and moment < self.revised_at + READING_TIME:
            return self.earlier_revision
        return self.revision
