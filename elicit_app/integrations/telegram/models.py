from django.db import models

from elicit_app.integrations.messengers.shown import Shown
from elicit_app.integrations.telegram import NAME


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


class TelegramMessage(Shown):
    """A question as one person has it in Telegram, or the prompt for typing its answer."""

    channel = NAME

    bot_id = models.BigIntegerField()
    chat_id = models.BigIntegerField()
    message_id = models.BigIntegerField()
    is_prompt = models.BooleanField(default=False)

    class Meta:
        db_table = "elicit_telegrammessage"
        constraints = [
            models.UniqueConstraint(name="telegram_message_once", fields=["bot_id", "chat_id", "message_id"])
        ]

    def __str__(self) -> str:
        return f"{self.chat_id}/{self.message_id}"
