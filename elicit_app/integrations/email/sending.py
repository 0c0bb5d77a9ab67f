"""Hands a person's mail to the SMTP server."""

import asyncio
import smtplib
from concurrent.futures import ThreadPoolExecutor

from django.core.mail import EmailMessage

from elicit_app.cards.card import Card
from elicit_app.core import payloads, plain_cards
from elicit_app.core.isolation import isolated
from elicit_app.delivery.outcomes import Failed, Skipped, describe
from elicit_app.integrations.email import invitation, letter
from elicit_app.models import Delivery, Elicitation
from elicit_app.runtime import pool

AT_ONCE = 2

_threads = ThreadPoolExecutor(AT_ONCE, thread_name_prefix="elicit-mail")


async def send(batch: list[Delivery]) -> None:
    message = await pool.run(_compose, batch)
    await asyncio.get_running_loop().run_in_executor(_threads, _submit, message)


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


def _submit(message: EmailMessage) -> None:
    try:
        message.send()
    except smtplib.SMTPRecipientsRefused as error:
        [(code, reason)] = error.recipients.values()
        reply = f"The mail server refused the address: {code} {reason.decode(errors='replace')}"
        raise Failed(reply, final=code >= 500) from None
    except OSError as error:
        raise Failed(describe(error)) from None
    except ValueError as error:
        raise Failed(describe(error), final=True) from None
