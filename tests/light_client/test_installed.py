"""`elicit-client`, installed outside the checkout, where the server's packages are not."""

import ast
import json
import re
import sys
import tomllib
from contextlib import closing

import pytest
from hatchling.builders.wheel import WheelBuilder

from elicit_app import cli, client
from tests.client.commands import answer_next
from tests.light_client import ways
from tests.light_client.machine import Machine, finish, needs, settings_of
from tests.support.packages import as_repository, copy_of_the_source, run
from tests.support.server import ROOT

pytestmark = pytest.mark.runs_once

ABSENT = {"serve", "manage", "demo", "inbox"}


@pytest.mark.parametrize("way", ways.WITHOUT_EXTRAS)
def test_a_round_trip(machine, world, way):
    ways.ALL[way](machine, world, settings_of(world))


def test_it_installs_from_a_git_url(tmp_path, world):
    url = f"{as_repository(copy_of_the_source(tmp_path))}#subdirectory=clients/python"
    with closing(Machine(tmp_path).install(url)) as machine:
        ways.ALL["command"](machine, world, settings_of(world))


def test_it_brings_three_packages_at_the_servers_versions(machine):
    assert sorted(needs(machine.client)) == ["h11", "platformdirs", "webencodings"]
    light = tomllib.loads((ROOT / "clients/python/pyproject.toml").read_text())["project"]
    wanted = {*light["dependencies"], *light["optional-dependencies"]["mcp"]}
    assert wanted <= set((ROOT / "requirements.txt").read_text().split())
    assert light["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_import_is_left_out_however_late(machine):
    own = [path for path in machine.packages.glob("elicit_client/**/*.py") if "adapters" not in path.parts]
    names = {name.removesuffix(".*") for path in own for name in imports(path)}
    names = {name for name in names if name.partition(".")[0] not in (*sys.stdlib_module_names, "httpx2")}
    names.remove("elicit_client.cli.bridge")
    script = "import pkgutil, sys\nfor name in sys.argv[1:]: pkgutil.resolve_name(name)"
    assert len(names) > 100 and machine.run("python", "-c", script, *names) == (0, "", "")


def test_it_has_the_same_names_and_attunes_calls(machine):
    script = (
        "import json, elicit_client\nfrom elicit_client import *\nfrom elicit_client.errors import Invalid\n"
        "form = form_from_dict({'title': 'T', 'fields': [{'id': 'a', 'type': 'boolean', 'text': 'A?'}]})\n"
        "print(json.dumps([elicit_client.__all__, form.title]))"
    )
    assert json.loads(machine.run("python", "-c", script).out) == [client.__all__, "T"]


def test_its_types_reach_a_users_checker(machine):
    (machine.folder / "agent.py").write_text(
        "from elicit_client import AsyncClient, Client\n"
        "reveal_type(Client().approve('refund', {}).arguments)\n"
        "asked = reveal_type(AsyncClient().confirm('Sure?'))\n"
    )
    checker = [sys.executable, "-m", "mypy", "--strict", "--python-executable", machine.python]
    said = run(*checker, "agent.py", cwd=machine.folder)
    assert re.search(r"dict\[(builtins\.)?str, Any\] \| None.*\n.*Coroutine\[.*Elicitation\]", said), said


def test_each_command_starts_or_names_what_it_needs(machine, world):
    overview = machine.run("python", "-m", "elicit_client", "--help").out
    assert set(re.findall(r"^  (\w+) ", overview, re.MULTILINE)) == set(cli.COMMANDS) - ABSENT
    script = "import sys\nfrom elicit_client.cli import main\nfor name in sys.argv[1:]: main([name, '-h'])"
    helped = machine.run("python", "-c", script, *cli.COMMANDS, "serve", "manage")
    assert set(re.findall(r"usage: elicit-client (\w+)", helped.out)) == set(cli.COMMANDS) - ABSENT
    assert set(re.findall(r"Run `elicit (\w+)` where the server is", helped.err)) == ABSENT
    assert machine.run("elicit-client", "--version").out == f"elicit-client {machine.client.version}\n"
    bridge = machine.run("elicit-client", "mcp", **settings_of(world))
    assert bridge.code == 1 and "[mcp]" in bridge.err


def test_its_hints_and_its_skill_name_its_own_command(machine, world):
    left = machine.run("elicit-client", "approve", "--command=ls", "--max-wait=0", **settings_of(world))
    listed = machine.run("elicit-client", "pending", **settings_of(world)).out
    assert left.code == 5 and listed.rstrip().endswith("  ls")
    again = machine.start("sh", "-c", left.err.rpartition("Keep waiting with: ")[2], **settings_of(world))
    answer_next(world)
    assert finish(again)[:2] == (0, '{"command": "ls"}\n')
    skill = machine.run("elicit-client", "skill").out
    assert re.findall(r"\belicit\b(?!-client).*", skill) == ["elicit"] and "name: elicit\n" in skill


def test_it_lives_beside_the_server_and_leaves_it_whole(light_wheel, tmp_path):
    [server] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with closing(Machine(tmp_path).install(light_wheel)) as machine:
        machine.pip("install", "--no-deps", "--no-index", "--no-compile", server)
        assert machine.run("python", "-c", "import elicit_client, elicit_app.client").code == 0
        settings = tmp_path / ".claude/settings.local.json"
        for command, relay in (("elicit", "elicit_app"), ("elicit-client", "elicit_client")) * 2:
            machine.run(command, "hooks", "--install", ELICIT_API_KEY="made-up")
            assert set(re.findall(r"(\w+)\.hook_relay", settings.read_text())) == {relay}
        machine.pip("uninstall", "--yes", "elicit-client")
        assert machine.run("elicit", "hooks", "--uninstall").out.startswith("Removed")
        assert "elicit" not in settings.read_text()
