import json
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from elicit_app import prose
from elicit_app.core import provisioning
from elicit_app.protocol.errors import ElicitError
from elicit_app.server import database


class Command(BaseCommand):
    help = "Create what is missing of a person, an agent and a chat, and print new keys for them."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", required=True, help="a user name")
        parser.add_argument("--agent", required=True, help="an agent's name")
        parser.add_argument("--chat", default="", metavar="ID", help="join this chat, not a new one")
        parser.add_argument(
            "--group",
            action="append",
            default=[],
            metavar="NAME",
            help="put the person in this group; repeat it",
        )
        parser.add_argument("--staff", action="store_true", help="give the person the admin")
        parser.add_argument("--password-stdin", action="store_true", help="read their password from stdin")
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        password = _read_password() if options["password_stdin"] else ""
        with database.prepared():
            try:
                made = provisioning.provision_with_keys(
                    options["user"],
                    options["agent"],
                    chat_id=options["chat"],
                    staff=options["staff"],
                    password=password,
                    groups=options["group"],
                )
            except ElicitError as error:
                raise CommandError(error.message) from None
        lines = "\n".join(f"{name:<10} {value}" for name, value in made.items())
        self.stdout.write(json.dumps(made) if options["json"] else lines)


def _read_password() -> str:
    try:
        password = prose.decode(sys.stdin.buffer.readline(), "--password-stdin")
    except ElicitError as error:
        raise CommandError(error.message) from None
    if not password:
        raise CommandError("--password-stdin: there was no password on standard input.")
    return password
