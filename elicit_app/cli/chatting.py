"""`say`, `messages` and `chats`."""

from argparse import ArgumentParser, Namespace

from elicit_app.cli import arguments, output, waiting
from elicit_app.cli.arguments import QUICK_RETRY_SECONDS, Command
from elicit_app.client import Status

_DETAILS = ("attachments", "about", "chat_id", "text_format", "idempotency_key")


def say(parser: ArgumentParser) -> Command:
    add = parser.add_argument
    add("text", nargs="?", default="", help="in Markdown; - reads it from stdin")
    arguments.add_attach(add)
    add("--about", metavar="ID", help="write on this question's card")
    add("--plain", action="store_const", const="plain", dest="text_format", help="plain text, not Markdown")
    add("--idempotency-key", metavar="KEY", help="running the command again posts nothing new")
    arguments.add_chat(parser)
    arguments.add_json(parser, "print the whole message, not only its id")

    def run(args: Namespace) -> int:
        if not (args.text or args.attachments):
            parser.error("give the text, or a file with --attach")
        details = {name: getattr(args, name) for name in _DETAILS}
        message = arguments.reader().say(arguments.text_or_stdin(args.text, "text"), **details)
        return output.made(message, whole=args.json)

    return run


def messages(parser: ArgumentParser) -> Command:
    add = parser.add_argument
    add("--after", metavar="ID", help="only those after this message")
    add("--wait", action="store_true", help="wait for what a person writes next")
    add("--max-wait", type=arguments.seconds, metavar="S", help="wait, and exit 5 after S seconds")
    arguments.add_chat(parser)
    arguments.add_json(parser, "print an array of the whole messages")

    def run(args: Namespace) -> int:
        where = {"after": args.after, "chat_id": args.chat_id}
        if waits := args.wait or args.max_wait is not None:
            with waiting.progress("Waiting for a message"):
                found = arguments.reader().wait_for_messages(max_wait=args.max_wait, **where)
        else:
            found = arguments.reader(retry_for=QUICK_RETRY_SECONDS).messages(**where)
        if args.json:
            output.emit([one.raw for one in found])
        for one in () if args.json else found:
            # Indented, so that a line of one message cannot pose as another message.
            text = "(deleted)" if one.deleted else one.text.replace("\n", "\n    ")
            output.out(f"{one.id}  {output.local_time(one.created_at)}  {one.author}: {text}")
            for line in waiting.offers(one.attachments):
                output.out(f"  + {line}")
        return waiting.EXIT_CODES[Status.PENDING] if waits and not found else 0

    return run


def chats(parser: ArgumentParser) -> Command:
    parser.add_argument("--new", metavar="TITLE", help="start a chat and print its id")
    parser.add_argument("--person", action="append", metavar="USER", help="a member of the new chat")
    arguments.add_json(parser, "print them whole")

    def run(args: Namespace) -> int:
        client = arguments.reader(retry_for=QUICK_RETRY_SECONDS)
        if args.new is not None:
            return output.made(client.create_chat(args.new, people=args.person), whole=args.json)
        if args.person:
            parser.error("--person needs --new")
        if args.json:
            output.emit([one.raw for one in client.chats()])
        else:
            rows = [[one.id, ", ".join([*one.people, *one.agents]), one.title] for one in client.chats()]
            output.table(["id", "members", "title"], rows)
        return 0

    return run
