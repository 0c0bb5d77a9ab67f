from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError

from elicit_app.core import sign_in
from elicit_app.core.provisioning import OWNER
from elicit_app.server import database, welcome


class Command(BaseCommand):
    help = "Print a sign-in link that works once, within a day."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", nargs="?", default=OWNER, help="a user name (default: owner)")

    def handle(self, *args: Any, user: str, **options: Any) -> None:
        with database.prepared():
            person = User.objects.filter(username=user, is_active=True).first()
        if person is None:
            raise CommandError(f"There is no active person named {user!r}.")
        last_served_at = welcome.saved_client().get("url", "http://127.0.0.1:8000")
        settings.ELICIT_PUBLIC_URL = settings.ELICIT_PUBLIC_URL or last_served_at
        self.stdout.write(sign_in.link(person))
