"""Signing in and out."""

from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, redirect_to_login
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html

from elicit_app.chat import passwords
from elicit_app.chat.access import signed_in
from elicit_app.core import contacts, identities, keys, sign_in
from elicit_app.core.caller import Caller
from elicit_app.protocol.errors import Forbidden, NotFound, RateLimited


class ThrottledForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That name and password do not match.",
    }
    retry_after: int | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Most will use the provider's button, which a phone's keyboard must not push out of view.
        self.fields["username"].widget.attrs["autofocus"] = not settings.ELICIT_OIDC

    def clean(self) -> dict[str, Any]:
        assert self.request
        attempt = self.cleaned_data.get("username", ""), _address(self.request)
        try:
            sign_in.count_attempt(*attempt)
        except RateLimited as error:
            self.retry_after = error.retry_after
            raise ValidationError(error.message) from None
        cleaned = super().clean()
        if self.user_cache:
            sign_in.forget_attempts(*attempt)
        return cleaned


class SignInView(LoginView):
    form_class = ThrottledForm
    template_name = "elicit/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        sign_in.require_passwords()
        return super().post(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | ways_in()

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.retry_after:
            response.status_code = RateLimited.status
            response["Retry-After"] = str(form.retry_after)
        return response


def ways_in() -> dict[str, Any]:
    """For a template: the sign-on provider's name, if there is one, and whether passwords are on."""
    provider = settings.ELICIT_OIDC and settings.ELICIT_OIDC.name
    return {"provider": provider, "passwords_are_on": settings.ELICIT_PASSWORDS}


def _address(request: HttpRequest) -> str:
    # Behind TLS there is a proxy, and the last entry is the one that it added.
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.ELICIT_BEHIND_TLS else ""
    return (forwarded.rpartition(",")[2].strip() or str(request.META.get("REMOTE_ADDR", "")))[:64]


def admin_sign_in(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect_to_login(request.GET.get("next", reverse("admin:index")))
    if not request.user.is_staff:
        raise Forbidden("The admin is for staff.")
    return redirect("admin:index")


def follow_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    """Only a POST uses the link up, so a scanner that fetches it does no harm."""
    user = sign_in.owner_of(user_id, token) if user_id < 2**31 else None
    if user and request.method != "POST":
        context = {"invited": user, "is_someone_else": request.user.is_authenticated and request.user != user}
        return render(request, "elicit/sign_in_link.html", context)
    if user and sign_in.use_up_links(user):
        auth.login(request, user)
        offer_a_lasting_way_in(request, user)
    if request.user.pk != user_id:
        raise NotFound(
            "This sign-in link has been used or has expired. “elicit manage signin_link” prints another."
        )
    return after_a_link()


def after_a_link() -> HttpResponse:
    # With passwords off, someone who is not linked would need a new link for each visit.
    return redirect("home" if settings.ELICIT_PASSWORDS else "sign-on-link")


def offer_a_lasting_way_in(request: HttpRequest, user: User) -> None:
    if not settings.ELICIT_PASSWORDS:
        return
    if settings.ELICIT_OIDC and not identities.of(user):
        offer = 'To sign in with {} from now on, <a href="{}">link your account</a>.'
        messages.info(request, format_html(offer, settings.ELICIT_OIDC.name, reverse("sign-on-link")))
    passwords.allow_reset(request, user)


@signed_in("POST")
def sign_out(request: HttpRequest, person: Caller) -> HttpResponse:
    contacts.sign_out(request.session.session_key)
    auth.logout(request)
    keys.access_changed(by=person, user_id=person.user_id)
    return redirect("sign-in")
