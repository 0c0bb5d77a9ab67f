"""Each way in which the light client asks. All approve one call, and check what comes back."""

import json

from tests.client.commands import answer_next
from tests.dialects.hook_events import permission
from tests.light_client.machine import finish
from tests.support.calls import AWKWARD

_BLOCKING = """
import json, sys
from elicit_client import Client
print(json.dumps(Client().approve("refund", json.loads(sys.argv[1])).value))
"""
_AWAITED = """
import asyncio, json, sys
from elicit_client import AsyncClient
print(json.dumps(asyncio.run(AsyncClient().approve("refund", json.loads(sys.argv[1]))).value))
"""
COMMANDS = {
    "blocking": ["python", "-c", _BLOCKING, json.dumps(AWKWARD)],
    "awaited": ["python", "-c", _AWAITED, json.dumps(AWKWARD)],
    "command": ["elicit-client", "approve", "refund", json.dumps(AWKWARD)],
}


def program(name):
    def ask(machine, world, environment):
        process = machine.start(*COMMANDS[name], **environment)
        answer_next(world)
        ran = finish(process)
        assert ran.code == 0 and repr(json.loads(ran.out)) == repr(AWKWARD), ran

    return ask


def hook(machine, world, environment):
    assert machine.run("elicit-client", "hooks", "--install", **environment).code == 0
    settings = json.loads((machine.folder / ".claude/settings.local.json").read_text())
    [[installed]] = [group["hooks"] for group in settings["hooks"]["PermissionRequest"]]
    event = json.dumps(permission("Bash", command="make deploy"))
    process = machine.start("sh", "-c", f'printf %s "$0" | {installed["command"]}', event, **environment)
    answer_next(world)
    assert json.loads(finish(process).out)["hookSpecificOutput"]["decision"]["behavior"] == "allow"


def bridge(machine, world, environment):
    process = machine.start("elicit-client", "mcp", **environment)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    call = {"name": "request_approval", "arguments": {"tool": "refund", "arguments": {"order": 7}}}
    for id, (method, params) in enumerate([("initialize", hello), ("tools/call", call)]):
        request = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
        print(json.dumps(request), file=process.stdin, flush=True)
    answer_next(world)
    reply = next(one for one in map(json.loads, process.stdout) if one.get("id") == 1)
    assert reply["result"]["structuredContent"]["arguments"] == {"order": 7}


WITHOUT_EXTRAS = {**{name: program(name) for name in COMMANDS}, "hook": hook}
ALL = {**WITHOUT_EXTRAS, "bridge": bridge}
