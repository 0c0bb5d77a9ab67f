"""Takes a notification away once its question has closed."""

from datetime import timedelta

from django.utils import timezone

from elicit_app.core import outbox
from elicit_app.integrations.push import NAME
from elicit_app.models import Delivery, Elicitation

Kind, State = Delivery.Kind, Delivery.State

# Safari revokes a subscription after a few pushes that leave no notification.
_APPLE = ".push.apple.com"
# Questions that are answered in bulk then share one push.
_GATHER = timedelta(seconds=1)


def retractions(question: Elicitation) -> list[Delivery]:
    """One for each device that may have been told, in the notice's lane so as to arrive after it."""
    notices = Delivery.objects.filter(elicitation=question, channel=NAME, kind=Kind.NOTICE)
    told = notices.filter(state__in=(State.QUEUED, State.SENT)).exclude(receiver__endswith=_APPLE)
    by_lane = {}
    for notice in told.select_related("contact"):
        if notice.contact:
            row = outbox.to_contact(notice.contact, Kind.UPDATE, timezone.now() + _GATHER)
            row.elicitation, row.lane = question, notice.lane
            by_lane[row.lane] = row
    return list(by_lane.values())


def drop_others(retraction: Delivery) -> None:
    """Before it is composed. It names all that has closed by then, so those behind it have nothing to add."""
    behind = Delivery.objects.filter(contact=retraction.contact, lane=retraction.lane, kind=Kind.UPDATE)
    behind.filter(state=State.QUEUED, attempts=0).delete()
