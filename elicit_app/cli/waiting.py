"""`wait`, and how every command that waits shows progress and reports the outcome."""

import itertools
import sys
import threading
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from elicit_app.cli import arguments, output, program
from elicit_app.cli.arguments import Command
from elicit_app.client import Client, Elicitation, File, Status
from elicit_app.client.connection import id_of
from elicit_app.protocol.records import why_stranded

EXIT_CODES = {
    Status.ACCEPTED: 0,
    Status.EXPIRED: 2,
    Status.CANCELLED: 3,
    Status.DECLINED: 4,
    Status.PENDING: 5,
}


def wait(parser: ArgumentParser) -> Command:
    parser.add_argument("id")
    add_options(parser)
    parser.add_argument("--after", metavar="ID", help="the last message on the card that you have read")
    return lambda args: finish(arguments.reader(), args.id, args, args.after)


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--max-wait", type=arguments.seconds, metavar="S", help="exit 5 after S seconds; it stays pending")
    add("--wake-on-message", action="store_true", help="also exit 5 when the person asks back on the card")
    add("--wake-on-stranded", action="store_true", help="also exit 5 when too few are left who can answer")
    arguments.add_json(parser)


def finish(client: Client, question: Elicitation | str, args: Namespace, after: str | None = None) -> int:
    """Wait, then print the answer. Without `--json`, stdout stays empty unless there is one."""
    try:
        with progress("Waiting for an answer"):
            found = client.wait(
                question,
                max_wait=args.max_wait,
                wake_on_message=args.wake_on_message,
                after=after,
                wake_on_stranded=args.wake_on_stranded,
            )
    except KeyboardInterrupt:
        again, cancel = (f"{program.NAME} {verb} {id_of(question)}" for verb in ("wait", "cancel"))
        output.tell(f"Stopped waiting. Go on with `{again}`, or withdraw it with `{cancel}`.")
        raise
    if args.json:
        output.emit(found.raw)
    elif found.result is not None:
        output.emit(found.result)
    elif found.accepted:
        output.emit(found.arguments if found.call else found.content)
    for line in _remarks(found, args.wake_on_message):
        output.tell(line)
    return EXIT_CODES[found.status]


def _remarks(found: Elicitation, wakes: bool) -> Iterator[str]:
    if found.pending:
        for message in found.asked_back:
            yield f"{message.author} asks: {message.text}" if message.text else f"{message.author} writes:"
            yield from (f"  + {line}" for line in offers(message.attachments))
        again = f"{program.NAME} wait {found.id}"
        if wakes:
            again += " --wake-on-message" + (f" --after {found.thread[-1].id}" if found.thread else "")
        if found.asked_back:
            yield f"Reply with: {program.NAME} say --about {found.id} TEXT"
        if why := why_stranded(found):
            yield f"{why} Wait for staff to add someone, or ask others with --replaces {found.id}."
        yield f"PENDING, which is not an answer. Keep waiting with: {again}"
    elif not found.accepted or found.comment or found.rule_id:
        who = f"a rule of {found.responded_by}" if found.rule_id else found.responded_by
        by = f" by {who}" if who else ""
        yield f"{found.status}{by}{f': {found.comment}' if found.comment else '.'}"
    if not found.pending:
        yield from _files_sent(found)
    if found.edited:
        yield "It was edited. Only the arguments that were printed may run, and not those that you sent."
    if found.answered_elsewhere_at:
        yield "It has already run as asked, on an approval given elsewhere."
    if found.replaced_by:
        yield f"It was replaced by {found.replaced_by}."
    if found.handoff:
        launch = f" ({found.handoff['launch']})" if "launch" in found.handoff else ""
        yield f"Handoff: {found.handoff['action']}{launch}."


def _files_sent(found: Elicitation) -> Iterator[str]:
    """A wait that no message wakes would otherwise never tell of a file on the card."""
    for message in found.thread:
        if message.role == "user":
            yield from (f"{message.author} put on the card {line}" for line in offers(message.attachments))
    yield from (f"The answer holds {line}" for line in offers(found.files))


def offers(attached: list[File]) -> list[str]:
    """For each file, what it is and the command that saves it."""
    if not attached:
        return []
    # Imported here, since it would slow the start of every command.
    from elicit_app.cli.files import in_words

    return [f"{in_words(file)}: {program.NAME} fetch {file.id}" for file in attached]


@contextmanager
def progress(label: str) -> Iterator[None]:
    """A spinner and a clock on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def spin() -> None:
        start = time.monotonic()
        for frame in itertools.cycle("|/-\\"):
            if done.wait(0.2):
                return
            minutes, seconds = divmod(int(time.monotonic() - start), 60)
            _redraw(f"{frame} {label} {minutes}:{seconds:02}")

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        yield
    finally:
        done.set()
        spinner.join()
        _redraw("")


def _redraw(line: str) -> None:
    # A terminal that has hung up must not hide why the wait ended.
    with suppress(OSError):
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
