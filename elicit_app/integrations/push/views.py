"""What a browser's scripts ask for, and the settings page's buttons."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect

from elicit_app.chat.access import signed_in
from elicit_app.core import queries
from elicit_app.core.caller import Caller
from elicit_app.integrations.push import composing, crypto, devices, labels
from elicit_app.integrations.push.forms import SubscriptionForm

_MOST_SHOWN = 200


@signed_in("GET")
def key(request: HttpRequest, person: Caller) -> HttpResponse:
    # A service worker cannot read the token from its cookie.
    return JsonResponse({"key": crypto.public_key(), "token": get_token(request)})


@signed_in("POST")
def subscribe(request: HttpRequest, person: Caller) -> HttpResponse:
    subscription = SubscriptionForm(request.POST).subscription()
    label = labels.label(request.headers.get("User-Agent", ""))
    devices.add(person, _session_key(request), subscription, label=label)
    return JsonResponse({})


@signed_in("POST")
def report(request: HttpRequest, person: Caller) -> HttpResponse:
    """A browser gives its subscription and the tags of its notifications, and learns what is out of date."""
    subscription = SubscriptionForm(request.POST).subscription()
    if not devices.follow(person, _session_key(request), subscription):
        return JsonResponse({"state": "lapsed" if devices.has_lapsed(_session_key(request)) else "unwanted"})
    shown = [tag for tag in request.POST.getlist("shown")[:_MOST_SHOWN] if tag.isprintable()]
    waiting = set(queries.inbox(person).filter(pk__in=shown).values_list("pk", flat=True))
    news = composing.news(person, [tag for tag in shown if tag not in waiting])
    return JsonResponse({"state": "on", "key": crypto.public_key(), "news": news})


@signed_in("POST")
def send_test(request: HttpRequest, person: Caller, device_id: int) -> HttpResponse:
    if device := devices.of(person).filter(pk=device_id).first():
        devices.send_test(device)
        told = f"A test is on its way to {device}. If none comes, check that device's notification settings."
        messages.success(request, told)
    else:
        messages.error(request, "That device has been removed.")
    return redirect("settings")


@signed_in("POST")
def remove(request: HttpRequest, person: Caller, device_id: int) -> HttpResponse:
    devices.remove(devices.of(person).filter(pk=device_id))
    messages.success(request, "That device gets no more notifications.")
    return redirect("settings")


def _session_key(request: HttpRequest) -> str:
    assert request.session.session_key
    return request.session.session_key
