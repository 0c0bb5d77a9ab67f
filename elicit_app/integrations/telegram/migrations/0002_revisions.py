from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("telegram", "0001_adopt_tables"), ("elicit", "0006_drop_channel_columns")]

    # A message of the first release showed no placeholder and no thread, which is revision 0.
    operations = [
        migrations.AddField("telegrammessage", "armed_revision", models.BigIntegerField(default=0)),
        migrations.AddField("telegrammessage", "revision", models.BigIntegerField(default=0)),
        migrations.AddField("telegrammessage", "earlier_revision", models.BigIntegerField(default=0)),
        migrations.AddField("telegrammessage", "revised_at", models.DateTimeField(null=True)),
    ]
