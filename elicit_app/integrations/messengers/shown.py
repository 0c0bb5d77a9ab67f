"""What a messenger remembers of a card that it has sent."""

from datetime import datetime, timedelta
from typing import ClassVar, Self

from django.conf import settings
from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from elicit_app.models import Elicitation
from elicit_app.models.columns import JSONText

# An edit makes no sound, and nobody has read one sooner than this.
READING_TIME = timedelta(seconds=2)
# A person may still be answering a question that closed this recently.
JUST_CLOSED = timedelta(minutes=1)


def in_mind(moment: datetime) -> Q:
    return Q(elicitation__closed_at=None) | Q(elicitation__closed_at__gt=moment - JUST_CLOSED)


class Shown(models.Model):
    """A question as one person has it. Each messenger adds the columns that say where."""

    channel: ClassVar[str]

    id = models.BigAutoField(primary_key=True)
    elicitation = models.ForeignKey(Elicitation, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Unknown if the server was killed between sending it and recording that.
    sent_at = models.DateTimeField(null=True)
    # The indexes of the ticked options, and whether the first of two steps is taken.
    picks = JSONText(default=list)
    is_armed = models.BooleanField(default=False)
    armed_revision = models.BigIntegerField(default=0)
    # The question's revision that the message is known to show, the one before, and when that changed.
    revision = models.BigIntegerField(default=0)
    earlier_revision = models.BigIntegerField(default=0)
    revised_at = models.DateTimeField(null=True)

    objects: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True

    @property
    def arrived_at(self) -> datetime:
        return self.sent_at or self.elicitation.created_at

    def arm(self, revision: int) -> None:
        self.is_armed, self.armed_revision = True, revision

    def is_armed_at(self, revision: int) -> bool:
        """A first step holds only for the words that it was taken on."""
        return self.is_armed and self.armed_revision == revision

    def record_redraw(self, revision: int) -> None:
        self.earlier_revision, self.revision, self.revised_at = self.revision, revision, timezone.now()
        self.save(update_fields=["earlier_revision", "revision", "revised_at"])

    def revision_read_by(self, moment: datetime) -> int:
        """The revision that a person who acts on this message at `moment` can have read."""
        if self.revised_at and moment < self.revised_at + READING_TIME:
            return self.earlier_revision
        return self.revision

    def others_in_mind(self, moment: datetime) -> QuerySet[Self]:
        """This person's messages about other questions that they could be answering at `moment`."""
        theirs = type(self).objects.filter(in_mind(moment), user=self.user_id)
        return theirs.exclude(elicitation=self.elicitation_id)
