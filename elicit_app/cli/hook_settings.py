"""Elicit's part of a Claude Code settings file: what it is, and how it goes in and comes out."""

import re
import shlex
import sys
from typing import Any, NamedTuple
from urllib.parse import urlencode

from elicit_app.client import transport
from elicit_app.client.settings import Settings
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid

_ROUTE = "/api/v1/hooks/claude-code"
_RELAY = "elicit_app.hook_relay"
# Either package replaces and removes the other's hooks.
_ANY_RELAY = re.compile(r" -m elicit_(app|client)\.hook_relay ")
_KEY_VARIABLE = "ELICIT_HOOK_KEY"
# Without this, each question over MCP would first need a card that allows asking it.
_OWN_TOOLS = "mcp__elicit"
_REPORT_SECONDS = 10


class _Event(NamedTuple):
    asks: bool = False
    # Only the relay can drop a tool's output, which may be over the body limit, or read the transcript.
    needs_relay: bool = False


# No PreToolUse: while that waits for AskUserQuestion, the terminal cannot answer it.
_EVENTS = {
    "PermissionRequest": _Event(asks=True),
    "Elicitation": _Event(asks=True),
    "PostToolUse": _Event(needs_relay=True),
    "PostToolUseFailure": _Event(needs_relay=True),
    "PostToolBatch": _Event(needs_relay=True),
    "Interrupt": _Event(needs_relay=True),
    "Stop": _Event(),
    "StopFailure": _Event(),
    "SessionEnd": _Event(),
}


def build(server: Settings, *, timeout: int, with_key: bool, relay_all: bool) -> JSONObject:
    url = server.url + _ROUTE + (f"?{urlencode({'chat_id': server.chat_id})}" if server.chat_id else "")
    # -P keeps the project's own modules from being imported in place of ours.
    relay = {"type": "command", "command": shlex.join([sys.executable, "-P", "-m", _RELAY, url])}
    headers = {"Authorization": f"Bearer {server.api_key if with_key else '$ELICIT_API_KEY'}"}
    direct: JSONObject = {"type": "http", "url": url, "headers": {**headers, "Elicit-Hooks": "2"}}
    if not with_key:
        direct["allowedEnvVars"] = ["ELICIT_API_KEY"]
    # Claude Code's HTTP hooks may refuse private addresses, and any name could lead to one.
    relay_all = relay_all or not transport.is_loopback(url)
    hooks = {}
    for name, event in _EVENTS.items():
        hook = {**(relay if relay_all or event.needs_relay else direct), "timeout": _REPORT_SECONDS}
        if event.asks:
            hook |= {"timeout": timeout, "statusMessage": "Waiting for an answer in Elicit"}
        hooks[name] = [{"matcher": "*", "hooks": [hook]}]
    # Not on the relay's command line, which every account on the machine can read.
    key = {"env": {_KEY_VARIABLE: server.api_key}} if with_key else {}
    return {"hooks": hooks, "permissions": {"allow": [_OWN_TOOLS]}, **key}


def has_ours(settings: JSONObject) -> bool:
    return _hooks_without_ours(settings) != _part(settings, "hooks", dict)


def merged(settings: JSONObject, ours: JSONObject) -> JSONObject:
    """`settings` with `ours` in place of any earlier part of Elicit's. With `{}`, that is only taken out."""
    hooks = _hooks_without_ours(settings)
    for event, groups in ours.get("hooks", {}).items():
        hooks = _with(hooks, event, _part(hooks, event, list, "hooks.") + groups)
    for event in _part(settings, "hooks", dict):
        if hooks[event] != settings["hooks"][event] and not hooks[event]:
            del hooks[event]
    variables = dict(_part(settings, "env", dict))
    if "env" not in ours:
        variables.pop(_KEY_VARIABLE, None)
    permissions = _part(settings, "permissions", dict)
    allowed = _part(permissions, "allow", list, "permissions.")
    if ours and _OWN_TOOLS not in allowed:
        allowed = [*allowed, _OWN_TOOLS]
    elif not ours and _ANY_RELAY.search(str(settings.get("hooks"))):
        # Settings from before the relay never allowed these, so there the person did.
        allowed = [rule for rule in allowed if rule != _OWN_TOOLS]
    settings = _with(settings, "hooks", hooks)
    settings = _with(settings, "permissions", _with(permissions, "allow", allowed))
    return _with(settings, "env", variables | ours.get("env", {}))


def _hooks_without_ours(settings: JSONObject) -> JSONObject:
    kept = {}
    for event, groups in _part(settings, "hooks", dict).items():
        kept[event] = _groups_without_ours(groups) if isinstance(groups, list) else groups
    return kept


def _groups_without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        hooks = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(hooks, list) or not any(map(_is_ours, hooks)):
            kept.append(group)
        elif others := [hook for hook in hooks if not _is_ours(hook)]:
            kept.append({**group, "hooks": others})
    return kept


def _is_ours(hook: Any) -> bool:
    if not isinstance(hook, dict):
        return False
    path = str(hook.get("url")).partition("?")[0].rstrip("/")
    return path.endswith(_ROUTE) or bool(_ANY_RELAY.search(str(hook.get("command"))))


def _part(holder: JSONObject, name: str, kind: type, where: str = "") -> Any:
    if (value := holder.get(name)) is None:
        return kind()
    if not isinstance(value, kind):
        raise Invalid.field(where + name, f"Must be a JSON {'object' if kind is dict else 'array'}.")
    return value


def _with(holder: JSONObject, name: str, value: Any) -> JSONObject:
    """What we have emptied goes. What was empty already stays as it was."""
    if value:
        return {**holder, name: value}
    return {key: kept for key, kept in holder.items() if key != name or not kept}
