"""What staff may do. Django's permissions decide, whether they come by the admin or with a personal key."""

from django.contrib.auth.models import User

from elicit_app.core.caller import Caller


def has_any(by: Caller, *permissions: str) -> bool:
    """A permission counts only for a member of staff who is active."""
    staff = User.objects.filter(pk=by.user_id or 0, is_staff=True).first()
    return staff is not None and any(map(staff.has_perm, permissions))
