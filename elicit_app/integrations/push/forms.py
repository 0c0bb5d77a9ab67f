from typing import Any
from urllib.parse import urlsplit

from django import forms

from elicit_app import addresses
from elicit_app.chat.notification_settings import ChannelForm
from elicit_app.core import preferences
from elicit_app.core.question import callback_fault
from elicit_app.integrations.push import crypto, devices
from elicit_app.integrations.push.models import Device
from elicit_app.protocol.errors import Invalid, Problem

# PostgreSQL indexes no text that is much longer.
_LONGEST_ENDPOINT = 2048


class PushForm(ChannelForm):
    template_name = "push/settings.html"

    hide_push_text = forms.BooleanField(
        label="Hide question text in push and desktop notifications", required=False
    )

    @property
    def devices(self) -> list[tuple[Device, bool]]:
        """Each with whether it is signed in."""
        return [(device, devices.is_signed_in(device)) for device in devices.of(self.person)]

    def stored(self) -> dict[str, Any]:
        return {"hide_push_text": preferences.of(self.person).hides_text}

    def save(self) -> None:
        preferences.set_hides_text(self.person, is_on=self.cleaned_data["hide_push_text"])


class SubscriptionForm(forms.Form):
    """A browser's `PushSubscription`. No message repeats its values."""

    endpoint = forms.RegexField(r"^[!-~]+\Z", max_length=_LONGEST_ENDPOINT)
    # 65 and 16 bytes, in base64url.
    p256dh = forms.RegexField(r"^[A-Za-z0-9_-]{87}=?\Z")
    auth = forms.RegexField(r"^[A-Za-z0-9_-]{22}(==)?\Z")
    replaces = forms.CharField(required=False, max_length=_LONGEST_ENDPOINT)

    def clean_endpoint(self) -> str:
        url: str = self.cleaned_data["endpoint"]
        if fault := callback_fault(url):
            raise forms.ValidationError(fault)
        host, port = addresses.endpoint(url)
        # Plain HTTP and other ports are only for a private service, which the operator has listed.
        is_private = not addresses.may_name(host, port, [])
        if ":" in host or not ((urlsplit(url).scheme, port) == ("https", 443) or is_private):
            raise forms.ValidationError(
                "A push service needs an https address with a host name, on port 443."
            )
        return url

    def subscription(self) -> devices.Subscription:
        if not self.is_valid():
            raise Invalid(Problem(name, str(errors[0])) for name, errors in self.errors.items())
        given = devices.Subscription(*(self.cleaned_data[name] for name in self.fields))
        try:
            crypto.encrypt(b"?", Device(public_key=given.public_key, auth_secret=given.auth_secret))
        except ValueError:
            raise Invalid.field("p256dh", "This is not a P-256 public key.") from None
        return given
