"""Claude Code's hook events as questions, and outcomes as its decisions."""

import re
from dataclasses import dataclass
from typing import Any

from elicit_app.dialects import claude
from elicit_app.dialects.parameters import Parameters
from elicit_app.protocol import JSONObject, Status, builders, jsontext
from elicit_app.protocol.records import ElicitationRecord, why_stranded

_ASK = "AskUserQuestion"
_BASH_TOOLS = ("Bash", "Monitor")
_KEPT = ("hook_event_name", "session_id", "tool_use_id", "agent_id", "cwd", "elicitation_id")
_ACTIONS = {Status.ACCEPTED: "accept", Status.DECLINED: "decline", Status.CANCELLED: "cancel"}
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Hook:
    """An event that is a person's to decide."""

    event: str
    tool: str
    tool_input: JSONObject
    question: JSONObject
    # Names one tool call, so that a hook that fires for it again finds the same question.
    call_id: str = ""

    def reply(self, elicitation: ElicitationRecord) -> JSONObject:
        """No decision unless a person or their rule made one. Claude Code then goes by its own prompt."""
        if why := why_stranded(elicitation):
            return {"systemMessage": f"Elicit: {why} Ask its staff to add a person to the chat."}
        if not elicitation.responded_by or elicitation.answered_elsewhere_at:
            return {}
        output: JSONObject
        if self.event == "Elicitation":
            has_content = elicitation.content is not None and not elicitation.url
            content = {"content": elicitation.content} if has_content else {}
            output = {"action": _ACTIONS[elicitation.status], **content}
        elif elicitation.status == Status.ACCEPTED:
            output = self._decision("allow", self._updated_input(elicitation))
        else:
            output = self._decision("deny", self._refusal(elicitation))
        return {"hookSpecificOutput": {"hookEventName": self.event, **output}}

    def _decision(self, behavior: str, details: JSONObject) -> JSONObject:
        if self.event == "PreToolUse":
            return {"permissionDecision": behavior, **details}
        return {"decision": {"behavior": behavior, **details}}

    def _updated_input(self, elicitation: ElicitationRecord) -> JSONObject:
        if self.tool == _ASK:
            # An answer that the model wrote into its own call must not pass for the person's.
            asked = {name: self.tool_input[name] for name in ("metadata",) if name in self.tool_input}
            return {"updatedInput": {**asked, **(elicitation.result or {})}}
        is_edited = not jsontext.same(elicitation.arguments, self.tool_input)
        # Claude Code ignores an approval of a plan unless the input comes back with it.
        return {"updatedInput": elicitation.arguments} if is_edited or self.tool == "ExitPlanMode" else {}

    def _refusal(self, elicitation: ElicitationRecord) -> JSONObject:
        is_cancelled = elicitation.status == Status.CANCELLED
        who = "A rule of the user's" if elicitation.rule_id else "The user"
        verb = "cancelled" if is_cancelled else "declined"
        reason = ": ".join(filter(None, [f"{who} {verb} this", elicitation.comment]))
        if self.event == "PreToolUse":
            return {"permissionDecisionReason": reason}
        # An interrupt loses the message, and a question's card promises that its comment is delivered.
        return {"message": reason, **({"interrupt": True} if is_cancelled and self.tool != _ASK else {})}


def read(body: Any, *, reports_runs: bool = False) -> Hook | None:
    """`None` for an event that asks nobody anything. Raises `Invalid`.

    `reports_runs` says that the caller's settings also have the hooks that tell what ran.
    """
    given = Parameters(body)
    event = given.text("hook_event_name", needed="the event, such as PermissionRequest")
    tool = given.text("tool_name", needed="the tool to allow" if event == "PermissionRequest" else "")
    given.finish()
    if event not in ("PermissionRequest", "Elicitation") and (event, tool) != ("PreToolUse", _ASK):
        return None
    if len(tool) > _LONGEST_NAME:
        given.report("tool_name", f"Use {_LONGEST_NAME} or fewer characters.")
    tool_input = given.mapping("tool_input")
    if event != "Elicitation" and "tool_input" not in given:
        given.report("tool_input", "Required: the parameters of the call.")
    about: JSONObject = {name: text for name in _KEPT if (text := given.text(name))}
    # Only here: the others may fire again in a later turn, and must then be the same question.
    if event == "PermissionRequest" and (prompt := given.text("prompt_id")):
        about["prompt_id"] = prompt
    session = _session(given)
    question: JSONObject = _elicitation(given) if event == "Elicitation" else {"tool_name": tool}
    given.finish()
    if event != "Elicitation" and tool == _ASK:
        question |= claude.question(tool_input)
        question["schema"] = builders.hinted(question["schema"], source=about.get("cwd"))
    elif event == "PermissionRequest":
        question |= _call(tool, tool_input, about.get("cwd"))
    question |= {
        "dialect": "claude" if tool == _ASK else "claude-code",
        "metadata": {**about, "reports_runs": True} if reports_runs else about,
        "session": session,
        "awaits_report": session is not None,
    }
    is_call = event == "PreToolUse" and "tool_use_id" in about
    call_id = f"{about.get('session_id')}:{about['tool_use_id']}" if is_call else ""
    return Hook(event, tool, tool_input, question, call_id)


def session_id(given: Parameters) -> str:
    if len(found := given.text("session_id")) > _LONGEST_NAME:
        given.report("session_id", f"Use {_LONGEST_NAME} or fewer characters.")
    return found


def _call(tool: str, tool_input: JSONObject, cwd: str | None) -> JSONObject:
    call: JSONObject = {"name": tool, "arguments": tool_input, **({"cwd": cwd} if cwd else {})}
    if tool in _BASH_TOOLS and isinstance(tool_input.get("command"), str):
        call["shell"] = "command"
    return {"message": "Go ahead with this plan?" if tool == "ExitPlanMode" else "", "call": call}


def _elicitation(given: Parameters) -> JSONObject:
    question: JSONObject = {
        "message": given.text("message", needed="what the MCP server asks"),
        "text_format": "plain",
        "tool_name": given.text("mcp_server_name")[:_LONGEST_NAME],
    }
    if given.word("mode", ("form", "url"), "form") == "url":
        return question | {"url": given.text("url", needed="the page to visit")}
    return question | {"schema": given.mapping("requested_schema") or builders.confirmation()}


def _session(given: Parameters) -> JSONObject | None:
    if not (key := session_id(given)):
        return None
    session = {"id": key}
    if project := _project(given.text("cwd"), given.text("transcript_path")):
        session["label"] = _told_apart(project, key)
    if subagent := given.text("agent_id"):
        session["subagent"] = _told_apart(given.text("agent_type"), subagent)
    return session


def _told_apart(name: str, key: str) -> str:
    """Several often work in one folder, or are of one type."""
    return f"{name[:100]} #{key[:4]}" if name else key[:_LONGEST_NAME]


def _project(cwd: str, transcript: str) -> str:
    """The name of the folder that the session began in. `cwd` moves, but transcripts are filed by that."""
    filed_under = re.split(r"[/\\]", f"/{transcript}")[-2]
    began_in = cwd[: len(filed_under)]
    is_within = began_in and re.sub("[^a-zA-Z0-9]", "-", began_in) == filed_under
    return re.split(r"[/\\]", (began_in if is_within else cwd).rstrip("/\\"))[-1]
