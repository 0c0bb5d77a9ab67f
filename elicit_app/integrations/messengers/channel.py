from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from elicit_app.core.caller import Caller
from elicit_app.core.channels import Channel
from elicit_app.integrations.messengers import queueing
from elicit_app.integrations.messengers.forms import MessengerForm
from elicit_app.integrations.messengers.shown import Shown
from elicit_app.models import Delivery, Elicitation, Message
from elicit_app.protocol.records import ElicitationRecord

Sender = Callable[[Delivery], Awaitable[None]]


class Senders(NamedTuple):
    """One for each kind of delivery."""

    notice: Sender
    update: Sender
    note: Sender


class Messenger(Channel):
    """Keeps its messages up to date, and has a section for linking under Settings.

    It has a template `NAME/invitation.html`, which shows a code.
    """

    shown: type[Shown]
    senders: Senders

    async def send(self, batch: list[Delivery]) -> None:
        [delivery] = batch
        match delivery.kind:
            case Delivery.Kind.NOTICE:
                await self.senders.notice(delivery)
            case Delivery.Kind.UPDATE:
                await self.senders.update(delivery)
            case _:
                await self.senders.note(delivery)

    def on_change(self, question: Elicitation, posted: Message | None) -> list[Delivery]:
        redraws = self.on_changes([question])
        if posted and posted.agent_id:
            readers = [one.user_id for one in redraws if one.user_id]
            return redraws + [queueing.remark(self.name, question, reader, posted) for reader in readers]
        return redraws

    def on_changes(self, questions: Sequence[Elicitation]) -> list[Delivery]:
        return queueing.fresh_redraws(self.shown, questions)

    def on_close(self, question: Elicitation, record: ElicitationRecord) -> list[Delivery]:
        return self.on_changes([question])

    def settings_form(self, person: Caller, data: Any) -> MessengerForm:
        return MessengerForm(self, person, data)

    def bot(self) -> object:
        """For its invitation: whom to send the code to, or `None` if that is not known yet."""
        return None
