from collections.abc import Sequence
from typing import Any

from django.conf import settings

from elicit_app.core.caller import Caller
from elicit_app.core.channels import Channel, Job
from elicit_app.integrations.telegram import NAME, queueing, sending
from elicit_app.integrations.telegram.forms import TelegramForm
from elicit_app.integrations.telegram.poller import Poller
from elicit_app.models import Delivery, Elicitation, Message
from elicit_app.protocol.records import ElicitationRecord


class Telegram(Channel):
    name = NAME
    title = "Telegram"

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

    def on_change(self, question: Elicitation, posted: Message | None) -> list[Delivery]:
        redraws = queueing.fresh_redraws([question])
        if posted and posted.agent_id:
            return redraws + [
                queueing.remark(question, one.user_id, posted) for one in redraws if one.user_id
            ]
        return redraws

    def on_changes(self, questions: Sequence[Elicitation]) -> list[Delivery]:
        return queueing.fresh_redraws(questions)

    def on_close(self, question: Elicitation, record: ElicitationRecord) -> list[Delivery]:
        return queueing.fresh_redraws([question])

    def jobs(self) -> list[Job]:
        return [Poller().poll_telegram]

    def settings_form(self, person: Caller, data: Any) -> TelegramForm:
        return TelegramForm(self, person, data)


CHANNEL = Telegram()
