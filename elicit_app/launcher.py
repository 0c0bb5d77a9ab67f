"""The `elicit` command. Django is imported only by the subcommands that run the server."""

import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["serve"]:
        manage(arguments, program="elicit")
    elif arguments[:1] == ["manage"]:
        manage(arguments[1:], program="elicit manage")
    else:
        # What is imported lives until the exit, so collecting garbage among it only slows a short command.
        gc.disable()
        from elicit_app.cli import main as run_client

        gc.freeze()
        gc.enable()
        sys.exit(run_client(arguments))


def manage(arguments: list[str], *, program: str) -> None:
    # At the usual threshold, a tenth of start-up goes on collecting among modules that stay loaded.
    gc.set_threshold(20_000)
    from importlib import import_module
    from importlib.util import find_spec

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    # A wheel carries `project` inside the package, where its name cannot clash.
    package = "elicit_app._project" if find_spec("elicit_app._project") else "project"
    os.environ["DJANGO_SETTINGS_MODULE"] = f"{package}.settings"
    try:
        import_module(f"{package}.settings")
        execute_from_command_line([program, *arguments])
    except ImproperlyConfigured as error:
        sys.exit(f"elicit: {error}")
