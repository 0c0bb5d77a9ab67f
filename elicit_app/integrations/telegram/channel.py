from django.conf import settings

from elicit_app.core.channels import Job
from elicit_app.integrations.messengers.channel import Messenger
from elicit_app.integrations.telegram import NAME, api, sending
from elicit_app.integrations.telegram.models import TelegramBot, TelegramMessage
from elicit_app.integrations.telegram.poller import Poller
from elicit_app.models import Delivery


class Telegram(Messenger):
    name = NAME
    title = "Telegram"
    shown = TelegramMessage

    def is_configured(self) -> bool:
        return bool(settings.ELICIT_TELEGRAM_TOKEN)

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
        return await api.is_up()

    def jobs(self) -> list[Job]:
        return [Poller().poll_telegram]

    def bot(self) -> TelegramBot | None:
        return TelegramBot.objects.filter(pk=api.bot_id()).first()


CHANNEL = Telegram()
