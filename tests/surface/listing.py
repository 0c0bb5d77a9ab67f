"""The public surface, one promise a line. `python -m tests.surface.listing` adds to promised.txt."""

import argparse
import inspect
import os
import re
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

import django

PROMISED = Path(__file__).with_name("promised.txt")
ROOT = Path(__file__).resolve().parents[2]


def current():
    return {
        line
        for part in (_rest, _routes, _commands, _python, _adapters, _npm, _mcp, _words)
        for line in part()
    }


def _rest():
    from drf_spectacular.generators import SchemaGenerator

    document = SchemaGenerator().get_schema(public=True)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield f"rest {method.upper()} {path}"
            yield from (
                f"rest {method.upper()} {path} {one['in']} {one['name']}"
                for one in operation.get("parameters", ())
            )
    for name, shape in document["components"]["schemas"].items():
        yield from (f"field {name}.{field}" for field in shape.get("properties", ()))


def _routes():
    from django.urls import resolve

    from elicit_app.unique import urls

    for path in (
        "/healthz",
        "/metrics",
        "/accounts/login/",
        "/chats/x",
        "/questions/x",
        "/inbox",
        "/settings",
    ):
        yield f"route {resolve(path).route}"
    yield from (f"route {resolve(path).route}" for path in ("/admin/", "/api/schema", "/api/docs"))
    for route, (_, view) in urls._ROUTES.items():
        yield from (
            f"route {verb.upper()} unique/{route}"
            for verb in ("get", "post", "patch", "delete")
            if hasattr(view, verb)
        )


def _flags(prefix, parser, known=()):
    yield f"command {prefix}"
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _flags(f"{prefix} {name}", inner)
        yield from (
            f"command {prefix} {flag}"
            for flag in action.option_strings
            if flag not in ("-h", "--help", *known)
        )


def _commands():
    from django.core.management import BaseCommand, get_commands, load_command_class

    from elicit_app import cli

    for name, (module, _) in cli.COMMANDS.items():
        parser = cli.Parser()
        getattr(import_module(f"{cli.__name__}.{module}"), name)(parser)
        yield from _flags(name, parser)
    stock = BaseCommand().create_parser("", "")._option_string_actions
    for name in [name for name, app in get_commands().items() if app == "elicit_app"]:
        yield from _flags(
            f"manage {name}", load_command_class("elicit_app", name).create_parser("", name), stock
        )


def _signature(name, function):
    """Positions and defaults are part of the promise, and so is each key that `**options` takes."""
    yield f"python {name}"
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for position, one in enumerate(parameters):
        place = f"#{position}" if one.kind == one.POSITIONAL_OR_KEYWORD else one.kind.name.lower()
        default = (
            ""
            if one.default is one.empty
            else f" = {'a function' if callable(one.default) else repr(one.default)}"
        )
        yield f"python {name}({one.name}) {place}{default}"
        for options in getattr(one.annotation, "__args__", ()) if one.kind == one.VAR_KEYWORD else ():
            yield from (
                f"python {name}({key}) keyword_only" for key in getattr(options, "__annotations__", ())
            )


def _python():
    from elicit_app import client, errors
    from elicit_app.client import attune
    from elicit_app.protocol import builders
    from elicit_app.protocol.recording import Record

    for prefix, module in (("", client), ("attune.", attune), ("forms.", builders)):
        for name in module.__all__:
            thing = getattr(module, name)
            yield from (
                _signature(prefix + name, thing) if inspect.isfunction(thing) else [f"python {prefix}{name}"]
            )
    yield from _signature("Client", client.Client)
    blocking = client.Client("http://127.0.0.1:9", "key", "chat")
    for name in [name for name in dir(client.Client) if not name.startswith("_")]:
        method = getattr(blocking, name)
        yield from _signature(f"Client.{name}", method) if callable(method) else [f"python Client.{name}"]
        yield from [f"python AsyncClient.{name}"] * (name in dir(client.AsyncClient))
    for record in (client.Elicitation, client.Message, client.Chat, client.Template, client.File):
        names = [*get_type_hints(record), *set(dir(record)) - set(dir(Record))]
        yield from (f"python {record.__name__}.{name}" for name in names if not name.startswith("_"))
    for name, error in vars(errors).items():
        if inspect.isclass(error) and issubclass(error, errors.ElicitError):
            yield f"error {name} {error.status} {error.code}"


def _adapters():
    for framework in ("langgraph", "openai_agents", "pydantic_ai"):
        module = import_module(f"elicit_app.client.adapters.{framework}")
        for name in module.__all__:
            yield from _signature(f"adapters.{framework}.{name}", getattr(module, name))


def _npm():
    source = ROOT / "clients/typescript/src"
    for names in re.findall(r"export (?:type )?\{(.*?)\}", (source / "index.ts").read_text(), re.DOTALL):
        yield from (f"npm {name}" for name in re.findall(r"(?:type )?(?:\w+ as )?(\w+)", names))
    exported = re.findall(r"^export (?:async )?\w+ (\w+)", (source / "ai.ts").read_text(), re.MULTILINE)
    yield from (f"npm ai {name}" for name in exported)
    methods = re.findall(r"^  async (\w+)", (source / "client.ts").read_text(), re.MULTILINE)
    yield from (f"npm Client.{name}" for name in methods)


def _mcp():
    from elicit_app.cli.bridged_files import SAVE_FILE_TOOL
    from elicit_app.mcp.catalog import TOOLS

    yield from (f"mcp save_file({argument})" for argument in SAVE_FILE_TOOL["inputSchema"]["properties"])
    for name, tool in TOOLS.items():
        yield from (f"mcp {name}({argument})" for argument in tool.arguments)
        yield from (f"mcp {name} gives {key}" for key in (tool.gives or {}).get("properties", ()))


def _words():
    from elicit_app import dialects
    from elicit_app.models import Event
    from elicit_app.protocol import Limits, Status
    from elicit_app.schema import hints

    yield from (f"status {status}" for status in Status)
    yield from (f"event {name}" for name in Event.Type.values)
    yield from (f"dialect {name}" for name in dialects.NAMES)
    yield from (f"x-elicit {key}" for key in hints._KEYS)
    yield from (
        f"variable ELICIT_MAX_{name.upper()}" for name in vars(Limits()) if name != "creates_per_minute"
    )
    for path in [
        *ROOT.glob("project/*.py"),
        *ROOT.glob("elicit_app/client/*.py"),
        *ROOT.glob("elicit_app/cli/*.py"),
        ROOT / "elicit_app/datadir.py",
    ]:
        yield from (
            f"variable {name}" for name in re.findall(r'"(ELICIT_[A-Z0-9_]+|[A-Z]+_URL)"', path.read_text())
        )


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    kept = PROMISED.read_text().splitlines() if PROMISED.exists() else []
    PROMISED.write_text("".join(f"{line}\n" for line in sorted({*kept, *current()})))
