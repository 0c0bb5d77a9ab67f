"""What staff are told of channels that fail, on the overview and above the deliveries."""

from typing import Any

from django.http import HttpRequest

from elicit_app.core import channels, health


def context(request: HttpRequest) -> dict[str, Any]:
    """For `admin/elicit/troubles.html`. The newest come first."""
    titles = {channel.name: channel.title for channel in channels.registered()}
    found = health.current().select_related("contact__user", "agent").reverse()
    # An address, and why it fails, are for those who may see its deliveries.
    if not any(request.user.has_perm(f"elicit.{verb}_delivery") for verb in ("view", "change")):
        found = found.filter(contact=None, agent=None)
    titled = [(titles[trouble.channel], trouble) for trouble in found]
    return {
        "failing_channels": [(title, one) for title, one in titled if not (one.contact or one.agent)],
        "failing_contacts": [(title, one) for title, one in titled if one.contact],
        "failing_endpoints": [one for _, one in titled if one.agent],
    }
