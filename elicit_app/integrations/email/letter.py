"""One plain mail that lists what waits for a person. It shows a little of each card, and only links to it."""

import hashlib
from typing import assert_never

from django.conf import settings
from django.core.mail import EmailMessage
from django.urls import reverse

from elicit_app.cards import parts
from elicit_app.cards.card import Card
from elicit_app.integrations.email import smtp
from elicit_app.integrations.wording import line

LISTED = 20


def compose(cards: list[Card], *, total: int, to: str, delivery_id: str) -> EmailMessage:
    """`cards` are the first few of `total`."""
    subject = f"{total} questions are waiting for you"
    if total == 1:
        subject = f"{line(cards[0].agent, 40)} asks: {line(cards[0].gist, 90)}"
        subject = f"Urgent: {subject}" if cards[0].priority == "urgent" else subject
    site = settings.ELICIT_PUBLIC_URL
    paragraphs = [_entry(card) for card in cards]
    if total > len(cards):
        paragraphs.append(f"And {total - len(cards)} more: {site}{reverse('inbox')}")
    paragraphs.append(
        "-- \nA link opens the question and decides nothing. Replies to this mail are not read.\n"
        f"Change what you are sent: {site}{reverse('settings')}"
    )
    return plain(subject, paragraphs, to=to, delivery_id=delivery_id)


def plain(subject: str, paragraphs: list[str], *, to: str, delivery_id: str) -> EmailMessage:
    body = "\n\n".join(paragraphs)
    domain = smtp.bare(settings.DEFAULT_FROM_EMAIL).rpartition("@")[2]
    # A mailbox drops a mail whose id it has seen, so a retry keeps its id only if it says the same.
    version = hashlib.sha256(f"{to}\n{subject}\n{body}".encode()).hexdigest()[:12]
    headers = {"Message-ID": f"<{version}.{delivery_id}@{domain}>", "Auto-Submitted": "auto-generated"}
    # A mail reader would decode "=?" as the start of an encoded word.
    return EmailMessage(subject.replace("=?", "= ?"), body, to=[to], headers=headers)


def _entry(card: Card) -> str:
    lines = [f"{line(card.agent, 60)} asks:", f"> {card.gist}", *filter(None, map(_mention, card.parts))]
    if card.origins:
        lines.append(f"From: {' · '.join(line(origin, 60) for origin in card.origins)}")
    if card.expires_at:
        lines.append(f"It expires on {card.expires_at:%d %b %Y at %H:%M} UTC.")
    return "\n".join([*lines, f"Answer it: {card.link}"])


def _mention(part: parts.Part) -> str:
    """What a person should know of this part before they open the card."""
    match part:
        case parts.Alert():
            return line(" ".join([part.text, *part.reasons]), 600)
        case parts.Attachments():
            return line(f"Attached: {', '.join(file.name for file in part.files)}", 600)
        case parts.Thread():
            return "More has been written on its card since."
        case parts.Moves():
            return "\n".join(f"{line(move.text, 300)}." for move in part.moves if not move.is_next)
        case parts.Votes():
            return f"It has {part.tally}."
        case parts.Reference() | parts.Prose() | parts.Note() | parts.Code() | parts.Items() | parts.Link():
            return ""
        case parts.ToolCall():
            return f"It would run in {line(part.cwd, 200)}" if part.cwd else ""
        case parts.Arguments() | parts.Comparison() | parts.RuleLink():
            return ""
        case parts.Input() | parts.Outcome() | parts.Afterwards():
            return ""
        case _:
            assert_never(part)
