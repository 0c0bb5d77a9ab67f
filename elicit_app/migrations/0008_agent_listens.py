from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("elicit", "0007_place_revisions")]

    operations = [migrations.AddField("elicitation", "agent_listens", models.BooleanField(null=True))]
