"""A tool call, as an agent asks about it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

T = TypeVar("T")

# These run their `command` in a shell, whether or not the asker says so. Case and punctuation aside.
SHELL_TOOLS = re.compile(
    r"monitor|exec|(run|exec|execute|local)?(in)?(bash|sh|zsh|shell|terminal|powershell|pwsh)(command|cmd|exec|tool)?"
    r"|(run|exec|execute)(command|cmd)|startprocess|sshexec"
)
_COMMAND_ARGUMENTS = ("command", "cmd", "commands", "script")
_PUNCTUATION = re.compile(r"[^a-z]")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Mapping[str, Any]
    cwd: str = ""
    shell: str = ""
    _known: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, json: Mapping[str, Any]) -> "Call":
        return cls(json["name"], json.get("arguments") or {}, json.get("cwd") or "", json.get("shell") or "")

    @property
    def own_name(self) -> str:
        """The tool's name without that of its MCP server."""
        return self.name.rpartition("__")[2]

    @property
    def shell_argument(self) -> str:
        """Where a shell tool's command belongs, whatever is there. "" for any other tool."""
        return _shell_argument(self)

    @property
    def command_argument(self) -> str:
        """The name of the argument that holds a shell command, or "" if none does."""
        name = _shell_argument(self)
        return name if isinstance(self.arguments.get(name), str) else ""

    @property
    def command(self) -> str | None:
        name = self.command_argument
        return self.arguments[name] if name else None

    @property
    def description(self) -> str:
        """What the model says of a shell command, in an argument beside it."""
        text = self.arguments.get("description")
        is_beside = self.command and self.command_argument != "description"
        return text if is_beside and isinstance(text, str) and text.strip() else ""

    @property
    def is_powershell(self) -> bool:
        name = self.name.lower()
        return "powershell" in name or "pwsh" in name


def once(work: Callable[[Call], T]) -> Callable[[Call], T]:
    """Keeps the result with the call. On Python 3.11, `cached_property` would make all threads take turns."""

    @wraps(work)
    def kept(call: Call) -> T:
        if work not in call._known:
            call._known[work] = work(call)
        return call._known[work]

    return kept


@once
def _shell_argument(call: Call) -> str:
    if call.shell or not SHELL_TOOLS.fullmatch(_PUNCTUATION.sub("", call.own_name.lower())):
        return call.shell
    return next((name for name in _COMMAND_ARGUMENTS if name in call.arguments), "command")
