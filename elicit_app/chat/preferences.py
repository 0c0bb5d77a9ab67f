"""The settings page: keyboard mode, notifications, personal keys and the password."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elicit_app.chat import notification_settings
from elicit_app.chat.access import page, signed_in
from elicit_app.core import keys
from elicit_app.core.caller import Caller
from elicit_app.delivery.telegram import linking
from elicit_app.models import ApiKey, Profile
from elicit_app.protocol import jsontext
from elicit_app.protocol.errors import NotFound


@signed_in("GET")
def show(request: HttpRequest, person: Caller) -> HttpResponse:
    return _settings_page(request, person)


def _settings_page(request: HttpRequest, person: Caller, **extra: Any) -> HttpResponse:
    context = {
        "profile": Profile.objects.filter(user=person.user_id).first(),
        "keys": ApiKey.objects.filter(user=person.user_id, revoked_at=None).order_by("-id"),
        "channels": notification_settings.ChannelsForm(person),
        "password_form": _password_form(request),
    }
    return page(request, person, "settings", context | extra)


@signed_in("POST")
def save_keyboard_mode(request: HttpRequest, person: Caller) -> HttpResponse:
    is_on = bool(request.POST.get("keyboard_mode"))
    Profile.objects.update_or_create(**person.party, defaults={"keyboard_mode": is_on})
    messages.success(request, f"Keyboard mode is {'on' if is_on else 'off'}.")
    return redirect("/settings")


@signed_in("POST")
def save_channels(request: HttpRequest, person: Caller) -> HttpResponse:
    form = notification_settings.ChannelsForm(person, request.POST)
    if not form.is_valid():
        messages.error(request, "Your notifications are not saved. See below.")
        return _settings_page(request, person, channels=form)
    form.save()
    messages.success(request, "Your notifications are saved.")
    return redirect("/settings")


@signed_in("POST")
def link_telegram(request: HttpRequest, person: Caller) -> HttpResponse:
    if not settings.ELICIT_TELEGRAM_TOKEN:
        raise NotFound("Telegram is not set up on this server.")
    if Profile.objects.filter(user=person.user_id, telegram_id__isnull=False).exists():
        return redirect("/settings")
    return _settings_page(request, person, invitation=notification_settings.invitation(person))


@signed_in("POST")
def unlink_telegram(request: HttpRequest, person: Caller) -> HttpResponse:
    linking.unlink(**person.party)
    messages.success(request, "Telegram is unlinked.")
    return redirect("/settings")


@signed_in("POST")
def make_key(request: HttpRequest, person: Caller) -> HttpResponse:
    name = request.POST.get("name", "").strip()[:100]
    jsontext.check(name, field="name")
    # Shown in this reply and not after a redirect, so that the secret is never stored.
    return _settings_page(request, person, new_key=keys.issue(_user(request), name))


@signed_in("POST")
def revoke_key(request: HttpRequest, person: Caller, key_id: int) -> HttpResponse:
    keys.revoke(get_object_or_404(ApiKey, pk=key_id, user=person.user_id), by=person)
    messages.success(request, "The key is revoked.")
    return redirect("/settings")


@signed_in("POST")
def save_password(request: HttpRequest, person: Caller) -> HttpResponse:
    form = _password_form(request, request.POST)
    if not form.is_valid():
        return _settings_page(request, person, password_form=form)
    update_session_auth_hash(request, form.save())
    request.session.save()
    keys.access_changed(by=person, user_id=person.user_id)
    messages.success(request, "Your password is saved, and your other browsers are signed out.")
    return redirect("/settings")


def _user(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def _password_form(request: HttpRequest, data: Any = None) -> SetPasswordForm:
    user = _user(request)
    form = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(user, data)
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
        field.help_text = ""
    return form
