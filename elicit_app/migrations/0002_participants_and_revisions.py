import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("elicit", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("seat", "one_seat_each"),
        migrations.RenameModel("Seat", "Participant"),
        migrations.AlterField(
            "participant",
            "elicitation",
            models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participants",
                to="elicit.elicitation",
            ),
        ),
        migrations.AddConstraint(
            "participant", models.UniqueConstraint(fields=("elicitation", "user"), name="participant_once")
        ),
        migrations.AddField("participant", "voted_revision", models.BigIntegerField(null=True)),
        migrations.AddField("participant", "has_lapsed", models.BooleanField(default=False)),
        migrations.RemoveField("elicitation", "has_thread"),
        migrations.AddField("elicitation", "revision", models.BigIntegerField(default=0)),
        migrations.AddField("elicitation", "closed_revision", models.BigIntegerField(null=True)),
    ]
