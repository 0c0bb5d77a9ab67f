"""Mails invitations while staff wait, so that the page can say which ones they must pass on themselves."""

import contextlib
import smtplib
import time
from collections.abc import Sequence

from django.conf import settings
from django.contrib.auth.models import User
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.template.loader import render_to_string

from elicit_app.core import invitations
from elicit_app.delivery.outcomes import describe

# Proxies give up on a reply after about a minute, and the last mail may take `EMAIL_TIMEOUT`.
_PATIENCE_SECONDS = 25


def send(people: Sequence[User], *, inviter: str, until: int) -> dict[int, str]:
    """Why each person who got no mail did not, by their id."""
    faults = {person.pk: "They have no email address." for person in people if not person.email}
    waiting = [person for person in people if person.email]
    if not settings.EMAIL_HOST:
        return faults | {person.pk: "This server has no mail set up." for person in waiting}
    the_rest = "The mail server was too slow."
    deadline = time.monotonic() + _PATIENCE_SECONDS
    connection = mail.get_connection()
    try:
        while waiting and time.monotonic() < deadline:
            connection.open()
            if refusal := _submit(_letter(waiting[0], inviter, until), connection):
                faults[waiting[0].pk] = refusal
            waiting.pop(0)
    except OSError as error:
        the_rest = f"The mail server failed. {describe(error)}"
    with contextlib.suppress(OSError):
        connection.close()
    return faults | {person.pk: the_rest for person in waiting}


def _submit(letter: mail.EmailMessage, connection: BaseEmailBackend) -> str:
    """A fault of this one letter, or nothing."""
    try:
        connection.send_messages([letter])
    except smtplib.SMTPRecipientsRefused as error:
        [(code, reason)] = error.recipients.values()
        return f"The mail server refused the address: {code} {reason.decode(errors='replace')}"
    except (smtplib.SMTPDataError, ValueError) as error:
        return f"The mail was refused. {describe(error)}"
    return ""


def _letter(person: User, inviter: str, until: int) -> mail.EmailMessage:
    context = {
        "person": person,
        "inviter": inviter,
        "link": invitations.link(person, until),
        "days": invitations.DAYS,
        "provider": settings.ELICIT_OIDC and settings.ELICIT_OIDC.name,
    }
    body = render_to_string("admin/elicit/person/invitation.txt", context)
    headers = {"Auto-Submitted": "auto-generated"}
    return mail.EmailMessage(f"{inviter} invites you to Elicit", body, to=[person.email], headers=headers)
