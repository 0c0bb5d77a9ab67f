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
    """Each question once. The inbox is read at each turn, so an urgent one that has just come is next."""
    seen: set[str] = set()
    while True:
        question = _first_unseen(client, seen)
        if question is None and watch:
            question = _await_more(client, seen)
        if question is None:
            return
        seen.add(question.id)
        yield question


def _first_unseen(client: Client, seen: set[str]) -> Elicitation | None:
    """Those that were skipped are still in the inbox, so it reads on until it is past them."""
    limit = 1
    while True:
        found = client.inbox(limit=limit)
        unseen = next((one for one in found if one.id not in seen), None)
        if unseen is not None or len(found) < limit:
            return unseen
        limit *= 8


def _await_more(client: Client, seen: set[str]) -> Elicitation:
    with waiting.progress("Watching for questions. Ctrl-C stops."):
        while True:
            time.sleep(_WATCH_SECONDS)
            with suppress(Unreachable, Unavailable):
                if (question := _first_unseen(client, seen)) is not None:
                    return question
