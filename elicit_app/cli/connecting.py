"""`mcp` and `skill`: ways to connect an agent's host."""

import re
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from elicit_app.cli import arguments, output, program
from elicit_app.cli.arguments import Command
from elicit_app.client import settings
from elicit_app.protocol.errors import ElicitError, Invalid

_SKILL = Path(__file__).with_name("SKILL.md")
_COMMAND_IN_SKILL = re.compile(rb"\belicit(?=[ `])")


def mcp(parser: ArgumentParser) -> Command:
    arguments.add_chat(parser)
    parser.add_argument(
        "--files",
        action="append",
        metavar="DIR",
        help="where the agent may attach and save files; repeat it (default: here, and the temporary folder)",
    )

    def run(args: Namespace) -> int:
        if not find_spec("httpx2"):
            raise ElicitError("The MCP bridge needs an extra. Install elicit-client again, with [mcp].")
        import asyncio

        from elicit_app.cli import bridge, bridged_files

        asyncio.run(bridge.relay(settings.resolve(chat_id=args.chat_id), bridged_files.Reach(args.files)))
        return 0

    return run


def skill(parser: ArgumentParser) -> Command:
    parser.add_argument(
        "--install",
        nargs="?",
        const="~/.claude/skills",
        metavar="DIR",
        help="write DIR/elicit/SKILL.md (default: %(const)s)",
    )
    parser.add_argument("--force", action="store_true", help="replace a file that differs")

    def run(args: Namespace) -> int:
        text = _COMMAND_IN_SKILL.sub(program.NAME.encode(), _SKILL.read_bytes())
        if args.install is None:
            output.out(text.decode().rstrip())
            return 0
        path = Path(args.install).expanduser() / "elicit" / "SKILL.md"
        try:
            if path.exists() and path.read_bytes() != text and not args.force:
                raise Invalid.field("install", f"{path} exists and differs. Add --force to replace it.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
        except OSError as error:
            raise Invalid.field("install", f"Cannot write {path}: {error.strerror}.") from None
        output.out(str(path))
        return 0

    return run
