"""Hands a person's mail to the SMTP server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.core.mail import EmailMessage

from elicit_app.cards.card import Card
from elicit_app.core import payloads, plain_cards
from elicit_app.core.isolation import isolated
from elicit_app.delivery.outcomes import ChannelDown, Failed, Skipped
from elicit_app.integrations.email import NAME, invitation, letter, smtp
from elicit_app.models import Delivery, Elicitation
from elicit_app.runtime import pool

AT_ONCE = 2

_threads = ThreadPoolExecutor(AT_ONCE, thread_name_prefix="elicit-mail")


async def send(batch: list[Delivery]) -> None:
    message = await pool.run(_compose, batch)
    await asyncio.get_running_loop().run_in_executor(_threads, smtp.submit, message)


async def can_send() -> bool:
    recipient = await pool.run(_last_unreached)
    try:
        await asyncio.get_running_loop().run_in_executor(_threads, smtp.rehearse, recipient)
    except Failed as problem:
        return not isinstance(problem, ChannelDown)
    return True


def _last_unreached() -> str:
    """A server may ask for a login only for some recipients, so try one that it was asked to take."""
    tried = Delivery.objects.filter(channel=NAME, attempts__gt=0).exclude(state=Delivery.State.SENT)
    addresses = tried.order_by("id").values_list("contact__address", "user__email").last() or ()
    return next(filter(None, addresses), settings.DEFAULT_FROM_EMAIL)


def _compose(batch: list[Delivery]) -> EmailMessage:
    if batch[0].kind == Delivery.Kind.INVITATION:
        return invitation.compose(batch[0])
    contact = batch[0].contact
    if not (contact and contact.address):
        raise Skipped("This person has no email address.")
    # One may be there twice, if it was escalated while its first notice awaited a retry.
    questions = list(dict.fromkeys(delivery.elicitation for delivery in batch if delivery.elicitation))
    cards = [_card(question) for question in questions[: letter.LISTED]]
    return letter.compose(cards, total=len(questions), to=contact.address, delivery_id=batch[0].id)


def _card(question: Elicitation) -> Card:
    with isolated(question.id):
        return payloads.card(question)
    return plain_cards.of(question)
