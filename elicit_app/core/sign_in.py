"""One-time sign-in links, the throttle on passwords, and their being turned off."""

import hashlib
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from elicit_app.models import SignInAttempt
from elicit_app.protocol.errors import Forbidden, RateLimited

WINDOW = timedelta(minutes=10)
# The second and third are higher so that a stranger cannot cheaply lock a person or an office out.
ATTEMPTS_PER_NAME_AND_ADDRESS = 5
ATTEMPTS_PER_NAME = 50
ATTEMPTS_PER_ADDRESS = 50

_PASSWORDS_ARE_OFF = "Passwords are turned off here (ELICIT_PASSWORDS). Use single sign-on or a sign-in link."


class NoPassword:
    """The only validator while passwords are off, so that Django's own forms and commands set none."""

    def validate(self, password: str, user: User | None = None) -> None:
        raise ValidationError(_PASSWORDS_ARE_OFF)

    def get_help_text(self) -> str:
        return _PASSWORDS_ARE_OFF


def require_passwords() -> None:
    if not settings.ELICIT_PASSWORDS:
        raise Forbidden(_PASSWORDS_ARE_OFF)


class _LinkTokens(PasswordResetTokenGenerator):
    key_salt = "elicit.sign_in"

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        # Any sign-in ends every link. The stock value would miss one within the same second.
        return f"{user.pk}{user.password}{user.last_login and user.last_login.timestamp()}{timestamp}"


def link(user: User) -> str:
    return settings.ELICIT_PUBLIC_URL + reverse(
        "sign-in-link", args=[user.pk, _LinkTokens().make_token(user)]
    )


def owner_of(user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if user and _LinkTokens().check_token(user, token) else None


def use_up_links(user: User) -> bool:
    """True for exactly one of any simultaneous uses."""
    return bool(User.objects.filter(pk=user.pk, last_login=user.last_login).update(last_login=timezone.now()))


def count_attempt(name: str, address: str) -> None:
    """Call before checking a password, so that parallel guesses count too."""
    SignInAttempt.objects.filter(at__lte=timezone.now() - WINDOW).delete()
    attempt = SignInAttempt.objects.create(name_digest=_digest(name), address=address)
    by_name = SignInAttempt.objects.filter(name_digest=attempt.name_digest)
    if (
        by_name.filter(address=address).count() > ATTEMPTS_PER_NAME_AND_ADDRESS
        or by_name.count() > ATTEMPTS_PER_NAME
        or SignInAttempt.objects.filter(address=address).count() > ATTEMPTS_PER_ADDRESS
    ):
        attempt.delete()
        raise RateLimited("Too many attempts. Try again in ten minutes.", int(WINDOW.total_seconds()))


def forget_attempts(name: str, address: str) -> None:
    SignInAttempt.objects.filter(name_digest=_digest(name), address=address).delete()


def _digest(name: str) -> str:
    return hashlib.sha256(name.strip().casefold().encode(errors="replace")).hexdigest()
