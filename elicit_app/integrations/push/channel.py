from typing import Any

from elicit_app import addresses
from elicit_app.core.caller import Caller
from elicit_app.core.channels import Channel, Digest
from elicit_app.integrations.push import NAME, devices, retracting, sending
from elicit_app.integrations.push.forms import PushForm
from elicit_app.integrations.push.models import Device
from elicit_app.models import Contact, Delivery, Elicitation


class Push(Channel):
    name = NAME
    title = "Push"
    digest = Digest(gather_seconds=2, rest_seconds=10)
    at_once = 16
    head_template = "push/head.html"

    def is_configured(self) -> bool:
        return True

    async def send(self, batch: list[Delivery]) -> None:
        await sending.send(batch)

    def receiver_of(self, contact: Contact) -> str:
        host, _ = addresses.endpoint(contact.address)
        return host

    def retractions(self, question: Elicitation) -> list[Delivery]:
        return retracting.retractions(question)

    def on_sign_out(self, session_key: str) -> None:
        devices.remove(Device.objects.filter(session_key=session_key))

    def settings_form(self, person: Caller, data: Any) -> PushForm:
        return PushForm(self, person, data)


CHANNEL = Push()
