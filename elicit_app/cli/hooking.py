"""`hooks`: print, install or remove the settings that send Claude Code's questions here."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from elicit_app.cli import arguments, hook_settings, output, program
from elicit_app.cli.arguments import Command
from elicit_app.cli.settings_file import SettingsFile
from elicit_app.client import settings
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid


def hooks(parser: ArgumentParser) -> Command:
    add, change = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    change("--install", action="store_true", help="merge them into .claude/settings.local.json")
    change("--uninstall", action="store_true", help="take them out again")
    add("--user", action="store_true", help="for all of your projects, in ~/.claude/settings.json")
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
        if args.user and not (args.install or args.uninstall):
            parser.error("--user goes with --install or --uninstall")
        if args.uninstall:
            _uninstall(args.user)
            return 0
        server = settings.resolve(chat_id=args.chat_id)
        # Only the relay can use the key saved on this machine, so that none need be set or written.
        options = {"with_key": args.with_key, "relay_all": args.install}
        ours = hook_settings.build(server, timeout=round(args.timeout), **options)
        if args.install:
            _install(ours, args.user, args.with_key)
        else:
            _print(ours, args.with_key)
        return 0

    return run


def _print(ours: JSONObject, with_key: bool) -> None:
    output.emit(ours, indent=2)
    if with_key:
        output.tell("Paste this into .claude/settings.local.json, and keep that out of version control.")
        return
    output.tell("Paste this into .claude/settings.local.json, and start Claude Code with ELICIT_API_KEY set.")
    if not settings.variable("ELICIT_API_KEY"):
        output.tell("It is not set here. To use the key saved on this machine, add --install or --with-key.")


def _install(ours: JSONObject, for_user: bool, with_key: bool) -> None:
    target, *others = map(SettingsFile, _paths(for_user))
    if with_key and target.could_be_committed():
        raise target.fault("Git does not ignore this file, so it gets no key. Ignore it, or drop --with-key.")
    # All are worked out first, so that a fault in one leaves every file as it was.
    installed, cleared = _merged(target, ours), [(file, _merged(file, {})) for file in others]
    output.out(f"{'Installed in' if target.save(installed) else 'Already installed in'} {target.path}")
    for file, without in cleared:
        if file.save(without):
            output.out(f"Removed Elicit's earlier hooks from {file.path}")
    output.tell("Restart Claude Code. If it reports an unknown hook event, update it.")
    if not with_key and (needed := _key_variable()):
        output.tell(f"Start Claude Code with {needed} set as it is here, or install with --with-key.")
    for path in _paths(not for_user):
        with suppress(Invalid):
            if path not in _paths(for_user) and hook_settings.has_ours(SettingsFile(path).settings):
                undo = f"{program.NAME} hooks --uninstall" + ("" if for_user else " --user")
                output.warn(f"{path} has Elicit's hooks too, and may ask twice. `{undo}` removes those.")


def _uninstall(for_user: bool) -> None:
    cleared = [(file, _merged(file, {})) for file in map(SettingsFile, _paths(for_user))]
    changed = [file.path for file, without in cleared if file.save(without)]
    for path in changed:
        output.out(f"Removed from {path}")
    if not changed:
        output.out(f"Not installed in {_paths(for_user)[0]}")


def _paths(for_user: bool) -> list[Path]:
    """The file to install in, then any that earlier settings may have been pasted into."""
    user = Path(settings.variable("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "settings.json"
    if for_user:
        return [user]
    # The hooks name this machine's Python and one person's chat, so they stay out of the shared file.
    local, shared = (Path.cwd() / ".claude" / name for name in ("settings.local.json", "settings.json"))
    # In the home folder, that one is the user's own.
    return [local] if shared == user else [local, shared]


def _merged(file: SettingsFile, ours: JSONObject) -> JSONObject:
    try:
        return hook_settings.merged(file.settings, ours)
    except Invalid as error:
        raise file.fault(error.message) from None


def _key_variable() -> str:
    """The variable that led to the key, if one did. The relay needs it too."""
    return next(filter(settings.variable, ("ELICIT_API_KEY", "ELICIT_DATA_DIR")), "")
