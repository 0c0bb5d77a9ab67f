from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("telegram", "0002_revisions")]

    operations = [migrations.AddField("telegrammessage", "sent_at", models.DateTimeField(null=True))]
