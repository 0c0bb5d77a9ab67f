import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def _id() -> models.Field:
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def _person(related_name: str) -> models.Field:
    return models.ForeignKey(
        db_index=False,
        on_delete=django.db.models.deletion.CASCADE,
        related_name=related_name,
        to=settings.AUTH_USER_MODEL,
    )


class Migration(migrations.Migration):
    dependencies = [
        ("elicit", "0003_rebuild_the_record"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            "Contact",
            [
                ("id", _id()),
                ("user", _person("contacts")),
                ("channel", models.CharField(max_length=20)),
                ("address", models.TextField(blank=True)),
                ("label", models.CharField(blank=True, max_length=200)),
                ("is_on", models.BooleanField(default=True)),
                ("can_answer", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "channel", "address"), name="contact_once"),
                    models.UniqueConstraint(
                        condition=models.Q(("can_answer", True)),
                        fields=("channel", "address"),
                        name="answers_as_one_person",
                    ),
                ]
            },
        ),
        migrations.CreateModel(
            "LinkCode",
            [
                ("id", _id()),
                ("user", _person("+")),
                ("channel", models.CharField(max_length=20)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("until", models.DateTimeField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "channel"), name="one_link_code_each")
                ]
            },
        ),
        migrations.AddField(
            "delivery", "channel", models.CharField(default="", max_length=20), preserve_default=False
        ),
        migrations.AddField(
            "delivery",
            "contact",
            models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="elicit.contact"
            ),
        ),
        migrations.AlterField(
            "delivery",
            "kind",
            models.CharField(
                choices=[("notice", "Notice"), ("update", "Update"), ("note", "Note"), ("result", "Result")],
                max_length=20,
            ),
        ),
    ]
