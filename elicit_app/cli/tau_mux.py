"""`ht ask`, with τ-mux's flags, output and exit codes. See docs/switching/ht.md."""

import signal
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from elicit_app.cli import arguments, output, program, waiting
from elicit_app.cli.arguments import QUICK_RETRY_SECONDS, Command
from elicit_app.client import Client, Elicitation, Status, Unreachable, settings
from elicit_app.client.connection import given, new_key
from elicit_app.dialects.ht import content
from elicit_app.protocol import Action, JSONObject
from elicit_app.protocol.errors import AlreadyClosed, ElicitError, NotFound, Unavailable

_EXIT_CODES = {"ok": 0, "timeout": 2, "cancel": 3}
# How long after its timeout a question waits for an absent server to say how it ended.
_GRACE_SECONDS = 2
_KINDS = {
    "yesno": "Print yes or no.",
    "choice": "Print the id of the choice.",
    "text": "Print what was typed.",
    "confirm-command": "Print run, after two deliberate steps.",
}


def ht(parser: ArgumentParser) -> Command:
    ask = parser.add_subparsers(dest="group", required=True).add_parser("ask", help="Ask, list or answer.")
    subcommands = ask.add_subparsers(dest="kind", required=True)

    def subcommand(name: str, summary: str, run: Command) -> ArgumentParser:
        inner = subcommands.add_parser(name, help=summary, description=summary)
        inner.set_defaults(run=run)
        arguments.add_json(inner, "print the result as JSON")
        return inner

    for kind, summary in _KINDS.items():
        _add_question(subcommand(kind, summary, _ask), kind)
    _add_origin(subcommand("pending", "List the open requests, oldest first.", _pending))
    answer = subcommand("answer", "Answer a request, with your personal key.", _answer)
    answer.add_argument("request_id")
    answer.add_argument("value", nargs="+", help="yes, no, a choice's id, the text, or run")
    cancel = subcommand("cancel", "Cancel a request.", _cancel)
    cancel.add_argument("request_id")
    cancel.add_argument("--reason")
    return lambda args: int(args.run(args))


def _add_origin(parser: ArgumentParser) -> None:
    parser.add_argument("--surface", metavar="ID", help="where it is asked from")
    parser.add_argument("--agent-id", "--agent", metavar="ID", help="who asks")


def _add_question(parser: ArgumentParser, kind: str) -> None:
    title = parser.add_mutually_exclusive_group(required=True)
    title.add_argument("--title", help="the question, in one line")
    title.add_argument("bare_title", nargs="?", metavar="TITLE")
    parser.add_argument("--body", help="plain text; for confirm-command, the command")
    _add_origin(parser)
    parser.add_argument("--timeout", type=_milliseconds, metavar="MS", help="exit 2 after this long")
    parser.add_argument("--unsafe", action="store_true", help="draw it in red")
    parser.set_defaults(choices=None, default=None)
    if kind == "choice":
        parser.add_argument("--choices", type=_choices, required=True, metavar="ID[:LABEL],...")
    if kind == "text":
        parser.add_argument("--default", metavar="TEXT", help="the starting text")


def _milliseconds(text: str) -> int:
    if not text.strip().isdecimal() or len(text) > 20:
        raise ArgumentTypeError(f"{text!r} is not a whole number of milliseconds")
    return int(text)


def _choices(text: str) -> list[JSONObject]:
    entries = [entry.partition(":") for entry in text.split(",") if entry.strip()]
    return [given(id=id.strip(), label=label.strip() or None) for id, _, label in entries]


def _ask(args: Namespace) -> int:
    request = given(
        surface_id=args.surface or settings.variable("HT_SURFACE") or None,
        kind=args.kind,
        title=args.bare_title if args.title is None else args.title,
        body=args.body,
        agent_id=args.agent_id,
        choices=args.choices,
        default=args.default,
        timeout_ms=args.timeout or None,
        unsafe=args.unsafe or None,
    )
    result = _wait_or_withdraw(arguments.agent(), request)
    if args.json:
        output.emit(result)
    elif result["action"] == "ok":
        output.value(result["value"])
        if "reason" in result:
            output.tell(f"ht ask: comment — {result['reason']}")
    if result["action"] == "timeout":
        output.tell("ht ask: timed out")
    elif result["action"] == "cancel":
        output.tell("ht ask: cancelled" + (f" — {result['reason']}" if result.get("reason") else ""))
    return _EXIT_CODES[result["action"]]


