from typing import Any

from django import forms

from elicit_app.chat.notification_settings import FORM_ID, ChannelForm
from elicit_app.core import contacts
from elicit_app.core.caller import Caller
from elicit_app.core.channels import Channel


class MessengerForm(ChannelForm):
    template_name = "elicit/settings/messenger.html"

    def __init__(self, channel: Channel, person: Caller, data: Any = None) -> None:
        self._switch, self._before_linking = f"notify_by_{channel.name}", f"before_linking_{channel.name}"
        super().__init__(channel, person, data)
        saved_by = {"form": FORM_ID}
        self.fields[self._switch] = forms.BooleanField(
            label=f"Send me questions on {channel.title}",
            required=False,
            widget=forms.CheckboxInput(saved_by),
        )
        self.fields[self._before_linking] = forms.BooleanField(
            required=False, initial=True, widget=forms.HiddenInput(saved_by)
        )

    @property
    def switch(self) -> forms.BoundField:
        return self[self._switch]

    @property
    def before_linking(self) -> forms.BoundField:
        """A page from before the linking has no box, which must not read as unticked."""
        return self[self._before_linking]

    @property
    def has_choices(self) -> bool:
        return self.contact is not None

    def stored(self) -> dict[str, Any]:
        return {self._switch: self.contact and self.contact.is_on}

    def save(self) -> None:
        if not self.cleaned_data[self._before_linking]:
            contacts.switch(self.person, self.channel.name, is_on=self.cleaned_data[self._switch])
