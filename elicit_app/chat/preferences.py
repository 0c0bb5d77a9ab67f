"""The settings page: keyboard mode, notifications, personal keys and the password."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone

from elicit_app.chat import accounts, passwords
from elicit_app.chat.access import page, signed_in
from elicit_app.chat.notification_settings import NotificationsForm
from elicit_app.core import identities, keys, preferences, sign_in, site_settings
from elicit_app.core.caller import Caller
from elicit_app.http import once
from elicit_app.models import ApiKey
from elicit_app.protocol import jsontext
from elicit_app.protocol.errors import Invalid

# A revoked key keeps its row for this long, so that the next key's Revoke does not slide into its place.
_STILL_LISTED = timedelta(minutes=1)


class KeyboardModeForm(forms.Form):
    # Not a BooleanField, which would read "off" as true.
    keyboard_mode = forms.ChoiceField(choices=[("on", "On")], required=False)


class KeyForm(forms.Form):
    name = forms.CharField(
        required=False,
        max_length=100,
        widget=forms.TextInput({"aria-label": "Key name", "placeholder": "Key name", "dir": "auto"}),
    )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            jsontext.check(name)
        except Invalid:
            raise forms.ValidationError("This name has a character that cannot be stored.") from None
        return name


def settings_page(request: HttpRequest, person: Caller, **extra: Any) -> HttpResponse:
    """`extra` may replace a form with a bound one, or give a section the secret that it is to show."""
    is_listed = Q(revoked_at=None) | Q(revoked_at__gt=timezone.now() - _STILL_LISTED)
    listed = ApiKey.objects.filter(is_listed).order_by("-id")
    context = {
        "profile": preferences.of(person),
        "notifications": NotificationsForm(person),
        "keys": listed.filter(user=person.user_id),
        "key_form": KeyForm(),
        "agent_keys": listed.filter(agent__owner=person.user_id).select_related("agent"),
        "may_connect": site_settings.current().own_agents,
        "password_form": passwords.form(request, _user(request)),
        "reset_minutes": passwords.reset_minutes(request),
        "identity": identities.of(_user(request)),
        "has_password": identities.has_password(_user(request)),
        **accounts.ways_in(),
    }
    return page(request, person, "settings", context | extra)


@signed_in("GET")
def show(request: HttpRequest, person: Caller) -> HttpResponse:
    return settings_page(request, person)


@signed_in("POST")
def save_keyboard_mode(request: HttpRequest, person: Caller) -> HttpResponse:
    form = KeyboardModeForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Keyboard mode is not changed. Use its button.")
        return redirect("settings")
    is_on = form.cleaned_data["keyboard_mode"] == "on"
    preferences.set_keyboard_mode(person, is_on=is_on)
    messages.success(request, f"Keyboard mode is {'on' if is_on else 'off'}.")
    return redirect("settings")


@signed_in("POST")
def save_channels(request: HttpRequest, person: Caller) -> HttpResponse:
    form = NotificationsForm(person, request.POST)
    if not form.is_valid():
        messages.error(request, "Your notifications are not saved.")
        return settings_page(request, person, notifications=form)
    form.submit()
    messages.success(request, "Your notifications are saved.")
    return redirect("settings")


@signed_in("POST")
def make_key(request: HttpRequest, person: Caller) -> HttpResponse:
    form = KeyForm(request.POST)
    if not form.is_valid():
        messages.error(request, "No key is made.")
        return settings_page(request, person, key_form=form)
    secret = keys.issue(_user(request), form.cleaned_data["name"])
    told = (
        f"That was sent twice, and made one key, {keys.prefix(secret)}…, which cannot be shown again."
        " If you did not copy it, revoke it and make another."
    )
    once.shows_secret(request, repeat_goes_to=reverse("settings"), repeat_is_told=told)
    # Shown in this reply and not after a redirect, so that the secret is never stored.
    return settings_page(request, person, new_key=secret)


@signed_in("POST")
def revoke_key(request: HttpRequest, person: Caller, key_id: int) -> HttpResponse:
    keys.revoke(get_object_or_404(ApiKey, pk=key_id, user=person.user_id), by=person)
    messages.success(request, "The key is revoked.")
    return redirect("settings")


@signed_in("POST")
def save_password(request: HttpRequest, person: Caller) -> HttpResponse:
    sign_in.require_passwords()
    user = _user(request)
    form = passwords.form(request, user, request.POST)
    if not form.is_valid():
        messages.error(request, "Your password is not changed.")
        return settings_page(request, person, password_form=form)
    password = form.cleaned_data["new_password1"]
    preferences.set_password(user, password, by=person, knew_the_old="old_password" in form.fields)
    passwords.end_reset(request)
    update_session_auth_hash(request, user)
    messages.success(request, "Your password is saved, and your other browsers are signed out.")
    return redirect("settings")


def _user(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user
