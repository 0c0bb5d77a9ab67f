"""Values as the admin's lists put them."""

from datetime import datetime

from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator

from elicit_app.core import payloads
from elicit_app.core.isolation import isolated
from elicit_app.models import Elicitation
from elicit_app.rendering import literal


def minute(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M}"


def excerpt(text: str, length: int) -> str:
    return literal.isolated(Truncator(" ".join(text[: 10 * length].split())).chars(length))


def gist(question: Elicitation, length: int) -> str:
    with isolated(question.id):
        return excerpt(payloads.gist(question), length)
    return excerpt(question.message, length)


def link(question: Elicitation) -> str:
    """In a new tab, since it may stand on a form that is half filled in."""
    address = reverse("admin:elicit_elicitation_change", args=[question.pk])
    return format_html('<a href="{}" target="_blank">{}</a>', address, gist(question, 80))
