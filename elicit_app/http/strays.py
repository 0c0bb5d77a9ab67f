"""Where a browser goes when its form cannot be taken: it is signed out, stale, or has lost its fields."""

from collections.abc import Callable
from urllib.parse import urlsplit, urlunsplit

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.contrib.messages.storage.base import Message
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from elicit_app.http import faults, notices, once
from elicit_app.protocol.errors import Forbidden

_NOT_DONE = Message(messages.WARNING, "You had been signed out, so that was not done.")


def to_sign_in(request: HttpRequest) -> HttpResponse:
    """And afterwards to the page that was asked for, or for a post, to the page that it came from."""
    if request.method != "POST":
        return redirect_to_login(request.get_full_path())
    if request.path == reverse("sign-out"):
        return redirect("sign-in")
    notices.add_once(request, _NOT_DONE)
    return redirect_to_login(_came_from(request))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if repeat := once.repeat_of_sign_in(request):
        return repeat
    if not faults.wants_page(request):
        return faults.json_response(Forbidden("This page is out of date. Reload it; your draft is kept."))
    is_foreign = reason.startswith(("Origin", "Referer"))
    context = {"is_foreign": is_foreign, "back": _came_from(request)}
    return render(request, "elicit/stale.html", context, status=Forbidden.status)


class StrayMiddleware:
    """A form's address can stay in the address bar and the history. To open it leads to a page."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code == 405 and request.method == "GET" and faults.wants_page(request):
            return redirect(_section(request))
        return response


def _came_from(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(referrer, {request.get_host()}):
        address = urlunsplit(urlsplit(referrer)._replace(scheme="", netloc=""))
        if address.startswith("/") and url_has_allowed_host_and_scheme(address, None):
            return address
    return _section(request)


def _section(request: HttpRequest) -> str:
    """The page whose forms post to this address."""
    return next(
        page for page in map(reverse, ("settings", "admin:index", "home")) if request.path.startswith(page)
    )
