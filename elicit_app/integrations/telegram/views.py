"""The settings page's Link and Unlink buttons."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from elicit_app.chat.access import signed_in
from elicit_app.chat.preferences import settings_page
from elicit_app.core import contacts, linking
from elicit_app.core.caller import Caller
from elicit_app.http import once
from elicit_app.integrations.telegram import NAME, api
from elicit_app.integrations.telegram.models import TelegramBot
from elicit_app.protocol.errors import NotFound


@signed_in("POST")
def link(request: HttpRequest, person: Caller) -> HttpResponse:
    if not settings.ELICIT_TELEGRAM_TOKEN:
        raise NotFound("Telegram is not set up on this server.")
    if contacts.of(person, NAME):
        return redirect("settings")
    told = "That was sent twice, and made one code, which cannot be shown again. “Link Telegram” replaces it."
    once.shows_secret(request, repeat_goes_to=reverse("settings"), repeat_is_told=told)
    return settings_page(
        request,
        person,
        bot=TelegramBot.objects.filter(pk=api.bot_id()).first(),
        code=linking.new_code(person, NAME),
        minutes=linking.CODE_MINUTES,
    )


@signed_in("POST")
def unlink(request: HttpRequest, person: Caller) -> HttpResponse:
    contacts.remove(person, NAME)
    messages.success(request, "Telegram is unlinked.")
    return redirect("settings")
