"""The record of posted forms, by which one of any number of identical posts is carried out."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from elicit_app.models import Submission


def claim(digest: str, *, session: str) -> tuple[Submission, bool]:
    """The post's row, and whether it is this caller's to carry out. The unique digest settles a race."""
    return Submission.objects.get_or_create(digest=digest, defaults={"session_before": session})


def finish(submission: Submission, *, address: str, messages: str, session: str) -> None:
    Submission.objects.filter(pk=submission.pk).update(
        address=address, messages=messages, session_after=session
    )
    # No page outlives its sign-in.
    forgotten = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    Submission.objects.filter(at__lt=forgotten).delete()


def release(submission: Submission) -> None:
    """It changed nothing, so it may be posted again."""
    Submission.objects.filter(pk=submission.pk).delete()


def finished(digest: str, *, session: str) -> Submission | None:
    """The post, if it was carried out and left its browser with this session."""
    return Submission.objects.filter(digest=digest, session_after=session).exclude(address="").first()
