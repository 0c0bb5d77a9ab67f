"""A sign-on that a browser has begun. Each has its own signed cookie, so tabs and processes share nothing."""

import re
import secrets
from dataclasses import asdict, dataclass, field

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

MINUTES = 30

_PREFIX = "elicit_sign_on_"
# With the longest `next`, this many still fit in the 8 KB that proxies allow a header.
_MOST_AT_ONCE = 4


def _random() -> str:
    return secrets.token_hex(24)


@dataclass(frozen=True)
class Attempt:
    next: str
    # The signed-in person who asked to link their account.
    links_to: int | None = None
    state: str = field(default_factory=_random)
    nonce: str = field(default_factory=_random)
    code_verifier: str = field(default_factory=_random, repr=False)


def keep(request: HttpRequest, response: HttpResponse, attempt: Attempt) -> None:
    # Browsers send the oldest first.
    earlier = [name for name in request.COOKIES if re.fullmatch(f"{_PREFIX}[0-9a-f]+", name)]
    for name in earlier[: 1 - _MOST_AT_ONCE]:
        response.delete_cookie(name, path=reverse("sign-on"))
    response.set_cookie(
        _PREFIX + attempt.state,
        signing.dumps(asdict(attempt), salt=_PREFIX + attempt.state),
        max_age=MINUTES * 60,
        path=reverse("sign-on"),
        secure=settings.ELICIT_BEHIND_TLS,
        httponly=True,
        samesite="Lax",
    )


def find(request: HttpRequest, state: str) -> Attempt | None:
    """The state check: only the browser that began an attempt has the cookie of that name."""
    name = _PREFIX + state
    try:
        return Attempt(**signing.loads(request.COOKIES.get(name, ""), salt=name, max_age=MINUTES * 60))
    except signing.BadSignature:
        return None


def forget(response: HttpResponse, attempt: Attempt) -> None:
    response.delete_cookie(_PREFIX + attempt.state, path=reverse("sign-on"))
