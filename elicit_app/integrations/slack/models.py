from urllib.parse import urlencode

from django.db import models

from elicit_app.integrations.messengers.shown import Shown
from elicit_app.integrations.slack import NAME


class SlackBot(models.Model):
    """Whose token the server has, as Slack last said. There is one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    member_id = models.CharField(max_length=40)
    name = models.TextField()
    workspace_id = models.CharField(max_length=40)
    workspace = models.TextField()
    # Blank outside Enterprise Grid.
    enterprise_id = models.CharField(max_length=40, default="")

    class Meta:
        db_table = "elicit_slackbot"

    def __str__(self) -> str:
        return f"@{self.name}"

    @property
    def link(self) -> str:
        """Opens a direct message with it."""
        return "https://slack.com/app_redirect?" + urlencode(
            {"team": self.workspace_id, "channel": self.member_id}
        )


class SlackMessage(Shown):
    """A question as one person has it in Slack."""

    channel = NAME

    # The address of the contact that it went to.
    account = models.CharField(max_length=81)
    conversation = models.CharField(max_length=40)
    # Slack's id for it within the conversation.
    ts = models.CharField(max_length=40)

    class Meta:
        db_table = "elicit_slackmessage"
        constraints = [models.UniqueConstraint(name="slack_message_once", fields=["conversation", "ts"])]

    def __str__(self) -> str:
        return f"{self.conversation}/{self.ts}"


class SlackPayload(models.Model):
    """One that was acted on, stored in the transaction that acted on it."""

    digest = models.CharField(primary_key=True, max_length=64)
    received_at = models.DateTimeField(db_index=True)
    # Whether it submitted a dialog that was then kept open.
    was_refused = models.BooleanField(default=False)

    class Meta:
        db_table = "elicit_slackpayload"

    def __str__(self) -> str:
        return self.digest
