"""What happens to pending questions by the clock: deadlines and steps."""

from datetime import datetime, timedelta

from django.utils import timezone

from elicit_app.core import closing, escalation
from elicit_app.models import rows

_NEAR = timedelta(seconds=1)
_ANY = "EXISTS (SELECT 1 FROM elicit_elicitation WHERE closed_at IS NULL AND {} <= %s)"
_WHAT_IS_NEAR = f"SELECT {_ANY.format('expires_at')}, {_ANY.format('escalates_at')}"


def run_due() -> datetime | None:
    """Gives when to run again, if something is near."""
    # Every process asks this twice a second, so the usual answer must be cheap.
    soon = timezone.now() + _NEAR
    [(has_deadline, has_step)] = rows.every(_WHAT_IS_NEAR, soon, soon)
    times = closing.expire_due() if has_deadline else None, escalation.fire_due() if has_step else None
    return min(filter(None, times), default=None)
