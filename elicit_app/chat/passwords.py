"""The password form, and the short time after a sign-in link in which it does not ask for the old one."""

import math
import time
from typing import Any

from django.contrib import messages
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.hashers import check_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

RESET_MINUTES = 15

# In the session, so that it holds for the one browser that followed the link.
_RESET_UNTIL = "reset_until"
_TOO_LATE = f"A link lets you skip this for {RESET_MINUTES} minutes only. Give it, or sign in by a new link."


class _ChangeForm(PasswordChangeForm):
    def clean_old_password(self) -> str:
        # Django's check also renews an outdated hash, which signs the person out if the new one is refused.
        old: str = self.cleaned_data["old_password"]
        if not check_password(old, self.user.password):
            raise ValidationError(self.error_messages["password_incorrect"])
        return old


def allow_reset(request: HttpRequest, user: User) -> None:
    # Django keeps the session of someone who was signed in already, and a copy of its cookie may exist.
    request.session.cycle_key()
    request.session[_RESET_UNTIL] = time.time() + RESET_MINUTES * 60
    if user.has_usable_password():
        offer = 'Forgotten your password? <a href="{}#password">Set a new one</a> within {} minutes.'
    else:
        offer = 'To sign in without a link next time, <a href="{}#password">set a password</a>.'
    messages.info(request, format_html(offer, reverse("settings"), RESET_MINUTES))


def end_reset(request: HttpRequest) -> None:
    request.session.pop(_RESET_UNTIL, None)


def reset_minutes(request: HttpRequest) -> int:
    """How many are left, or 0."""
    return max(0, math.ceil((request.session.get(_RESET_UNTIL, 0) - time.time()) / 60))


def form(request: HttpRequest, user: User, data: Any = None) -> SetPasswordForm:
    needs_the_old = user.has_usable_password() and not reset_minutes(request)
    made = _ChangeForm(user, data) if needs_the_old else SetPasswordForm(user, data)
    if needs_the_old and _RESET_UNTIL in request.session:
        old = made.fields["old_password"]
        old.error_messages = {**old.error_messages, "required": _TOO_LATE}
    for field in made.fields.values():
        field.widget.attrs.pop("autofocus", None)
        field.help_text = ""
    return made
