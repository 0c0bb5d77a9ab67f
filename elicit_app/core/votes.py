"""Writes to the votes on a question with a quorum. Each is called inside `events.writing`."""

from django.utils import timezone

from elicit_app.core import events, outbox, policy
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, Participant
from elicit_app.protocol import Action


def cast(elicitation: Elicitation, action: Action, *, by: Caller, comment: str, revision: int | None) -> None:
    """Record a vote on the card as it was at `revision`, or else as it is, in place of their earlier one."""
    lapse_absent(elicitation)
    voter, _ = Participant.objects.get_or_create(elicitation=elicitation, **by.party)
    adds_nothing = comment in ("", voter.comment) and revision in (None, voter.voted_revision or 0)
    if voter.vote == action and not voter.has_lapsed and adds_nothing:
        return
    revision = elicitation.revision if revision is None else revision
    voter.vote = action
    voter.comment = comment
    voter.channel = by.channel
    voter.voted_at = timezone.now()
    voter.voted_revision = revision
    voter.has_lapsed = False
    voter.save()
    events.record(
        events.Type.VOTED,
        elicitation.chat_id,
        by,
        elicitation_id=elicitation.id,
        action=action,
        comment=comment,
        revision=revision,
    )
    outbox.changed(elicitation)


def lapse_absent(elicitation: Elicitation) -> None:
    """Take out the votes that do not count now, so that their people's return cannot complete the quorum."""
    counted = policy.counted_votes(elicitation).values("pk")
    elicitation.participants.filter(policy.HAS_VOTED).exclude(pk__in=counted).update(has_lapsed=True)
