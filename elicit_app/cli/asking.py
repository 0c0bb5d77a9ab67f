"""`ask`, `approve`, `create` and `templates`."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from elicit_app.cli import arguments, output, program, waiting
from elicit_app.cli.arguments import Command, json_object
from elicit_app.client import Client, Elicitation
from elicit_app.client.connection import given
from elicit_app.client.records import ANSWER
from elicit_app.protocol import PRIORITIES, JSONObject, builders
from elicit_app.protocol.errors import Invalid

_SHELL_TOOL = "shell"
_FORM_DETAILS = ("url", "template", "multiple", "other", "tool_name")
_ROUTING = ("assignees", "quorum", "priority", "escalate")
_DETAILS = ("text_format", "expires_in", "danger", "callback_url", "replaces", "attachments", *_ROUTING)


def ask(parser: ArgumentParser) -> Command:
    _add_question(parser)
    waiting.add_options(parser)
    return partial(_ask_and_wait, _create)


def approve(parser: ArgumentParser) -> Command:
    parser.epilog = "It never runs anything. Exit code 0 means that the printed arguments may run."
    add = parser.add_argument
    add("tool", nargs="?", help=f"the tool's name (default with --command: {_SHELL_TOOL})")
    add("arguments", nargs="?", metavar="JSON|@FILE", help="its arguments")
    add = parser.add_argument_group("the call").add_argument
    add("--command", metavar="LINE", help="a shell command, in place of the arguments; - reads stdin")
    add("--shell", metavar="NAME", help="the argument that holds a shell command")
    add("--cwd", metavar="DIR", help="where it would run (default with --command: here)")
    add("--schema", metavar="JSON|@FILE", help="the tool's JSON Schema, which an edit must fit")
    add("--editable", action="store_true", help="allow edits; you must then run what is printed")
    add("--message", metavar="TEXT", help="why, in Markdown")
    _add_details(parser)
    waiting.add_options(parser)
    return partial(_ask_and_wait, _create_call)


def create(parser: ArgumentParser) -> Command:
    _add_question(parser)
    arguments.add_json(parser)
    return lambda args: output.made(_create(arguments.agent(), args), whole=args.json)


def templates(parser: ArgumentParser) -> Command:
    arguments.add_json(parser, "print them whole")

    def run(args: Namespace) -> int:
        found = arguments.reader(retry_for=arguments.QUICK_RETRY_SECONDS).templates()
        if args.json:
            output.emit([one.raw for one in found])
        else:
            rows = [[one.name, ", ".join(one.slots), one.message] for one in found]
            output.table(["name", "slots", "question"], rows)
        return 0

    return run


def _add_question(parser: ArgumentParser) -> None:
    parser.add_argument("question", nargs="?", help="in Markdown; - reads it from stdin")
    group = parser.add_argument_group("the form (default: one required text, `answer`)")
    form = group.add_mutually_exclusive_group().add_argument
    form("--schema", metavar="JSON|@FILE", help="a JSON Schema for an object")
    form("--option", action="append", metavar="X", help="one of the choices for `answer`; repeat it")
    form("--confirm", action="store_true", help="no fields: Confirm is the consent")
    form("--for-file", action="store_true", help="`answer` is a file; `fetch` saves it")
    form("--command", metavar="LINE", help="a command, shown verbatim and confirmed in two steps")
    form("--call", metavar="JSON|@FILE", help='a tool call: {"name", "arguments", ...}; see `approve`')
    form("--url", help="a link for the person to visit")
    form("--template", metavar="NAME", help="a stored form")
    form("--dialect", metavar="NAME", help="the question is that tool's own parameters, as JSON or @FILE")
    group.add_argument("--multiple", action="store_const", const=True, help="several options may be picked")
    group.add_argument("--other", action="store_const", const=True, help="the person may type their own")
    group.add_argument("--slot", action="append", metavar="NAME=TEXT", help="fills a template's slot")
    group.add_argument("--tool-name", metavar="NAME", help="the tool that asks, shown on the card")
    _add_details(parser)


def _add_details(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the question").add_argument
    arguments.add_attach(add)
    add("--expires-in", type=arguments.seconds, metavar="S", help="expire after S seconds (default: never)")
    add("--danger", action="store_const", const=True, help="draw it in red; confirming takes two steps")
    add("--plain", action="store_const", const="plain", dest="text_format", help="plain text, not Markdown")
    add("--session", metavar="ID", help="the run of the agent that asks")
    add("--session-label", metavar="TEXT", help="what people see that session as")
    add("--metadata", metavar="JSON|@FILE", help="an object of yours, returned as it was sent")
    add("--assignee", action="append", dest="assignees", metavar="NAME", help="only this user or @group")
    add("--quorum", type=int, metavar="N", help="how many people must confirm")
    add("--priority", type=arguments.word, choices=PRIORITIES, help="urgent leads the inbox, with no delay")
    add("--escalate", action="append", type=_step, metavar="S:NAME,...", help="tell them after S seconds")
    add("--replaces", metavar="ID", help="a pending question of yours, which this one cancels")
    add("--callback-url", metavar="URL", help="a webhook to call when it closes")
    add("--idempotency-key", metavar="KEY", help="running the command again gives the same question")
    arguments.add_chat(parser)


def _step(text: str) -> JSONObject:
    seconds, _, names = text.partition(":")
    if not names.strip():
        raise ArgumentTypeError(f"give seconds and names, as in 300:ada,@oncall, not {text!r}")
    return {"after": arguments.seconds(seconds), "to": [name.strip() for name in names.split(",")]}


def _ask_and_wait(make: Callable[[Client, Namespace], Elicitation], args: Namespace) -> int:
    client = arguments.agent()
    question = make(client, args)
    output.tell(f"Asked {question.id} at {question.link}")
    return waiting.finish(client, question, args)


def _details(args: Namespace) -> JSONObject:
    details = given(**{name: getattr(args, name) for name in _DETAILS})
    if args.metadata is not None:
        details["metadata"] = json_object(args.metadata, "metadata")
    if args.session is not None:
        details["session"] = given(id=args.session, label=args.session_label)
    elif args.session_label is not None:
        raise Invalid.field("session", "--session-label needs --session.")
    return details


def _target(args: Namespace) -> JSONObject:
    return {"chat_id": args.chat_id, "idempotency_key": args.idempotency_key}


def _create_call(client: Client, args: Namespace) -> Elicitation:
    call = _tool_call(args) if args.command is None else _shell_call(args)
    schema = None if args.schema is None else json_object(args.schema, "schema")
    call |= given(cwd=args.cwd and os.path.abspath(args.cwd), schema=schema, editable=args.editable)
    return client.create(args.message, call=call, **_details(args), **_target(args))


def _tool_call(args: Namespace) -> JSONObject:
    if args.arguments is None:
        approve = f"{program.NAME} approve"
        examples = f"""{approve} refund '{{"order": 7}}', or {approve} --command "make deploy\""""
        raise Invalid.field("arguments", f"Give a tool and its arguments, or a command: {examples}")
    return given(name=args.tool, arguments=json_object(args.arguments, "arguments"), shell=args.shell)


