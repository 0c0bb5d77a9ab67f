"""The `elicit` command, apart from `serve` and `manage`. Only the chosen subcommand's module is imported."""

import io
import os
import sys
from importlib import import_module

from elicit_app.cli import output, program
from elicit_app.cli.arguments import Parser
from elicit_app.protocol.errors import ElicitError

INTERRUPTED = 130

# Each module has a function of the subcommand's name, which declares its arguments and returns its action.
COMMANDS = {
    "ask": ("asking", "Ask a question, wait, and print the answer as JSON."),
    "approve": ("asking", "Ask whether a tool call may run, wait, and print its arguments."),
    "create": ("asking", "Ask a question and print its id, without waiting."),
    "wait": ("waiting", "Wait for a question to close, and print the answer as JSON."),
    "get": ("questions", "Print a question as it stands."),
    "pending": ("questions", "List the questions that are still open."),
    "cancel": ("questions", "Withdraw a question that you asked."),
    "handoff": ("questions", "Report how a new session that the person picked went."),
    "respond": ("questions", "Answer, decline or cancel questions, with your personal key."),
    "reassign": ("questions", "Hand a question of yours to another person, with your personal key."),
    "rules": ("ruling", "List, add or revoke your rules, with your personal key."),
    "say": ("chatting", "Post a message, or reply on a question's card."),
    "messages": ("chatting", "List a chat's messages, or wait for a person's next one."),
    "fetch": ("files", "Save a file, or the files of an answer, and print their paths."),
    "upload": ("files", "Store a file in a chat, and print its id."),
    "chats": ("chatting", "List your chats, or start one."),
    "templates": ("asking", "List the stored forms."),
    "demo": ("touring", "Tour every kind of form in your own chat."),
    "inbox": ("answering", "Answer your questions in the terminal, with your personal key."),
    "mcp": ("connecting", "Serve MCP on stdio, as a bridge to the server."),
    "hooks": ("hooking", "Print or install the Claude Code settings that send its questions here."),
    "skill": ("connecting", "Print or install a SKILL.md that teaches an agent to ask."),
    "ht": ("tau_mux", "Run τ-mux's `ht ask` commands."),
}
_SERVER_COMMANDS = {"serve": "Run the server.", "manage": "Run one of the server's management commands."}
# The light client lacks these: they run the server, or draw forms with its packages.
_ABSENT = (*_SERVER_COMMANDS, "demo", "inbox") if program.IS_LIGHT else ()
_EPILOG = f"""\
`{program.NAME} COMMAND --help` lists a command's options.

Exit codes: 0 accepted, 1 error, 2 expired, 3 cancelled, 4 declined, 5 still pending.
Environment: ELICIT_URL, ELICIT_API_KEY, ELICIT_CHAT_ID; ELICIT_USER_KEY to answer."""


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    except ElicitError as error:
        output.tell(f"elicit: {output.explain(error)}")
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _run(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    if name in _ABSENT:
        raise ElicitError(f"`{name}` is not in elicit-client. Run `elicit {name}` where the server is.")
    if name in COMMANDS:
        module, summary = COMMANDS[name]
        parser = Parser(prog=f"{program.NAME} {name}", description=summary)
        command = getattr(import_module(f"{__name__}.{module}"), name)(parser)
        return int(command(parser.parse_args(argv[1:])))
    if name == "--version":
        from importlib.metadata import version

        output.out(f"{program.NAME} {version(program.PACKAGE)}")
        return 0
    if name in ("-h", "--help", "help"):
        output.out(_overview())
        return 0
    output.tell(f"elicit: there is no command {name!r}.\n\n{_overview()}" if name else _overview())
    return 1


def _overview() -> str:
    summaries = {**_SERVER_COMMANDS, **{name: summary for name, (_, summary) in COMMANDS.items()}}
    lines = [f"  {name:<10} {summary}" for name, summary in summaries.items() if name not in _ABSENT]
    return "\n".join([f"usage: {program.NAME} COMMAND [options]", "", *lines, "", _EPILOG])
