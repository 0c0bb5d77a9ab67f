"""The settings page: keyboard mode, notifications, personal keys and the password."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elicit_app.chat.access import page, signed_in
from elicit_app.chat.notification_settings import NotificationsForm
from elicit_app.core import keys, preferences
from elicit_app.core.caller import Caller
from elicit_app.models import ApiKey
from elicit_app.protocol import jsontext
from elicit_app.protocol.errors import Invalid


class KeyboardModeForm(forms.Form):
    # Not a BooleanField, which would read "off" as true.
    keyboard_mode = forms.ChoiceField(choices=[("on", "On")], required=False)


class KeyForm(forms.Form):
    name = forms.CharField(
        required=False,
        max_length=100,
        widget=forms.TextInput({"aria-label": "Key name", "placeholder": "Key name"}),
    )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            jsontext.check(name)
        except Invalid:
            raise forms.ValidationError("This name has a character that cannot be stored.") from None
        return name


def settings_page(request: HttpRequest, person: Caller, **extra: Any) -> HttpResponse:
    """`extra` may replace a form with a bound one, or name a `top_panel` template and give its context."""
    context = {
        "profile": preferences.of(person),
        "notifications": NotificationsForm(person),
        "keys": ApiKey.objects.filter(user=person.user_id, revoked_at=None).order_by("-id"),
        "key_form": KeyForm(),
        "password_form": _password_form(request),
    }
    return page(request, person, "settings", context | extra)


@signed_in("GET")
def show(request: HttpRequest, person: Caller) -> HttpResponse:
    return settings_page(request, person)


@signed_in("POST")
def save_keyboard_mode(request: HttpRequest, person: Caller) -> HttpResponse:
    form = KeyboardModeForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Keyboard mode is not changed. Use the button below.")
        return redirect("settings")
    is_on = form.cleaned_data["keyboard_mode"] == "on"
    preferences.set_keyboard_mode(person, is_on=is_on)
    messages.success(request, f"Keyboard mode is {'on' if is_on else 'off'}.")
    return redirect("settings")


@signed_in("POST")
def save_channels(request: HttpRequest, person: Caller) -> HttpResponse:
    form = NotificationsForm(person, request.POST)
    if not form.is_valid():
        messages.error(request, "Your notifications are not saved. See below.")
        return settings_page(request, person, notifications=form)
    form.submit()
    messages.success(request, "Your notifications are saved.")
    return redirect("settings")


@signed_in("POST")
def make_key(request: HttpRequest, person: Caller) -> HttpResponse:
    form = KeyForm(request.POST)
    if not form.is_valid():
        messages.error(request, "No key is made. See below.")
        return settings_page(request, person, key_form=form)
    secret = keys.issue(_user(request), form.cleaned_data["name"])
    # Shown in this reply and not after a redirect, so that the secret is never stored.
    return settings_page(request, person, top_panel="elicit/settings/new_key.html", new_key=secret)


@signed_in("POST")
def revoke_key(request: HttpRequest, person: Caller, key_id: int) -> HttpResponse:
    keys.revoke(get_object_or_404(ApiKey, pk=key_id, user=person.user_id), by=person)
    messages.success(request, "The key is revoked.")
    return redirect("settings")


@signed_in("POST")
def save_password(request: HttpRequest, person: Caller) -> HttpResponse:
    form = _password_form(request, request.POST)
    if not form.is_valid():
        return settings_page(request, person, password_form=form)
    user = _user(request)
    preferences.set_password(user, form.cleaned_data["new_password1"], by=person)
    update_session_auth_hash(request, user)
    messages.success(request, "Your password is saved, and your other browsers are signed out.")
    return redirect("settings")


def _user(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def _password_form(request: HttpRequest, data: Any = None) -> SetPasswordForm:
    user = _user(request)
    form_class = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = form_class(user, data)
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
        field.help_text = ""
    return form
