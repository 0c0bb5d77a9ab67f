"""`inbox`."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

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
        questions = map(client.get, args.ids) if args.ids else _Turns(client, args.watch, prompter.is_script)
        if interview.answer_all(client, prompter, questions):
            left = len(client.inbox())
            output.out(f"{left} left for later." if left else "Nothing is waiting for you.")
        return 0

    return run


@dataclass
class _Turns:
    """Each question once. The inbox is read at each turn, so an urgent one that has just come is next."""

    client: Client
    watch: bool
    is_script: bool
    # How often each had been passed on when it had its turn.
    seen: dict[str, int] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Elicitation]:
        # A script's lines were written for what waited when it began, so nothing may get ahead of those.
        for listed in self.client.inbox() if self.is_script else ():
            if (current := self.client.get(listed)).pending:
                yield self._take(current)
        while True:
            question = self._first_unseen()
            if question is None and self.watch:
                question = self._await_more()
            if question is None:
                return
            yield self._take(question)

    def _take(self, question: Elicitation) -> Elicitation:
        self.seen[question.id] = _moves(question)
        return question

    def _is_unseen(self, question: Elicitation) -> bool:
        """Whoever watches gets another turn at one that has been passed on since, as it may be to them."""
        return question.id not in self.seen or (self.watch and self.seen[question.id] != _moves(question))

    def _first_unseen(self) -> Elicitation | None:
        """Those that were skipped are still in the inbox, so it reads on until it is past them."""
        limit = 1
        while True:
            found = self.client.inbox(limit=limit)
            unseen = next(filter(self._is_unseen, found), None)
            if unseen is not None or len(found) < limit:
                return unseen
            limit *= 8

    def _await_more(self) -> Elicitation:
        with waiting.progress("Watching for questions. Ctrl-C stops."):
            while True:
                time.sleep(_WATCH_SECONDS)
                with suppress(Unreachable, Unavailable):
                    if (question := self._first_unseen()) is not None:
                        return question


def _moves(question: Elicitation) -> int:
    # A server too old to have these sends none.
    return len(question.reassignments or ()) + len(question.escalations or ())
