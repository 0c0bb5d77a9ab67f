"""One lease for each process keeps all its claims. When it runs out, another process ends them."""

from datetime import timedelta

from django.utils import timezone

from elicit_app.core.presence import claims
from elicit_app.core.presence.visits import Change
from elicit_app.models import Claim, Process, rows

# Long enough for a renewal to queue behind the waits that a dead process hands over.
LEASE = timedelta(seconds=60)
RENEWAL = timedelta(seconds=10)


def take() -> Process:
    now = timezone.now()
    return rows.insert(rows.new(Process, renewed_at=now, until=now + LEASE))


def renew(lease: Process) -> bool:
    """False if it has lapsed, and its claims with it."""
    now = timezone.now()
    if not rows.update_if(Process, lease.id, {"renewed_at": now, "until": now + LEASE}, "NOT has_lapsed"):
        return False
    lease.renewed_at = now
    return True


def end_lapsed(leases: list[Process]) -> None:
    now = timezone.now()
    for lease in leases:
        # One process wins the work. Should it die too, the new `until` passes the work on.
        taken = {"has_lapsed": True, "until": timezone.now() + LEASE}
        if lease.until <= now and rows.update_if(Process, lease.id, taken, "until <= %s", now):
            _end_claims(lease)


def _end_claims(lease: Process) -> None:
    left = Change(None, lease.renewed_at, lease.renewed_at)
    claimed = Claim.objects.filter(process=lease).values_list("elicitation", flat=True)
    while keys := claimed[: claims.BATCH]:
        claims.store(lease.id, dict.fromkeys(keys, left))
    Process.objects.filter(pk=lease.id).delete()
