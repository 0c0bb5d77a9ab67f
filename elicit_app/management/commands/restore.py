import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.core.management import BaseCommand, CommandError

from elicit_app.server import backup, database


class Command(BaseCommand):
    help = "Load a file from `backup` into an empty database, SQLite or PostgreSQL."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="the backup, or - for standard input")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        try:
            opened = nullcontext(sys.stdin.buffer) if file == "-" else open(file, "rb")  # noqa: SIM115
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        try:
            with opened as source, database.reported(), database.start_up_lock():
                summary, has_same_secret = backup.load(source)
        except OSError as error:
            raise CommandError(f"Cannot restore {file}: {error.strerror}.") from None
        self.stdout.write(f"Restored {summary}.")
        if summary.lost:
            self.stderr.write(summary.loss)
        if not has_same_secret:
            self.stderr.write(
                "The secret key here is not the one that the backup was made under. Keys and passwords work,"
                " but people must sign in again. To avoid that, copy the old secret_key file into"
                " ELICIT_DATA_DIR, or set ELICIT_SECRET_KEY."
            )
