"""A question as an asker states it, before it is stored."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from elicit_app import addresses
from elicit_app.calls import risks, summary
from elicit_app.calls.call import Call
from elicit_app.core import edits, policy
from elicit_app.models import Elicitation
from elicit_app.protocol import JSONObject, builders, free_text_schema, jsontext
from elicit_app.protocol.errors import Invalid, Problem
from elicit_app.schema.check import check_judgeable, checked
from elicit_app.schema.compile import compile_form

MAX_EXPIRES_IN = 10 * 365 * 86400
_COLUMNS = {column.name for column in Elicitation._meta.concrete_fields}
_NOT_A_SPAN = "Must be more than 0 seconds, and at most ten years."
_NOT_A_LINK = "Must be an http or https link, with no spaces and no user name."


# A fingerprint always covers these, and any other field only where it is not at its default. So a new field
# leaves every stored fingerprint as it is. Never add to this.
_ALWAYS_FINGERPRINTED = (
    *("message", "schema", "url", "text_format", "tool_name", "danger", "expires_in", "metadata"),
    *("callback_url", "assignees", "quorum", "replaces", "template", "dialect", "origin"),
)


@dataclass
class Question:
    """A field that has a column of the same name in `Elicitation` is stored there."""

    message: str
    schema: Any = None
    url: str = ""
    text_format: str = "markdown"
    tool_name: str = ""
    danger: bool = False
    expires_in: float | None = None
    metadata: JSONObject = field(default_factory=dict)
    callback_url: str = ""
    assignees: list[str] = field(default_factory=list)
    quorum: int = 1
    replaces: str = ""
    template: str = ""
    dialect: str = ""
    origin: Any = None
    call: JSONObject | None = None
    session: JSONObject | None = None
    awaits_report: bool = False
    priority: str = "normal"
    # Each is `{"after": seconds, "to": names}`.
    escalate: list[JSONObject] = field(default_factory=list)
    # Files' ids. The column has their records.
    attachments: list[str] = field(default_factory=list)

    @cached_property
    def tool_call(self) -> Call | None:
        return Call.of(self.call) if self.call else None

    @cached_property
    def risk_marks(self) -> list[JSONObject]:
        return edits.marks_of(risks.of(self.tool_call), edited=False) if self.tool_call else []

    def amended(self, *, danger: bool = False, **details: Any) -> "Question":
        """With more that its asker says. An asker can add to a template's danger, and not take it away."""
        return replace(self, danger=self.danger or danger, **details)

    def check(self) -> list[str]:
        """Settle the schema and the danger, and give any warnings. Raises `Invalid` with every problem."""
        problems = []
        found: list[str] = []
        if not (self.message.strip() or self.call):
            problems.append(Problem("message", "The question cannot be empty."))
        names = {"tool_name": self.tool_name, "call.name": (self.call or {}).get("name", "")}
        names |= {f"session.{key}": text for key, text in (self.session or {}).items()}
        problems += [
            Problem(name, "Use 200 or fewer characters.") for name in names if len(names[name]) > 200
        ]
        if self.expires_in is not None and not 0 < self.expires_in <= MAX_EXPIRES_IN:
            problems.append(Problem("expires_in", _NOT_A_SPAN))
        if self.url and not is_web_link(self.url):
            problems.append(Problem("url", _NOT_A_LINK))
        if self.callback_url and (fault := callback_fault(self.callback_url)):
            problems.append(Problem("callback_url", fault))
        problems += self._routing_problems()
        try:
            found = self._check_call(self.call) if self.call else self._check_schema()
        except Invalid as error:
            problems += error.problems
        if problems:
            raise Invalid(problems)
        return found + [
            f"escalate.{place}: the question expires first, so this step will never fire."
            for place, step in enumerate(self.escalate)
            if self.expires_in and step["after"] >= self.expires_in
        ]

    def _routing_problems(self) -> Iterator[Problem]:
        limits = settings.ELICIT_LIMITS
        if sum(name.startswith("@") for name in self.assignees) > limits.step_names:
            yield Problem("assignees", f"Name at most {limits.step_names} groups.")
        if len(self.escalate) > limits.escalation_steps:
            yield Problem("escalate", f"Give at most {limits.escalation_steps} steps.")
        for place, step in enumerate(self.escalate[: limits.escalation_steps]):
            if not 0 < step["after"] <= MAX_EXPIRES_IN:
                yield Problem(f"escalate.{place}.after", _NOT_A_SPAN)
            if not 0 < len(step["to"]) <= limits.step_names:
                yield Problem(f"escalate.{place}.to", f"Give from 1 to {limits.step_names} names.")

    def _check_call(self, call: JSONObject) -> list[str]:
        if self.schema is not None or self.url:
            raise Invalid.field("call", "Send a call in place of a schema or a url.")
        if not call["name"].strip():
            raise Invalid.field("call.name", "Give the tool's name.")
        if self.tool_name not in ("", call["name"]):
            raise Invalid.field("tool_name", "A call's tool is its own name. Leave this out.")
        if (shell := call.get("shell")) and not isinstance(call["arguments"].get(shell), str):
            raise Invalid.field("call.shell", "Must name the argument that holds the command, as text.")
        if "schema" in call:
            check_judgeable(call["schema"], settings.ELICIT_LIMITS, field="call.schema")
        return []

    def _check_schema(self) -> list[str]:
        if self.url and self.schema is None:
            return []
        if self.schema is None:
            self.schema = free_text_schema()
        elif isinstance(self.schema, str):
            # Models often send JSON as text.
            self.schema = jsontext.loads(self.schema, field="schema", nesting=settings.ELICIT_LIMITS.nesting)
        form, warnings = checked(self.schema, settings.ELICIT_LIMITS)
        has_fields = not form.asks_nothing
        if self.url and (has_fields or form.children or form.hints):
            raise Invalid.field("schema", "Send a schema or a url, not both.")
        if self.quorum > 1 and has_fields:
            raise Invalid.field(
                "quorum", 'A quorum needs a form without fields: {"type":"object","properties":{}}.'
            )
        if self.url:
            self.schema = None
        self.danger = self.danger or policy.has_grave_consequence(form)
        return list(warnings)

    def columns(self) -> dict[str, Any]:
        """With what the server adds. That may change between versions, so it is in no fingerprint."""
        columns = {name: value for name, value in vars(self).items() if name in _COLUMNS}
        columns["attachments"] = None
        columns["priority"] = None if self.priority == "normal" else self.priority
        if self.session:
            columns["session_key"] = self.session["id"]
        if call := self.tool_call:
            columns |= {"schema": builders.confirmation(), "tool_name": call.name}
            columns |= {"risks": self.risk_marks or None, "danger": self.danger or bool(self.risk_marks)}
            if not self.message.strip():
                columns |= {"message": summary.of(call), "text_format": "plain"}
        return columns

    def fingerprint(self, chat_id: str) -> str:
        defaults = vars(type(self)(message=""))
        stated = {
            name: getattr(self, name)
            for name, default in defaults.items()
            if name in _ALWAYS_FINGERPRINTED or getattr(self, name) != default
        }
        return hashlib.sha256(json.dumps([chat_id, stated], sort_keys=True).encode()).hexdigest()

    def fingerprints(self, chat_id: str) -> list[str]:
        """Its own first, then any that it has in rows that an earlier version stored."""
        found = [self.fingerprint(chat_id)]
        # From before consequences implied danger.
        if self.danger and policy.has_grave_consequence(compile_form(self.schema or {})):
            found.append(replace(self, danger=False).fingerprint(chat_id))
        # From before a hook's questions had a session.
        if self.awaits_report and not self.call:
            found.append(replace(self, session=None, awaits_report=False).fingerprint(chat_id))
        return found


def callback_fault(url: str) -> str:
    """Why a webhook cannot go there, if that is clear already. Names are resolved only when it is sent."""
    if not is_web_link(url):
        return _NOT_A_LINK
    try:
        host, port = addresses.endpoint(url)
    except ValueError:
        return "Its host is not a valid name or address."
    if not addresses.may_name(host, port, settings.ELICIT_WEBHOOK_ALLOW):
        return f"{host} is a private or loopback address, and ELICIT_WEBHOOK_ALLOW does not list it."
    return ""


def is_web_link(url: str) -> bool:
    # Browsers read a backslash as a slash, and a user name can pose as the host.
    if len(url) > 8000 or not url.isprintable() or " " in url or "\\" in url:
        return False
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and "@" not in parts.netloc
        )
    except ValueError:
        return False
