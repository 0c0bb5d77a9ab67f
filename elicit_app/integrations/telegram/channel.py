from django.conf import settings

from elicit_app.core.channels import Job
from elicit_app.integrations.messengers.channel import Messenger, Senders
from elicit_app.integrations.telegram import NAME, api, sending
from elicit_app.integrations.telegram.models import TelegramBot, TelegramMessage
from elicit_app.integrations.telegram.poller import Poller


class Telegram(Messenger):
    name = NAME
    title = "Telegram"
    shown = TelegramMessage
    senders = Senders(sending.show, sending.edit, sending.note)

    def is_configured(self) -> bool:
        return bool(settings.ELICIT_TELEGRAM_TOKEN)

    async def can_send(self) -> bool:
        return await api.is_up()

    def jobs(self) -> list[Job]:
        return [Poller().poll_telegram]

    def bot(self) -> TelegramBot | None:
        return TelegramBot.objects.filter(pk=api.bot_id()).first()


CHANNEL = Telegram()
