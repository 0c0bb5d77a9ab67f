"""Fills in, from the event log, what rows from before revisions did not store."""

from typing import Any

from django.db import migrations
from django.db.models import Max, OuterRef, Subquery, TextField
from django.db.models.functions import Cast

REWORDINGS = ("message.created", "message.updated", "message.deleted")


def link_placeholder_events(apps: Any, schema_editor: Any) -> None:
    """An edit of a placeholder now names the question that stands on it."""
    Event = apps.get_model("elicit", "Event")
    asked = Event.objects.filter(type="elicitation.created", message=OuterRef("message"), seq__lt=OuterRef("seq"))
    Event.objects.filter(
        type__in=("message.updated", "message.deleted"), elicitation=None, message__elicitation__isnull=False
    ).update(elicitation=Subquery(asked.values("elicitation")[:1]))


def pin_revisions(apps: Any, schema_editor: Any) -> None:
    """A decision or a vote is pinned to the last change of wording before it."""
    Elicitation, Event = (apps.get_model("elicit", name) for name in ("Elicitation", "Event"))
    reworded = Event.objects.filter(type__in=REWORDINGS, elicitation__isnull=False)
    for question_id in list(reworded.values_list("elicitation", flat=True).distinct()):
        question = Elicitation.objects.filter(pk=question_id)
        participants = apps.get_model("elicit", "Participant").objects.filter(elicitation=question_id)
        revision, closed_revision = 0, None
        for event in Event.objects.filter(elicitation=question_id, seq__isnull=False).order_by("seq"):
            # A card in Telegram had neither a placeholder nor a thread.
            seen = 0 if event.channel == "telegram" else revision
            if event.type in REWORDINGS and "step" not in event.data:
                revision = event.seq
            elif event.type == "elicitation.closed":
                closed_revision = seen
            elif event.type == "elicitation.voted":
                # By time, since a person's name can change. A vote's row is written just before its event.
                participants.filter(voted_at__lte=event.at, voted_revision=None).update(voted_revision=seen)
        question.update(revision=revision, closed_revision=closed_revision)


def lapse_surplus_votes(apps: Any, schema_editor: Any) -> None:
    """Take out the votes that were passed over because their people were away at the last count."""
    Elicitation, Event = (apps.get_model("elicit", name) for name in ("Elicitation", "Event"))
    for question in Elicitation.objects.filter(quorum__gt=1).only("chat_id", "quorum", "status").iterator():
        approvals = list(question.participants.filter(vote="accept").select_related("user").order_by("voted_at"))
        counted = question.quorum if question.status == "ACCEPTED" else question.quorum - 1
        if len(approvals) <= counted:
            continue
        last_count = question.participants.aggregate(at=Max("voted_at"))["at"]
        moves = Event.objects.filter(
            chat=question.chat_id, type__in=("member.added", "member.removed"), at__lt=last_count
        )
        last_move = {event.data.get("user_id"): event.type for event in moves.order_by("seq")}
        # Deactivation left no event, so after those known to have been away come the oldest votes.
        approvals.sort(key=lambda vote: (last_move.get(vote.user_id) != "member.removed", vote.user.is_active))
        surplus = [vote.pk for vote in approvals[: len(approvals) - counted]]
        question.participants.filter(pk__in=surplus).update(has_lapsed=True)


def mark_grave_questions(apps: Any, schema_editor: Any) -> None:
    """Only pending ones: a closed question keeps the look that it had when it was decided."""
    pending = apps.get_model("elicit", "Elicitation").objects.filter(closed_at=None, danger=False)
    graded = pending.annotate(text=Cast("schema", TextField())).filter(text__contains="severity")
    for question_id, schema in list(graded.values_list("pk", "schema")):
        if _has_grave_consequence(schema):
            pending.filter(pk=question_id).update(danger=True)


def _has_grave_consequence(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_has_grave_consequence, value))
    if not isinstance(value, dict):
        return False
    severity = value.get("severity")
    if "label" in value and isinstance(severity, str):
        return severity.strip().lower() in ("high", "critical", "irreversible")
    return any(map(_has_grave_consequence, value.values()))


class Migration(migrations.Migration):
    dependencies = [("elicit", "0002_participants_and_revisions")]

    operations = [
        migrations.RunPython(link_placeholder_events, migrations.RunPython.noop),
        migrations.RunPython(pin_revisions, migrations.RunPython.noop),
        migrations.RunPython(lapse_surplus_votes, migrations.RunPython.noop),
        migrations.RunPython(mark_grave_questions, migrations.RunPython.noop),
    ]
