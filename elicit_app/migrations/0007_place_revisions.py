from typing import Any

from django.db import migrations, models
from django.db.models import QuerySet


def find_originals(apps: Any, schema_editor: Any) -> None:
    """Only a pending question has a place in an inbox, or can be revised."""
    questions: QuerySet = apps.get_model("elicit", "Elicitation").objects.all()
    for revision, earlier in list(questions.filter(closed_at=None).exclude(replaces="").values_list("pk", "replaces")):
        while before := questions.filter(pk=earlier).values_list("replaces", flat=True).first():
            earlier = before
        questions.filter(pk=revision).update(original=earlier)


class Migration(migrations.Migration):
    dependencies = [("elicit", "0006_drop_channel_columns")]

    operations = [
        migrations.AddField("elicitation", "original", models.CharField(max_length=40, null=True)),
        migrations.RunPython(find_originals, migrations.RunPython.noop),
    ]
