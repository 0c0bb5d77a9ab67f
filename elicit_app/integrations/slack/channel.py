from django.conf import settings

from elicit_app.core.channels import Job
from elicit_app.delivery.outcomes import Failed
from elicit_app.integrations.messengers.channel import Messenger, Senders
from elicit_app.integrations.slack import NAME, api, listening, sending
from elicit_app.integrations.slack.models import SlackBot, SlackMessage


class Slack(Messenger):
    name = NAME
    title = "Slack"
    shown = SlackMessage
    senders = Senders(sending.show, sending.edit, sending.note)

    def is_configured(self) -> bool:
        return bool(settings.ELICIT_SLACK_BOT_TOKEN)

    async def can_send(self) -> bool:
        try:
            await api.call("auth.test")
        except Failed:
            return False
        return True

    def jobs(self) -> list[Job]:
        return [listening.Listener().listen_to_slack, listening.forget_old_payloads]

    def bot(self) -> SlackBot | None:
        return SlackBot.objects.first()


CHANNEL = Slack()
