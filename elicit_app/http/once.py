"""A form that is posted twice is carried out once, and the repeat is told what the first was.

Each page's forms carry a random ticket. Posts with the same ticket, address and fields are one post.
"""

import json
import secrets
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.contrib.messages.storage.cookie import MessageDecoder, MessageEncoder
from django.contrib.sessions.backends.db import SessionStore
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import rotate_token
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.html import format_html

from elicit_app.core import submissions
from elicit_app.http import faults, notices
from elicit_app.models import Submission
from elicit_app.protocol.errors import Conflict

TICKET = "_once"

_CLAIM = "elicit.submission"
_SHOWN_ONCE = "elicit.shown_once"
_PATIENCE_SECONDS = 10
_POLL_SECONDS = 0.05
# Enough for a double tap. Any signed-out browser has the same session as a sign-in had before it: none.
_HAND_OVER_WITHIN = timedelta(seconds=30)
_POPUP_DONE = "That was sent twice, and done once. Close this window, and reload the page that opened it."
_UNFINISHED = "This was sent twice, and the first has not finished. See if it was done before you try again."


def ticket_field() -> str:
    return format_html('<input type="hidden" name="{}" value="{}">', TICKET, secrets.token_urlsafe(16))


def shows_secret(request: HttpRequest, *, repeat_goes_to: str, repeat_is_told: str) -> None:
    """For a view that succeeds without a redirect, since its reply holds something that is never stored."""
    request.META[_SHOWN_ONCE] = repeat_goes_to, [Message(messages.WARNING, repeat_is_told)]


def repeat_of_sign_in(request: HttpRequest) -> HttpResponse | None:
    """Signing in changes the CSRF token, so a repeat of it can arrive with one that is out of date."""
    session = request.session.session_key
    first = submissions.finished(_digest(request), session=session) if session else None
    return _replay(request, first) if first else None


class OnceMiddleware:
    """It comes after the CSRF check, sessions and messages. A post without a ticket passes untouched."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if claimed := request.META.get(_CLAIM):
            _settle(request, response, claimed)
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False) or not request.POST.get(TICKET):
            return None
        digest, session = _digest(request), _sent_session(request)
        # Polled, since a lock would hold up every writer on SQLite while a password is hashed.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                submission, is_first = submissions.claim(digest, session=session)
            except IntegrityError:
                # Another post won the row, and released it before it could be read.
                continue
            if is_first:
                request.META[_CLAIM] = submission
                return None
            if submission.address:
                _hand_over_session(request, submission)
                return _replay(request, submission)
            time.sleep(_POLL_SECONDS)
        return faults.response(request, Conflict(_UNFINISHED))


def _settle(request: HttpRequest, response: HttpResponse, claimed: Submission) -> None:
    if _SHOWN_ONCE in request.META and response.status_code == 200:
        address, said = request.META[_SHOWN_ONCE]
    elif isinstance(response, HttpResponseRedirect) and request.user.is_authenticated:
        address, said = response.url, notices.waiting(request)
    elif "popup_response_data" in (getattr(response, "context_data", None) or {}):
        # An admin popup succeeds with a page that closes it.
        address, said = reverse("admin:index"), [Message(messages.WARNING, _POPUP_DONE)]
    else:
        # A refusal, a question to confirm, a preview or an export.
        submissions.release(claimed)
        return
    if request.session.modified:
        # A waiting repeat takes the session as soon as it is named.
        request.session.save()
    session = request.session.session_key or ""
    submissions.finish(claimed, address=address, messages=MessageEncoder().encode(said), session=session)


def _replay(request: HttpRequest, first: Submission) -> HttpResponse:
    for notice in json.loads(first.messages, cls=MessageDecoder):
        notices.add_once(request, notice)
    return HttpResponseRedirect(first.address)


def _hand_over_session(request: HttpRequest, first: Submission) -> None:
    """A browser that posts again drops the first reply, and with it the cookie of a new session."""
    missed_it = (
        first.session_before == _sent_session(request) and timezone.now() - first.at < _HAND_OVER_WITHIN
    )
    is_new = first.session_after != request.session.session_key
    if missed_it and is_new and request.session.exists(first.session_after):
        request.session = SessionStore(first.session_after)
        request.session.modified = True
        rotate_token(request)


def _digest(request: HttpRequest) -> str:
    return _hashed([request.get_full_path(), sorted(request.POST.lists())])


def _sent_session(request: HttpRequest) -> str:
    return _hashed(request.COOKIES.get(settings.SESSION_COOKIE_NAME, ""))


def _hashed(value: Any) -> str:
    # The ticket is never stored, so not even the server's key allows a guess at a posted password.
    return salted_hmac("elicit.once", json.dumps(value), algorithm="sha256").hexdigest()
