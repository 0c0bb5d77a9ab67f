import asyncio
from collections.abc import Iterator, Sequence

from elicit_app.core import payloads
from elicit_app.core.channels import Channel, Job
from elicit_app.core.events import Type
from elicit_app.integrations.webhook import NAME, endpoints, events, sending
from elicit_app.models import Delivery, Elicitation
from elicit_app.protocol.records import ElicitationRecord
from elicit_app.runtime import pool


class Webhook(Channel):
    name = NAME
    title = "Webhook"
    reaches_people = False
    at_once = 16

    def is_configured(self) -> bool:
        return True

    async def send(self, batch: list[Delivery]) -> None:
        [delivery] = batch
        await sending.send(delivery)

    def on_ask(self, question: Elicitation, record: ElicitationRecord) -> Iterator[Delivery]:
        if question.agent.announces_new:
            yield from events.queued(Type.ASKED, question, record)
        if question.stranded_at and question.agent.announces_stranded:
            yield from events.queued(Type.STRANDED, question, record)

    def on_stranded(self, questions: Sequence[Elicitation]) -> Iterator[Delivery]:
        wanted = [question.pk for question in questions if question.agent.announces_stranded]
        for question in Elicitation.objects.filter(pk__in=wanted).select_related("agent").order_by("id"):
            yield from events.queued(Type.STRANDED, question, payloads.elicitation(question))

    def on_close(self, question: Elicitation, record: ElicitationRecord) -> list[Delivery]:
        return events.queued(Type.CLOSED, question, record)

    def on_overtaken(self, question: Elicitation, record: ElicitationRecord) -> list[Delivery]:
        return events.queued(Type.OVERTAKEN, question, record)

    def jobs(self) -> list[Job]:
        return [_forget_endpoints]


async def _forget_endpoints() -> None:
    await pool.run(endpoints.forget_unused)
    await asyncio.sleep(3600)


CHANNEL = Webhook()
