from collections.abc import Sequence
from typing import Any

from elicit_app.core.caller import Caller
from elicit_app.core.channels import Channel
from elicit_app.integrations.messengers import queueing
from elicit_app.integrations.messengers.forms import MessengerForm
from elicit_app.integrations.messengers.shown import Shown
from elicit_app.models import Delivery, Elicitation, Message
from elicit_app.protocol.records import ElicitationRecord


class Messenger(Channel):
    """Keeps its messages up to date, and has a section for linking under Settings.

    Its `send` gets notices, updates and notes. It has a template `NAME/invitation.html`, which shows a code.
    """

    shown: type[Shown]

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
