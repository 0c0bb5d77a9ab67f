import httpx2
from django.conf import settings

from elicit_app.core import outbox
from elicit_app.core.channels import Channel
from elicit_app.delivery.outcomes import Failed
from elicit_app.models import Delivery
from tests.integrations.pager.forms import PagerForm


class Pager(Channel):
    name = "pager"
    title = "Pager"

    def is_configured(self):
        return bool(settings.PAGER_URL)

    async def send(self, batch):
        [delivery] = batch
        page = {"to": delivery.contact.address, "kind": delivery.kind, "about": delivery.elicitation_id}
        async with httpx2.AsyncClient(trust_env=False) as client:
            response = await client.post(settings.PAGER_URL, json={"data": page})
        if response.is_error:
            raise Failed(f"The exchange said {response.status_code}.", final=response.is_client_error)

    def on_close(self, question, record):
        for sent in question.deliveries.filter(channel=self.name, state=Delivery.State.SENT):
            about = {"contact": sent.contact, "elicitation": question}
            yield outbox.to_person(self.name, Delivery.Kind.UPDATE, sent.user_id, **about)

    def settings_form(self, person, data):
        return PagerForm(self, person, data)


CHANNEL = Pager()
