"""`mcp`, `hooks` and `skill`: the ways to connect an agent's host."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from urllib.parse import urlencode

from elicit_app.cli import arguments, output
from elicit_app.cli.arguments import Command
from elicit_app.client import settings
from elicit_app.protocol.errors import Invalid

_SKILL = Path(__file__).with_name("SKILL.md")
_HOOK_MATCHERS = {"PreToolUse": "AskUserQuestion", "PermissionRequest": "*", "Elicitation": "*"}


def mcp(parser: ArgumentParser) -> Command:
    arguments.add_chat(parser)

    def run(args: Namespace) -> int:
        import asyncio

        from elicit_app.cli import bridge

        asyncio.run(bridge.relay(settings.resolve(chat_id=args.chat_id)))
        return 0

    return run


def hooks(parser: ArgumentParser) -> Command:
    add = parser.add_argument
    add(
        "--timeout",
        type=arguments.seconds,
        default=86400,
        metavar="S",
        help="how long Claude Code waits (a day)",
    )
    add("--with-key", action="store_true", help="write the key itself, not $ELICIT_API_KEY")
    arguments.add_chat(parser)

    def run(args: Namespace) -> int:
        if args.timeout < 1:
            parser.error("--timeout must be 1 second or more")
        found = settings.resolve(chat_id=args.chat_id)
        query = f"?{urlencode({'chat_id': found.chat_id})}" if found.chat_id else ""
        hook = {
            "type": "http",
            "url": f"{found.url}/api/v1/hooks/claude-code{query}",
            "headers": {"Authorization": f"Bearer {found.api_key if args.with_key else '$ELICIT_API_KEY'}"},
            **({} if args.with_key else {"allowedEnvVars": ["ELICIT_API_KEY"]}),
            "timeout": round(args.timeout),
        }
        events = {event: [{"matcher": matcher, "hooks": [hook]}] for event, matcher in _HOOK_MATCHERS.items()}
        output.emit({"hooks": events}, indent=2)
        if args.with_key:
            output.tell("Paste this into .claude/settings.local.json, and keep that out of version control.")
        else:
            output.tell(
                "Paste this into .claude/settings.json, and start Claude Code with ELICIT_API_KEY set."
            )
            if not settings.variable("ELICIT_API_KEY"):
                output.tell("It is not set here. To use the key saved on this machine, add --with-key.")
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
        text = _SKILL.read_bytes()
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
