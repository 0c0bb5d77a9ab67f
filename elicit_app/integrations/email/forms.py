from typing import Any

from django import forms
from django.contrib.auth.models import User

from elicit_app.chat.notification_settings import ChannelForm
from elicit_app.core import contacts, preferences


class EmailForm(ChannelForm):
    template_name = "email/settings.html"

    notify_by_email = forms.BooleanField(label="Tell me by email", required=False)
    email = forms.EmailField(
        label="Email address",
        required=False,
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email"}),
    )

    def stored(self) -> dict[str, Any]:
        if self.contact:
            return {"notify_by_email": self.contact.is_on, "email": self.contact.address}
        return {"email": User.objects.get(pk=self.person.user_id or 0).email}

    def clean(self) -> None:
        if self.cleaned_data["notify_by_email"] and self.cleaned_data.get("email") == "":
            self.add_error("email", "Give the address that mail should go to.")

    def save(self) -> None:
        address, is_on = self.cleaned_data["email"], self.cleaned_data["notify_by_email"]
        contacts.set_address(self.person, self.channel.name, address, is_on=is_on)
        preferences.set_account_address(self.person, address)
