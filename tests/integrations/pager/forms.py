from django import forms

from elicit_app.chat.notification_settings import ChannelForm
from elicit_app.core import contacts


class PagerForm(ChannelForm):
    template_name = "pager/settings.html"

    pager_number = forms.RegexField(r"^[0-9]+$", required=False)

    def stored(self):
        return {"pager_number": self.contact and self.contact.address}

    def save(self):
        number = self.cleaned_data["pager_number"]
        contacts.set_address(self.person, self.channel.name, number, is_on=bool(number))
