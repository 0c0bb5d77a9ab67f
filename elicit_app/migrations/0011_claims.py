"""Presence moves from a lease on each question to one for each process."""

from datetime import UTC, datetime
from typing import Any

from django.db import migrations, models

from elicit_app.models.columns import NewId


def hand_to_a_dead_process(apps: Any, schema_editor: Any) -> None:
    """The first server to start then records that these agents have left."""
    present = apps.get_model("elicit", "Elicitation").objects.filter(
        closed_at=None, agent_present_until__isnull=False
    )
    if not (keys := list(present.values_list("id", flat=True))):
        return
    long_ago = datetime(1970, 1, 1, tzinfo=UTC)
    process = apps.get_model("elicit", "Process").objects.create(renewed_at=long_ago, until=long_ago)
    present.update(agent_process=process.id)
    claim = apps.get_model("elicit", "Claim")
    claims = [claim(elicitation_id=key, process=process, stance="reading", since=long_ago) for key in keys]
    claim.objects.bulk_create(claims, batch_size=500)
    # PostgreSQL alters no table while it has checks pending.
    schema_editor.connection.check_constraints(["elicit_claim"])


class Migration(migrations.Migration):
    dependencies = [("elicit", "0010_submissions")]

    operations = [
        migrations.CreateModel(
            name="Process",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=NewId("process"),
                        editable=False,
                        max_length=40,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("renewed_at", models.DateTimeField()),
                ("until", models.DateTimeField()),
                ("has_lapsed", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "elicitation",
                    models.ForeignKey(
                        db_index=False, on_delete=models.CASCADE, related_name="+", to="elicit.elicitation"
                    ),
                ),
                (
                    "process",
                    models.ForeignKey(on_delete=models.PROTECT, related_name="+", to="elicit.process"),
                ),
                (
                    "stance",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("waiting", "Waiting"),
                            ("listening", "Listening"),
                            ("listened", "Listened"),
                        ],
                        max_length=10,
                    ),
                ),
                ("since", models.DateTimeField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("elicitation", "process"), name="claim_once")]
            },
        ),
        migrations.AddField("elicitation", "agent_process", models.CharField(max_length=40, null=True)),
        migrations.RunPython(hand_to_a_dead_process, migrations.RunPython.noop),
        migrations.RemoveIndex("elicitation", "present_agents"),
        migrations.RemoveField("elicitation", "agent_present_until"),
    ]
