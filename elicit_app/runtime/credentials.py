"""What a request proves itself with, kept so that a long wait or a socket can prove itself again."""

from dataclasses import dataclass, field

from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest
from django.utils import timezone

from elicit_app.core import keys
from elicit_app.core.caller import Caller
from elicit_app.models import rows
from elicit_app.protocol.errors import Forbidden, Unauthenticated

_GROUNDS = (
    "SELECT s.session_data, u.username, u.password, u.is_active FROM django_session s, auth_user u"
    " WHERE s.session_key = %s AND s.expire_date > %s AND u.id = %s"
)


class OtherSignIn(Forbidden):
    code = "other_sign_in"


def require_same_person(person: Caller, drawn_for: str | None) -> Caller:
    """Tabs share a cookie, so a page names the person that it was drawn for."""
    if drawn_for and drawn_for != str(person.user_id):
        raise OtherSignIn("Someone else has signed in on this browser, so nothing was sent. Reload the page.")
    return person


@dataclass(frozen=True, slots=True)
class Bearer:
    secret: str = field(repr=False)
    channel: str = "api"

    @classmethod
    def from_header(cls, header: str, channel: str = "api") -> "Bearer":
        scheme, _, secret = header.strip().partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise Unauthenticated("Send a key in the header 'Authorization: Bearer KEY'.")
        return cls(secret.strip(), channel)

    def identify(self) -> Caller:
        return keys.identify(self.secret, self.channel)


@dataclass(unsafe_hash=True, slots=True)
class Session:
    key: str = field(repr=False)
    drawn_for: str | None = None
    # Who Django last said this is, and the stored values that it decided from.
    _proved: tuple[Caller, object] | None = field(default=None, init=False, repr=False, compare=False)

    def identify(self) -> Caller:
        """A socket asks after each event, so Django's costly check is repeated only if its inputs differ."""
        person, grounds = self._proved or (None, None)
        stored = person and rows.first(_GROUNDS, self.key, timezone.now(), person.user_id)
        if not (person and stored and stored == grounds):
            person = self._ask_django()
            self._proved = person, stored
        return person

    def _ask_django(self) -> Caller:
        request = HttpRequest()
        request.session = SessionStore(self.key)
        user = auth.get_user(request)
        if not user.is_authenticated:
            raise Unauthenticated("Sign in first.")
        return require_same_person(Caller.person(user), self.drawn_for)


Credentials = Bearer | Session
