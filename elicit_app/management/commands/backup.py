import os
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from elicit_app.server import backup, database


class Command(BaseCommand):
    help = "Write the database and its files to one file, which `restore` loads into SQLite or PostgreSQL."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a new file, such as elicit.jsonl.gz, or - for standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        if file == "-" and sys.stdout.isatty():
            raise CommandError("A backup is binary. Name a file, or redirect the output.")
        try:
            with database.reported():
                summary = backup.write(sys.stdout.buffer) if file == "-" else _write_file(Path(file))
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        print(f"Backed up {summary}.", file=sys.stderr if file == "-" else sys.stdout)
        if summary.lost:
            raise CommandError(f"{summary.loss} It has everything else.")


def _write_file(path: Path) -> backup.Summary:
    """Only its owner can read it, and it has its name only once it is whole."""
    if path.exists():
        raise CommandError(f"{path} exists already. Choose a new name.")
    handle, draft = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        with open(handle, "wb") as target:
            summary = backup.write(target)
            target.flush()
            os.fsync(handle)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return summary
