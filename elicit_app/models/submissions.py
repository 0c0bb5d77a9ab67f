from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that was posted, and what to tell a repeat of it.

    Its fields are kept only as a digest, and no password, key, link or code is here. `messages` holds the
    notices that it led to, which can quote something typed, such as a chat's title.
    """

    digest = models.CharField(max_length=64, unique=True)
    # Blank while the post is being handled.
    address = models.TextField(blank=True)
    messages = models.TextField(blank=True)
    # Signing in and changing a password replace the session. The one that it came with is a hash.
    session_before = models.CharField(max_length=64)
    session_after = models.CharField(max_length=40, blank=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.address} at {self.at}"
