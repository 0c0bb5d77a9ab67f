"""The settings page's part on being reached away from the tab: a section for each channel, and the delay."""

from typing import Any

from django import forms

from elicit_app.core import channels, contacts, health, preferences
from elicit_app.core.caller import Caller
from elicit_app.models import Trouble

# A section may hold forms of its own, and forms cannot nest. So its fields name the one that saves them.
FORM_ID = "notifications"

_DELAYS = (
    (0, "At once"),
    (30, "After 30 seconds"),
    (120, "After 2 minutes"),
    (600, "After 10 minutes"),
    (3600, "After an hour"),
)


class ChannelForm(forms.Form):
    """One channel's section, drawn by its `template_name`. Field names must differ between channels."""

    def __init__(self, channel: channels.Channel, person: Caller, data: Any = None) -> None:
        self.channel = channel
        self.person = person
        self.contact = contacts.of(person, channel.name)
        super().__init__(data, initial=self.stored())
        for field in self.fields.values():
            field.widget.attrs["form"] = FORM_ID

    @property
    def has_choices(self) -> bool:
        """Whether the section shows anything to save."""
        return True

    def stored(self) -> dict[str, Any]:
        """The fields' initial values."""
        raise NotImplementedError

    def save(self) -> None:
        """Pass `cleaned_data` to core."""
        raise NotImplementedError


class NotificationsForm(forms.Form):
    """The delay, and the sections of the channels that are set up. All are saved, or none."""

    html_id = FORM_ID

    notify_delay = forms.TypedChoiceField(
        label="When to tell me",
        choices=_DELAYS,
        coerce=int,
        help_text="For all of the above. A question that is answered before then sends nothing.",
    )

    def __init__(self, person: Caller, data: Any = None) -> None:
        super().__init__(data, initial={"notify_delay": preferences.of(person).notify_delay})
        self.person = person
        offered = [channel.settings_form(person, data) for channel in channels.configured()]
        self.sections = [form for form in offered if isinstance(form, ChannelForm)]

    @property
    def has_choices(self) -> bool:
        return any(section.has_choices for section in self.sections)

    @property
    def shown(self) -> list[tuple[ChannelForm, list[Trouble]]]:
        """Each section, with what fails there for this person."""
        found = health.affecting(self.person)
        return [(form, [one for one in found if one.channel == form.channel.name]) for form in self.sections]

    @property
    def missing_channels(self) -> list[str]:
        return [one.title for one in channels.registered() if one.reaches_people and not one.is_configured()]

    def is_valid(self) -> bool:
        return super().is_valid() and all(section.is_valid() for section in self.sections)

    def submit(self) -> None:
        delay = self.cleaned_data["notify_delay"]
        preferences.set_notifications(self.person, delay, [section.save for section in self.sections])
