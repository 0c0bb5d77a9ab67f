"""The pages: off to the provider, back from it, and linking one's own account."""

import time
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from elicit_app.chat.access import signed_in
from elicit_app.chat.accounts import ways_in
from elicit_app.core import identities, signing_on
from elicit_app.core.caller import Caller
from elicit_app.core.signing_on import Claims, Clash, NotAdmitted
from elicit_app.http import detours
from elicit_app.protocol.errors import ElicitError, Forbidden
from elicit_app.sign_on import attempts, provider
from elicit_app.sign_on.attempts import Attempt

assert settings.ELICIT_OIDC
_PROVIDER = settings.ELICIT_OIDC

# It has to fit in a cookie.
_LONGEST_NEXT = 1000
# In the session, while a newcomer decides what to do about a clash.
_NEWCOMER = "newcomer"
_OUT_OF_DATE = ElicitError(
    f"This sign-in is over {attempts.MINUTES} minutes old, was used already, or began in another browser."
)


@require_GET
def begin(request: HttpRequest) -> HttpResponse:
    """Reached by a link: the policy's `form-action` would stop a form from being redirected off the site."""
    attempt = Attempt(_on_this_site(request.GET.get("next", "")))
    if request.get_host() != urlsplit(settings.ELICIT_PUBLIC_URL).netloc and "moved" not in request.GET:
        # The provider sends people back to the public address, so the cookie must be set there.
        query = {**request.GET.dict(), "next": attempt.next, "moved": "1"}
        return redirect(settings.ELICIT_PUBLIC_URL + reverse("sign-on", query=query))
    return _leave(request, attempt, must_sign_in="another" in request.GET)


@signed_in("GET", "POST")
def link(request: HttpRequest, person: Caller) -> HttpResponse:
    if request.method != "POST":
        is_linked = identities.of(_user(request))
        return redirect("home") if is_linked else _page(request, "offer")
    attempt = Attempt(_on_this_site(request.POST.get("next", "")), links_to=person.user_id)
    if not _is_at_public_address(request):
        elsewhere = Forbidden(f"To link an account, sign in at {settings.ELICIT_PUBLIC_URL}.")
        return _stopped(request, attempt, elsewhere)
    # On a shared computer the provider may still remember someone else.
    return _leave(request, attempt, must_sign_in=True)


@signed_in("POST")
def unlink(request: HttpRequest, person: Caller) -> HttpResponse:
    user = _user(request)
    identity = identities.of(user)
    if identity is None or identity.subject != request.POST.get("subject"):
        messages.warning(request, "That account was unlinked already.")
    elif not identities.has_password(user):
        messages.error(request, "It is not unlinked, since you would have no way to sign in.")
    else:
        identities.unlink(identity, by=person, keep_session=request.session.session_key)
        messages.success(request, f"{_PROVIDER.name} is unlinked. From now on, sign in with your password.")
    return redirect("settings")


@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    attempt = attempts.find(request, request.GET.get("state", ""))
    if attempt is None:
        return _out_of_date(request)
    try:
        if attempt.links_to not in (None, request.user.pk):
            raise Forbidden("You were signed out of Elicit meanwhile.")
        claims = detours.result_of(request, partial(provider.claims_for, attempt, request.GET.dict()))
        response = (_link if attempt.links_to else _admit)(request, attempt, claims)
    except ElicitError as error:
        response = _stopped(request, attempt, error)
    attempts.forget(response, attempt)
    return response


@require_POST
def join(request: HttpRequest) -> HttpResponse:
    """A newcomer says that the account with their name or address is not theirs."""
    waiting = request.session.pop(_NEWCOMER, None)
    if not waiting or waiting["until"] < time.time() or waiting["state"] != request.POST.get("state"):
        return _out_of_date(request)
    return _admit(request, Attempt(waiting["next"]), Claims(**waiting["claims"]), despite_clash=True)


def _leave(request: HttpRequest, attempt: Attempt, *, must_sign_in: bool) -> HttpResponse:
    try:
        # The view runs twice, and the attempt that counts is the one that the address was made for.
        ask = partial(provider.address_for, attempt, must_sign_in=must_sign_in)
        attempt, address = detours.result_of(request, ask)
    except ElicitError as error:
        return _stopped(request, attempt, error)
    # A form's reply cannot redirect off the site, but a page can move on by itself.
    response = _page(request, "leaving", address=address) if request.method == "POST" else redirect(address)
    attempts.keep(request, response, attempt)
    return response


def _admit(
    request: HttpRequest, attempt: Attempt, claims: Claims, *, despite_clash: bool = False
) -> HttpResponse:
    try:
        return _let_in(request, attempt, signing_on.admit(claims, despite_clash=despite_clash))
    except Clash as clash:
        until = time.time() + attempts.MINUTES * 60
        waiting = {"claims": asdict(claims), "state": attempt.state, "next": attempt.next, "until": until}
        if not request.user.is_authenticated:
            # Whoever has this session can now join as them, so it must not be one that was known before.
            request.session.cycle_key()
        request.session[_NEWCOMER] = waiting
        return _page(request, "no_account", error=clash, attempt=attempt, claims=claims)
    except NotAdmitted as error:
        return _page(request, "no_account", error=error, attempt=attempt, claims=claims)
    except Forbidden as error:
        return _stopped(request, attempt, error, claims=claims)


def _link(request: HttpRequest, attempt: Attempt, claims: Claims) -> HttpResponse:
    signing_on.link(_user(request), claims, keep_session=request.session.session_key)
    known_as = claims.label or claims.subject
    messages.success(request, f"You can now sign in with {_PROVIDER.name}, as {known_as}.")
    return _let_in(request, attempt, _user(request))


def _let_in(request: HttpRequest, attempt: Attempt, user: User) -> HttpResponse:
    auth.login(request, user)
    request.session.pop(_NEWCOMER, None)
    request.session[identities.SIGNED_ON] = True
    request.session.set_expiry(timezone.now() + timedelta(hours=_PROVIDER.session_hours))
    return HttpResponseRedirect(attempt.next)


def _out_of_date(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return _stopped(request, Attempt(reverse("home")), _OUT_OF_DATE)
    messages.info(request, f"That sign-in was out of date. You are still signed in as {request.user}.")
    return redirect("home")


def _stopped(request: HttpRequest, attempt: Attempt, error: ElicitError, **context: Any) -> HttpResponse:
    return _page(request, "stopped", error=error, attempt=attempt, **context)


def _page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    status = context["error"].status if "error" in context else 200
    return render(request, f"elicit/sign_on/{name}.html", ways_in() | context, status=status)


def _on_this_site(address: str) -> str:
    address = iri_to_uri(address)
    is_local = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    is_a_page = not address.startswith(reverse("sign-on")) and len(address) <= _LONGEST_NEXT
    return address if is_local and is_a_page else reverse("home")


def _is_at_public_address(request: HttpRequest) -> bool:
    """By the host alone, as cookies go, and by `Origin`, which no proxy rewrites."""
    origin = request.headers.get("Origin", settings.ELICIT_PUBLIC_URL)
    return urlsplit(origin).hostname == urlsplit(settings.ELICIT_PUBLIC_URL).hostname


def _user(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user
