import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import elicit_app.models.columns


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("elicit", "0016_identities"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="SlackBot",
            fields=[
                ("id", models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False)),
                ("member_id", models.CharField(max_length=40)),
                ("name", models.TextField()),
                ("workspace_id", models.CharField(max_length=40)),
                ("workspace", models.TextField()),
                ("enterprise_id", models.CharField(default="", max_length=40)),
            ],
            options={"db_table": "elicit_slackbot"},
        ),
        migrations.CreateModel(
            name="SlackPayload",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("received_at", models.DateTimeField(db_index=True)),
                ("was_refused", models.BooleanField(default=False)),
            ],
            options={"db_table": "elicit_slackpayload"},
        ),
        migrations.CreateModel(
            name="SlackMessage",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("sent_at", models.DateTimeField(null=True)),
                ("picks", elicit_app.models.columns.JSONText(default=list)),
                ("is_armed", models.BooleanField(default=False)),
                ("armed_revision", models.BigIntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
                ("earlier_revision", models.BigIntegerField(default=0)),
                ("revised_at", models.DateTimeField(null=True)),
                ("account", models.CharField(max_length=81)),
                ("conversation", models.CharField(max_length=40)),
                ("ts", models.CharField(max_length=40)),
                (
                    "elicitation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="elicit.elicitation"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "db_table": "elicit_slackmessage",
                "constraints": [
                    models.UniqueConstraint(fields=("conversation", "ts"), name="slack_message_once")
                ],
            },
        ),
    ]