def _wait_or_withdraw(client: Client, request: JSONObject) -> JSONObject:
    """No `ht` script can collect an answer later, so its question ends when it does."""
    key = new_key()
    with _interrupted_by_signals():
        try:
            return _result(client, request, key)
        except KeyboardInterrupt:
            client.retry_for = QUICK_RETRY_SECONDS
            with suppress(AlreadyClosed):
                # The key finds the question even if the interrupt came before the server's reply.
                client.cancel(client.create_dialect("ht", request, idempotency_key=key), "Interrupted.")
            # After a hang-up there may be no terminal to tell.
            with suppress(OSError):
                output.tell("ht ask: cancelled — interrupted")
            raise


def _result(client: Client, request: JSONObject, key: str) -> JSONObject:
    started, max_wait = time.monotonic(), None
    if "timeout_ms" in request:
        max_wait = request["timeout_ms"] / 1000 + _GRACE_SECONDS
        client.retry_for = min(client.retry_for, max_wait)
    try:
        question = client.create_dialect("ht", request, idempotency_key=key)
    except (Unreachable, Unavailable):
        if max_wait is None or time.monotonic() - started < max_wait - _GRACE_SECONDS:
            raise
        return {"request_id": None, "action": "timeout"}
    with waiting.progress(f"Waiting for an answer to {question.id}"):
        found = client.wait(question, max_wait=max_wait)
    return found.result or {"request_id": question.id, "action": "timeout"}


@contextmanager
def _interrupted_by_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP act as Ctrl-C, unless they are ignored, as under `nohup`."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    usual = {number: handler for number in numbers if (handler := signal.getsignal(number)) != signal.SIG_IGN}

    def interrupt(*_: object) -> None:
        # A closing terminal can send two, and the second must not stop the withdrawal.
        for number in usual:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in usual:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def _pending(args: Namespace) -> int:
    wanted = given(surface_id=args.surface, agent_id=args.agent_id)
    found = [
        {**one.metadata, "request_id": one.id, "created_at": int(one.created_at.timestamp() * 1000)}
        for one in arguments.reader(retry_for=QUICK_RETRY_SECONDS).elicitations(status=Status.PENDING)[::-1]
        if one.dialect == "ht" and wanted.items() <= one.metadata.items()
    ]
    if args.json:
        output.emit({"pending": found})
    elif found:
        rows = [[one["request_id"], one["surface_id"] or "-", one["kind"], one["title"]] for one in found]
        output.table(["id", "surface", "kind", "title"], rows)
    else:
        output.out("(no pending questions)")
    return 0


def _answer(args: Namespace) -> int:
    client, value = arguments.person(), " ".join(args.value)
    return _resolve(
        client, args, lambda one: client.respond(one, Action.ACCEPT, content(one.metadata, value))
    )


def _cancel(args: Namespace) -> int:
    if settings.variable("ELICIT_USER_KEY"):
        person = arguments.person()
        return _resolve(person, args, lambda one: person.respond(one, Action.CANCEL, comment=args.reason))
    agent = arguments.agent()
    return _resolve(agent, args, lambda one: agent.cancel(one, args.reason))


def _resolve(client: Client, args: Namespace, act: Callable[[Elicitation], Elicitation]) -> int:
    """An unknown or closed request is no error: `resolved` says what happened."""
    resolved = False
    with suppress(NotFound, AlreadyClosed):
        question = client.get(args.request_id)
        if question.dialect != "ht":
            raise ElicitError(f"That question was not asked with `ht ask`. Use `{program.NAME} respond`.")
        resolved = question.pending and not act(question).pending
    output.emit({"resolved": resolved})
    return 0
