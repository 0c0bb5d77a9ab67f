"""One plain mail that lists what waits for a person. Its links only open cards."""

import asyncio
import smtplib
from concurrent.futures import ThreadPoolExecutor
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMessage

from elicit_app.delivery.outcomes import Failed, Skipped, describe
from elicit_app.integrations.wording import line
from elicit_app.models import Delivery, Elicitation

AT_ONCE = 2
_LISTED = 20

_threads = ThreadPoolExecutor(AT_ONCE, thread_name_prefix="elicit-mail")


async def send(batch: list[Delivery]) -> None:
    await asyncio.get_running_loop().run_in_executor(_threads, _submit, compose(batch))


def compose(batch: list[Delivery]) -> EmailMessage:
    contact = batch[0].contact
    if not (contact and contact.address):
        raise Skipped("This person has no email address.")
    questions = [delivery.elicitation for delivery in batch if delivery.elicitation]
    subject = f"{len(questions)} questions are waiting for you"
    if len(questions) == 1:
        subject = f"{line(questions[0].agent.name, 40)} asks: {line(questions[0].message, 90)}"
    site = settings.ELICIT_PUBLIC_URL
    parts = [_entry(question) for question in questions[:_LISTED]]
    if len(questions) > _LISTED:
        parts.append(f"And {len(questions) - _LISTED} more: {site}/inbox")
    parts.append(
        "-- \nA link opens the question and decides nothing. Replies to this mail are not read.\n"
        f"Change what you are sent: {site}/settings"
    )
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    # The id is the same on a retry, so that a mailbox can drop a double.
    headers = {"Message-ID": f"<{batch[0].id}@{domain}>", "Auto-Submitted": "auto-generated"}
    # A mail reader would decode "=?" as the start of an encoded word.
    return EmailMessage(
        subject.replace("=?", "= ?"), "\n\n".join(parts), to=[contact.address], headers=headers
    )


def _entry(question: Elicitation) -> str:
    lines = [f"{line(question.agent.name, 60)} asks:", f"> {line(question.message, 400)}"]
    if question.danger:
        lines.append("This may not be reversible. Read it before you agree.")
    if question.expires_at:
        lines.append(f"It expires on {question.expires_at:%d %b %Y at %H:%M} UTC.")
    return "\n".join([*lines, f"Answer it: {settings.ELICIT_PUBLIC_URL}{question.get_absolute_url()}"])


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
