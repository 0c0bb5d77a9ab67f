"""The settings page's part on being reached away from the tab: email, Telegram and the delay."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from elicit_app.core.caller import Caller
from elicit_app.delivery.telegram import api, linking
from elicit_app.models import Profile, TelegramBot

_DELAYS = {0: "At once", 30: "After 30 seconds", 120: "After 2 minutes", 600: "After 10 minutes"}
_DELAYS |= {3600: "After an hour"}


class ChannelsForm(forms.Form):
    """Has the fields of only those channels that are set up."""

    notify_by_email = forms.BooleanField(required=False)
    email = forms.EmailField(
        required=False, max_length=254, widget=forms.EmailInput({"autocomplete": "email"})
    )
    notify_by_telegram = forms.BooleanField(required=False)
    notify_delay = forms.TypedChoiceField(choices=list(_DELAYS.items()), coerce=int)

    def __init__(self, person: Caller, data: Any = None) -> None:
        self.user = User.objects.get(pk=person.user_id or 0)
        self.profile = Profile.objects.filter(user=self.user).first() or Profile(user=self.user)
        super().__init__(data, initial={**vars(self.profile), "email": self.user.email})
        if not settings.EMAIL_HOST:
            del self.fields["notify_by_email"], self.fields["email"]
        # A page from before the linking has no such box, which must not read as unticked.
        if not (self.has_telegram and self.profile.telegram_id) or "before_linking" in self.data:
            del self.fields["notify_by_telegram"]

    @property
    def has_telegram(self) -> bool:
        return bool(settings.ELICIT_TELEGRAM_TOKEN)

    def clean_email(self) -> str:
        if self.cleaned_data["notify_by_email"] and not self.cleaned_data["email"]:
            raise forms.ValidationError("Give the address that mail should go to.")
        return str(self.cleaned_data["email"])

    @transaction.atomic
    def save(self) -> None:
        choices = dict(self.cleaned_data)
        if "email" in choices:
            User.objects.filter(pk=self.user.pk).update(email=choices.pop("email"))
        Profile.objects.update_or_create(user=self.user, defaults=choices)


def invitation(person: Caller) -> dict[str, Any]:
    """A new link code, and the bot to take it to."""
    bot = TelegramBot.objects.filter(pk=api.bot_id()).first()
    return {"code": linking.new_code(person), "bot": bot, "minutes": linking.CODE_MINUTES}
