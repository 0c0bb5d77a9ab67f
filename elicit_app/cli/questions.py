"""The commands that read or change a question without waiting."""

from argparse import ArgumentParser, Namespace

from elicit_app.cli import arguments, output
from elicit_app.cli.arguments import QUICK_RETRY_SECONDS, Command, word
from elicit_app.cli.waiting import EXIT_CODES
from elicit_app.client import Elicitation, Status
from elicit_app.client.connection import given
from elicit_app.protocol import Action
from elicit_app.protocol.errors import ElicitError


def get(parser: ArgumentParser) -> Command:
    parser.add_argument("id")
    arguments.add_json(parser, "one line, even on a terminal")

    def run(args: Namespace) -> int:
        found = arguments.reader(retry_for=QUICK_RETRY_SECONDS).get(args.id)
        output.emit(found.raw, indent=2 if output.is_terminal() and not args.json else None)
        return EXIT_CODES[found.status]

    return run


def pending(parser: ArgumentParser) -> Command:
    arguments.add_chat(parser, "only this chat's (default: all of your chats)")
    arguments.add_json(parser, "print an array of the whole elicitations")

    def run(args: Namespace) -> int:
        client = arguments.reader(retry_for=QUICK_RETRY_SECONDS)
        found = client.elicitations(status=Status.PENDING, chat_id=args.chat_id)[::-1]
        if args.json:
            output.emit([one.raw for one in found])
        elif found:
            rows = [
                [one.id, one.agent, output.local_time(one.created_at), _marks(one) + _gist(one)]
                for one in found
            ]
            output.table(["id", "agent", "asked", "question"], rows)
        else:
            output.tell("Nothing is pending.")
        return 0

    return run


def _marks(question: Elicitation) -> str:
    marks = {question.priority: question.priority != "normal", "stranded": question.stranded}
    return "".join(f"[{mark}] " for mark, applies in marks.items() if applies)


def _gist(question: Elicitation) -> str:
    # Imported here, since it would slow the start of every other command in this module.
    from elicit_app.cards.gist import gist

    try:
        return gist(question.message, question.text_format, question.url, question.schema, question.call)
    except Exception:
        # One question that cannot be described must not take the list with it.
        return f"(cannot be shown whole) {question.message}"


def cancel(parser: ArgumentParser) -> Command:
    parser.add_argument("id")
    parser.add_argument("--reason", metavar="TEXT", help="shown on the card")
    arguments.add_json(parser)
    return lambda args: _done(arguments.agent().cancel(args.id, args.reason), args)


def handoff(parser: ArgumentParser) -> Command:
    parser.add_argument("id")
    parser.add_argument("status", type=word, choices=["started", "failed"])
    parser.add_argument("--error", metavar="TEXT", help="why it failed")
    arguments.add_json(parser)
    return lambda args: _done(arguments.agent().report_handoff(args.id, args.status, args.error), args)


def reassign(parser: ArgumentParser) -> Command:
    parser.add_argument("id")
    parser.add_argument("to", metavar="USER", help="a person in its chat; you can then no longer answer it")
    parser.add_argument("--comment", metavar="TEXT", help="shown on the card")
    arguments.add_json(parser)

    def run(args: Namespace) -> int:
        question = arguments.person().reassign(args.id, args.to, comment=args.comment)
        if args.json:
            output.emit(question.raw)
        else:
            output.out(f"{question.id} is now for {', '.join(question.assignees)}")
        return 0

    return run


def respond(parser: ArgumentParser) -> Command:
    add = parser.add_argument
    add(
        "ids",
        nargs="+",
        metavar="ID",
        help="with several, no red card or form is accepted",
    )
    add("--action", type=word, choices=list(map(str, Action)), help="default with an answer: accept")
    add("--content", metavar="JSON|@FILE", help="the answer")
    add("--file", action="append", metavar="[FIELD=]PATH", help="answers a file field; repeat it")
    add("--arguments", metavar="JSON|@FILE", help="all of a call's arguments, as you approve them")
    add("--comment", metavar="TEXT", help="a remark for the agent")
    add("--launch", type=word, choices=["direct", "compact"], help="for an option that starts a new session")
    add("--revision", type=int, metavar="N", help="the revision that you read; accepting any other fails")
    arguments.add_json(parser)

    def run(args: Namespace) -> int:
        texts = given(content=args.content, arguments=args.arguments)
        if args.action is None and not (texts or args.file):
            parser.error("give --action, or the answer as --content, --file or --arguments")
        if args.file and args.action not in (None, Action.ACCEPT):
            parser.error("--file is part of an answer, so it goes only with accept")
        details = given(launch=args.launch, revision=args.revision, file=args.file)
        details |= {name: arguments.json_object(text, name) for name, text in texts.items()}
        if len(args.ids) > 1:
            if details:
                parser.error(f"--{next(iter(details))} is for one question at a time")
            # An answer without its flag would be passed over, and the question accepted as it stands.
            if strays := [id for id in args.ids if not id.strip().startswith("elicit_")]:
                parser.error(f"{strays[0]!r} is not a question's id")
            return _decide(args)
        client, action = arguments.person(), args.action or Action.ACCEPT
        if paths := details.pop("file", None):
            # Imported here, since it would slow the start of every other command in this module.
            from elicit_app.cli.files import answer_with

            answer_with(client, client.get(args.ids[0]), details.setdefault("content", {}), paths)
        return _done(client.respond(args.ids[0], action, comment=args.comment, **details), args)

    return run


def _decide(args: Namespace) -> int:
    """A line for each, and an error unless all were taken."""
    outcomes = arguments.person().decide(args.ids, args.action, comment=args.comment)
    for id, outcome in zip(args.ids, outcomes, strict=True):
        if isinstance(outcome, ElicitError):
            output.tell(f"elicit: {id}: {outcome.message}")
        else:
            _done(outcome, args)
    return int(any(isinstance(outcome, ElicitError) for outcome in outcomes))


def _done(question: Elicitation, args: Namespace) -> int:
    if args.json:
        output.emit(question.raw)
    else:
        votes = f" ({question.approvals} of {question.quorum} votes)" if question.pending else ""
        output.out(f"{question.id} {question.status}{votes}")
    return 0
