from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from elicit_app.core.caller import Caller
from elicit_app.core.channels import Channel, Digest
from elicit_app.integrations.email import NAME, invitation, sending
from elicit_app.integrations.email.forms import EmailForm
from elicit_app.models import Delivery


class Email(Channel):
    name = NAME
    title = "Email"
    digest = Digest(gather_seconds=3, rest_seconds=60)
    sends_invitations = True
    at_once = sending.AT_ONCE

    def is_configured(self) -> bool:
        return bool(settings.EMAIL_HOST)

    async def send(self, batch: list[Delivery]) -> None:
        await sending.send(batch)

    async def can_send(self) -> bool:
        return await sending.can_send()

    def invitation(self, person: User, inviter: str, until: int) -> Delivery | None:
        return invitation.queued(self.name, person, inviter, until) if person.email else None

    def known_address(self, person: User) -> str:
        return person.email

    def settings_form(self, person: Caller, data: Any) -> EmailForm:
        return EmailForm(self, person, data)


CHANNEL = Email()
