"""`inbox`."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress

from elicit_app.cli import arguments, output, waiting
from elicit_app.cli.arguments import Command
from elicit_app.client import Client, Elicitation, Unreachable
from elicit_app.protocol.errors import Unavailable

_WATCH_SECONDS = 2


def inbox(parser: ArgumentParser) -> Command:
    parser.add_argument("ids", nargs="*", metavar="ID", help="only these questions")
    parser.add_argument("--watch", action="store_true", help="stay, and show new questions as they come")

    def run(args: Namespace) -> int:
        from elicit_app.cli.inbox import interview, prompts

        client = arguments.person("terminal")
        prompter = prompts.Lines()
        if sys.stdin.isatty():
            from elicit_app.cli.inbox import keyboard, typeahead

            prompter = keyboard.Keyboard() if output.is_terminal() else typeahead.TypedLines()
        questions = map(client.get, args.ids) if args.ids else _unseen(client, watch=args.watch)
        if interview.answer_all(client, prompter, questions):
            left = len(client.inbox())
            output.out(f"{left} left for later." if left else "Nothing is waiting for you.")
        return 0

    return run


def _unseen(client: Client, *, watch: bool) -> Iterator[Elicitation]:
    """Each question once, oldest first, as it stands when its turn comes."""
    seen: set[str] = set()
    while True:
        fresh = [one for one in client.inbox() if one.id not in seen]
        if not fresh and watch:
            fresh = _await_more(client, seen)
        if not fresh:
            return
        for question in fresh:
            seen.add(question.id)
            if (question := client.get(question)).pending:
                yield question


def _await_more(client: Client, seen: set[str]) -> list[Elicitation]:
    with waiting.progress("Watching for questions. Ctrl-C stops."):
        while True:
            time.sleep(_WATCH_SECONDS)
            with suppress(Unreachable, Unavailable):
                if fresh := [one for one in client.inbox() if one.id not in seen]:
                    return fresh
