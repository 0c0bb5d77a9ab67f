from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from elicit_app.core import retention
from elicit_app.server import database

_MAX_DAYS = 36_500


class Command(BaseCommand):
    help = "Erase closed questions, messages and their files, past so many days. Pending questions stay."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=int, required=True, help="how many days of history to keep")
        parser.add_argument("--dry-run", action="store_true", help="count, and erase nothing")

    def handle(self, *args: Any, days: int, dry_run: bool, **options: Any) -> None:
        if not 1 <= days <= _MAX_DAYS:
            raise CommandError(f"--days must be from 1 to {_MAX_DAYS}, not {days}.")
        before = timezone.now() - timedelta(days=days)
        with database.reported():
            counts = retention.count(before) if dry_run else retention.erase(before)
        self.stdout.write(
            f"{'Would erase' if dry_run else 'Erased'} what is from before {before:%Y-%m-%d %H:%M} UTC"
            f" (closed questions: {counts.questions}, other messages: {counts.messages},"
            f" files: {counts.files})."
        )
