"""Tags that every template has, without loading them."""

from django import template
from django.contrib.messages.storage.base import Message
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

from elicit_app.core import channels
from elicit_app.http import notices, once

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Django's own, and a ticket. So no form can lack one, not even those that the admin draws."""
    return format_html("{}{}", CsrfTokenNode().render(context), once.ticket_field())


@register.simple_tag(takes_context=True)
def waiting_notices(context: template.RequestContext) -> list[Message]:
    """The messages, which the next page will show as well."""
    return notices.waiting(context.request)


@register.simple_tag
def channel_heads() -> list[str]:
    """The templates that channels add to a page's head."""
    return [channel.head_template for channel in channels.configured() if channel.head_template]
