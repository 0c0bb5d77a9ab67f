"""Claude Code's hook events as questions, and outcomes as its decisions."""

from dataclasses import dataclass
from typing import Any

from elicit_app.dialects import claude, claude_permissions
from elicit_app.dialects.parameters import Parameters
from elicit_app.protocol import JSONObject, Status, builders
from elicit_app.protocol.records import ElicitationRecord

_ASK = "AskUserQuestion"
_KEPT = ("hook_event_name", "session_id", "tool_use_id", "agent_id", "cwd", "elicitation_id")
_ACTIONS = {Status.ACCEPTED: "accept", Status.DECLINED: "decline", Status.CANCELLED: "cancel"}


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
        """Empty unless a person responded. Claude Code then shows its own prompt."""
        if not elicitation.responded_by:
            return {}
        output: JSONObject
        if self.event == "Elicitation":
            has_content = elicitation.content is not None and not elicitation.url
            content = {"content": elicitation.content} if has_content else {}
            output = {"action": _ACTIONS[elicitation.status], **content}
        elif elicitation.status == Status.ACCEPTED:
            output = self._decision("allow", self._updated_input(elicitation))
        else:
            verb = "declined" if elicitation.status == Status.DECLINED else "cancelled"
            reason = ": ".join(filter(None, [f"The user {verb} this", elicitation.comment]))
            name = "permissionDecisionReason" if self.event == "PreToolUse" else "message"
            output = self._decision("deny", {name: reason})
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
        # Claude Code ignores an approval of a plan unless the input comes back with it.
        return {"updatedInput": self.tool_input} if self.tool == "ExitPlanMode" else {}


def read(body: Any) -> Hook | None:
    """`None` for an event that asks nobody anything. Raises `Invalid`."""
    given = Parameters(body)
    event = given.text("hook_event_name", needed="PreToolUse, PermissionRequest or Elicitation")
    tool = given.text("tool_name", needed="the tool to allow" if event == "PermissionRequest" else "")
    given.finish()
    if event not in ("PermissionRequest", "Elicitation") and (event, tool) != ("PreToolUse", _ASK):
        return None
    tool_input = given.mapping("tool_input")
    if event != "Elicitation" and "tool_input" not in given:
        given.report("tool_input", "Required: the parameters of the call.")
    about = {name: text for name in _KEPT if (text := given.text(name))}
    question: JSONObject = _elicitation(given) if event == "Elicitation" else {"tool_name": tool[:200]}
    given.finish()
    if event != "Elicitation":
        question |= (
            claude.question(tool_input) if tool == _ASK else claude_permissions.question(tool, tool_input)
        )
        question["schema"] = builders.hinted(question["schema"], source=about.get("cwd"))
    question |= {"dialect": "claude" if tool == _ASK else "claude-code", "metadata": about}
    is_call = event == "PreToolUse" and "tool_use_id" in about
    call_id = f"{about.get('session_id')}:{about['tool_use_id']}" if is_call else ""
    return Hook(event, tool, tool_input, question, call_id)


def _elicitation(given: Parameters) -> JSONObject:
    question: JSONObject = {
        "message": given.text("message", needed="what the MCP server asks"),
        "text_format": "plain",
        "tool_name": given.text("mcp_server_name")[:200],
    }
    if given.word("mode", ("form", "url"), "form") == "url":
        return question | {"url": given.text("url", needed="the page to visit")}
    return question | {"schema": given.mapping("requested_schema") or builders.confirmation()}
