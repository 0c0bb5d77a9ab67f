"""What staff are told of channels that fail, on the overview and above the deliveries."""

from typing import Any

from django.http import HttpRequest

from elicit_app.core import channels, health

CONTACTS_SHOWN = 10


def context(request: HttpRequest) -> dict[str, Any]:
    """For `admin/elicit/troubles.html`."""
    titles = {channel.name: channel.title for channel in channels.registered()}
    found = health.current()
    # An address, and why it is refused, are for those who may see its deliveries.
    may_see_people = request.user.has_perm("elicit.view_delivery") or request.user.has_perm(
        "elicit.change_delivery"
    )
    troubles = list(found.select_related("contact__user") if may_see_people else found.filter(contact=None))
    contacts = [(titles[one.channel], one) for one in reversed(troubles) if one.contact_id]
    return {
        "failing_channels": [(titles[one.channel], one) for one in troubles if not one.contact_id],
        "failing_contacts": contacts[:CONTACTS_SHOWN],
        "failing_contact_count": len(contacts),
    }
