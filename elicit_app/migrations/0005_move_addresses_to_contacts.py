"""Turn the channels' columns on a profile into rows, and part a delivery's channel from its kind."""

from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery

CHANNEL_AND_KIND = {
    "webhook": ("webhook", "result"),
    "email": ("email", "notice"),
    "telegram": ("telegram", "notice"),
    "telegram_edit": ("telegram", "update"),
    "telegram_note": ("telegram", "note"),
}


def make_contacts(apps: Any, schema_editor: object) -> None:
    Contact, LinkCode = apps.get_model("elicit", "Contact"), apps.get_model("elicit", "LinkCode")
    for profile in apps.get_model("elicit", "Profile").objects.select_related("user"):
        user = profile.user
        if profile.notify_by_email:
            Contact.objects.create(user=user, channel="email", address=user.email)
        if profile.telegram_id is not None:
            Contact.objects.create(
                user=user,
                channel="telegram",
                address=str(profile.telegram_id),
                label=profile.telegram_name,
                is_on=profile.notify_by_telegram,
                can_answer=True,
            )
        if profile.link_code_digest and profile.link_code_until:
            LinkCode.objects.create(
                user=user, channel="telegram", digest=profile.link_code_digest, until=profile.link_code_until
            )


def sort_deliveries(apps: Any, schema_editor: object) -> None:
    Contact, Delivery = apps.get_model("elicit", "Contact"), apps.get_model("elicit", "Delivery")
    for old_kind, (channel, kind) in CHANNEL_AND_KIND.items():
        Delivery.objects.filter(kind=old_kind).update(channel=channel, kind=kind)
    # Ended ones too, since staff can retry them.
    theirs = Contact.objects.filter(user=OuterRef("user"), channel=OuterRef("channel"))
    Delivery.objects.filter(kind="notice").update(contact=Subquery(theirs.values("pk")))


class Migration(migrations.Migration):
    dependencies = [("elicit", "0004_contacts")]

    operations = [
        migrations.RunPython(make_contacts, migrations.RunPython.noop),
        migrations.RunPython(sort_deliveries, migrations.RunPython.noop),
    ]
