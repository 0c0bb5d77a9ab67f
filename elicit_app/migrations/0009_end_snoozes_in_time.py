"""A snooze that would outlast its open question ends five minutes before the deadline instead."""

from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F


def end_in_time(apps: Any, schema_editor: object) -> None:
    too_long = apps.get_model("elicit", "Participant").objects.filter(
        elicitation__closed_at=None, snoozed_until__gte=F("elicitation__expires_at")
    )
    notices = apps.get_model("elicit", "Delivery").objects.filter(state="queued", outcome="Snoozed.")
    for participant in too_long.annotate(deadline=F("elicitation__expires_at")):
        until = participant.deadline - timedelta(minutes=5)
        participant.snoozed_until = until
        participant.save(update_fields=["snoozed_until"])
        notices.filter(elicitation=participant.elicitation_id, user=participant.user_id).update(due_at=until)


class Migration(migrations.Migration):
    dependencies = [("elicit", "0008_agent_listens")]

    operations = [migrations.RunPython(end_in_time, migrations.RunPython.noop)]
