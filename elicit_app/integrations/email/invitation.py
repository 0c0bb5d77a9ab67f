"""The mail that invites a newcomer. Its link is made as it is sent, and so is never stored."""

import json
from datetime import UTC, datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage

from elicit_app.core import invitations, outbox
from elicit_app.delivery.outcomes import Skipped
from elicit_app.integrations.email import letter
from elicit_app.models import Delivery


def queued(channel: str, person: User, inviter: str, until: int) -> Delivery:
    row = outbox.to_person(channel, Delivery.Kind.INVITATION, person.pk, body=json.dumps([inviter, until]))
    # One at a time, so that a hundred of them leave a connection free for notices.
    row.lane = f"{channel}:invitations"
    return row


def compose(delivery: Delivery) -> EmailMessage:
    person, (inviter, until) = delivery.user, json.loads(delivery.body)
    if not (person and person.email and invitations.is_awaited(person)) or invitations.is_over(until):
        raise Skipped("The invitation has ended.")
    paragraphs = [
        f"{inviter} invites you to Elicit, where AI agents ask people questions.",
        f"Open this link to sign in as {person}:",
        invitations.link(person, until),
        f"It works once, until {datetime.fromtimestamp(until, UTC):%d %b %Y at %H:%M} UTC."
        " Do not forward it: whoever opens it is signed in as you.",
    ]
    if provider := settings.ELICIT_OIDC:
        paragraphs.append(
            f"Use this link first. Elicit then offers to link your {provider.name} account,"
            " for signing in from then on."
        )
    subject = f"{inviter} invites you to Elicit"
    return letter.plain(subject, paragraphs, to=person.email, delivery_id=delivery.id)