def _shell_call(args: Namespace) -> JSONObject:
    if args.arguments is not None or args.shell is not None:
        raise Invalid.field("command", "--command stands for both the arguments and --shell.")
    line = _command(arguments.text_or_stdin(args.command, "command"))
    return {
        "name": args.tool or _SHELL_TOOL,
        "arguments": {"command": line},
        "shell": "command",
        "cwd": os.getcwd(),
    }


def _create(client: Client, args: Namespace) -> Elicitation:
    details = given(**{name: getattr(args, name) for name in _FORM_DETAILS}, slots=_slots(args.slot))
    details |= _details(args)
    target = _target(args)
    if args.call is not None:
        # `elicit wait "$id" && deploy` runs what it asked for, so a script must say that it takes edits.
        details["call"] = call = json_object(args.call, "call")
        if call.get("editable") is None:
            call["editable"] = False
    elif args.question is None and args.template is None:
        raise Invalid.field("question", f'Give the question, as in: {program.NAME} ask "Which region?"')
    if args.dialect is not None:
        if details:
            raise Invalid.field(next(iter(details)), "With --dialect, that tool's parameters say everything.")
        parameters = json_object("@-" if args.question == "-" else args.question, "parameters")
        return client.create_dialect(args.dialect, parameters, **target)
    message = args.question and arguments.text_or_stdin(args.question, "question")
    return client.create(message, _schema(args), options=_options(args.option), **details, **target)


def _schema(args: Namespace) -> Any:
    if args.command is not None:
        return builders.command(_command(args.command))
    if args.schema is not None:
        return json_object(args.schema, "schema")
    if args.for_file:
        return builders.form({ANSWER: builders.file("File")})
    return builders.confirmation() if args.confirm else None


def _command(line: str) -> str:
    if not line.strip():
        raise Invalid.field("command", "The command cannot be empty.")
    return line


def _options(options: list[str] | None) -> Any:
    is_json_list = options and len(options) == 1 and options[0].replace(" ", "").startswith('["')
    return options[0] if options and is_json_list else options


def _slots(pairs: list[str] | None) -> dict[str, str] | None:
    slots: dict[str, str] = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not equals or name.strip() in slots:
            raise Invalid.field("slot", f"Give each slot once, as NAME=TEXT, not {pair!r}.")
        slots[name.strip()] = text
    return slots or None
