"""The settings page's Link and Unlink buttons."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse

from elicit_app.chat.access import signed_in
from elicit_app.chat.preferences import settings_page
from elicit_app.core import contacts, linking
from elicit_app.core.caller import Caller
from elicit_app.http import once
from elicit_app.integrations.messengers.channel import Messenger
from elicit_app.protocol.errors import NotFound


def routes(channel: Messenger) -> list[URLPattern]:
    name, given = channel.name, {"channel": channel}
    return [
        path(f"settings/{name}/link", link, given, name=f"link-{name}"),
        path(f"settings/{name}/unlink", unlink, given, name=f"unlink-{name}"),
    ]


@signed_in("POST")
def link(request: HttpRequest, person: Caller, channel: Messenger) -> HttpResponse:
    if not channel.is_configured():
        raise NotFound(f"{channel.title} is not set up on this server.")
    if contacts.of(person, channel.name):
        return redirect("settings")
    told = "That was sent twice, and made one code, which cannot be shown again."
    told += f" “Link {channel.title}” replaces it."
    once.shows_secret(request, repeat_goes_to=reverse("settings"), repeat_is_told=told)
    return settings_page(
        request,
        person,
        linking=channel.name,
        bot=channel.bot(),
        code=linking.new_code(person, channel.name),
        minutes=linking.CODE_MINUTES,
    )


@signed_in("POST")
def unlink(request: HttpRequest, person: Caller, channel: Messenger) -> HttpResponse:
    contacts.remove(person, channel.name)
    messages.success(request, f"{channel.title} is unlinked.")
    return redirect("settings")
