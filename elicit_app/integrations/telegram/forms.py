from typing import Any

from django import forms

from elicit_app.chat.notification_settings import ChannelForm
from elicit_app.core import contacts


class TelegramForm(ChannelForm):
    template_name = "telegram/settings.html"

    notify_by_telegram = forms.BooleanField(label="Send me questions on Telegram", required=False)
    # A page from before the linking has no box, which must not read as unticked.
    before_linking = forms.BooleanField(required=False, initial=True, widget=forms.HiddenInput)

    @property
    def has_choices(self) -> bool:
        return self.contact is not None

    def stored(self) -> dict[str, Any]:
        return {"notify_by_telegram": self.contact and self.contact.is_on}

    def save(self) -> None:
        if not self.cleaned_data["before_linking"]:
            contacts.switch(self.person, self.channel.name, is_on=self.cleaned_data["notify_by_telegram"])
