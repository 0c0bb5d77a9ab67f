from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("elicit", "0005_move_addresses_to_contacts")]

    operations = [
        migrations.RemoveField("profile", "notify_by_email"),
        migrations.RemoveField("profile", "notify_by_telegram"),
        migrations.RemoveField("profile", "telegram_id"),
        migrations.RemoveField("profile", "telegram_name"),
        migrations.RemoveField("profile", "link_code_digest"),
        migrations.RemoveField("profile", "link_code_until"),
        # The tables stay as they are: the channel's own first migration has adopted them.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.DeleteModel("TelegramBot"),
                migrations.DeleteModel("TelegramMessage"),
            ]
        ),
    ]
