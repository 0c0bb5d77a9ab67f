from django.conf import settings

from elicit_app.core.channels import Job
from elicit_app.delivery.outcomes import Failed
from elicit_app.integrations.messengers.channel import Messenger
from elicit_app.integrations.slack import NAME, api, listening, sending
from elicit_app.integrations.slack.models import SlackBot, SlackMessage
from elicit_app.models import Delivery


class Slack(Messenger):
    name = NAME
    title = "Slack"
    shown = SlackMessage

    def is_configured(self) -> bool:
        return bool(settings.ELICIT_SLACK_BOT_TOKEN)

    async def send(self, batch: list[Delivery]) -> None:
        [delivery] = batch
        match delivery.kind:
            case Delivery.Kind.NOTICE:
                await sending.show(delivery)
            case Delivery.Kind.UPDATE:
                await sending.edit(delivery)
            case _:
                await sending.note(delivery)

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
