"""Take over two tables that the main app's first migration made. The database does not change."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import elicit_app.models.columns


def _belongs_to(model: str) -> models.Field:
    return models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to=model)


BOT = migrations.CreateModel(
    "TelegramBot",
    [
        ("id", models.BigIntegerField(primary_key=True, serialize=False)),
        ("username", models.CharField(max_length=64)),
        ("last_update", models.BigIntegerField(null=True)),
        ("last_update_at", models.DateTimeField(null=True)),
    ],
    options={"db_table": "elicit_telegrambot"},
)
MESSAGE = migrations.CreateModel(
    "TelegramMessage",
    [
        ("id", models.BigAutoField(primary_key=True, serialize=False)),
        ("elicitation", _belongs_to("elicit.elicitation")),
        ("user", _belongs_to(settings.AUTH_USER_MODEL)),
        ("bot_id", models.BigIntegerField()),
        ("chat_id", models.BigIntegerField()),
        ("message_id", models.BigIntegerField()),
        ("is_prompt", models.BooleanField(default=False)),
        ("picks", elicit_app.models.columns.JSONText(default=list)),
        ("is_armed", models.BooleanField(default=False)),
    ],
    options={
        "db_table": "elicit_telegrammessage",
        "constraints": [
            models.UniqueConstraint(fields=("bot_id", "chat_id", "message_id"), name="telegram_message_once")
        ],
    },
)


class Migration(migrations.Migration):
    dependencies = [
        ("elicit", "0005_move_addresses_to_contacts"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]
    # A backup holds only the tables that some app owns, so these must never be without an owner.
    run_before = [("elicit", "0006_drop_channel_columns")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=[BOT, MESSAGE])]
