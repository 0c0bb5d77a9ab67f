"""What every page shares: a signed-in person, and the sidebar."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse

from elicit_app.core import health, inbox
from elicit_app.core.caller import Caller
from elicit_app.http import strays
from elicit_app.models import Agent
from elicit_app.protocol.errors import MethodNotAllowed, Unauthenticated
from elicit_app.runtime.credentials import require_same_person

View = Callable[..., HttpResponseBase]

_SECTIONS = ("inbox", "search", "rules", "settings")


def signed_in(*methods: str) -> Callable[[View], View]:
    """The view is called with the request and the person."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, **path: Any) -> HttpResponseBase:
            if ("GET" if request.method == "HEAD" else request.method) not in methods:
                raise MethodNotAllowed(f"This address takes {' or '.join(methods)}.")
            if request.user.is_authenticated:
                drawn_for = request.headers.get("X-Elicit-Person")
                return view(request, require_same_person(Caller.person(request.user), drawn_for), **path)
            if request.headers.get("Accept") == "application/json":
                # Django would delete the dead cookie, and with it one that another tab has just been given.
                request.COOKIES.pop(settings.SESSION_COOKIE_NAME, None)
                raise Unauthenticated("You are signed out. Reload the page to sign in; your draft is kept.")
            return strays.to_sign_in(request)

        return checked

    return decorate


def page(request: HttpRequest, person: Caller, template: str, context: dict[str, Any]) -> HttpResponse:
    # Scripts read the token from its cookie, so that a pushed card needs none of its own.
    get_token(request)
    agents = Agent.objects.filter(people=person.user_id, is_active=True).order_by("name")
    in_section = {name: request.path.startswith(reverse(name)) for name in _SECTIONS}
    sidebar = context.get("sidebar") or inbox.snapshot(person)
    shared = {"sidebar": sidebar, "agents": agents, "in_section": in_section}
    if not in_section["settings"]:
        shared["failing"] = health.failing_for(person)
    return render(request, f"elicit/{template}.html", {**shared, **context})
