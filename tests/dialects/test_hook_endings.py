"""However odd the event, only a person's acceptance lets Claude Code go ahead."""

from datetime import timedelta

import pytest
from django.utils import timezone

from elicit_app.core import answering, asking, closing, keys, payloads, provisioning
from elicit_app.core.caller import Caller
from elicit_app.core.question import Question
from elicit_app.dialects import claude_hooks
from elicit_app.errors import Invalid
from elicit_app.models import Elicitation
from elicit_app.protocol import Action
from tests.dialects.calls import ASKED, JUNK

EVENTS = {
    "PreToolUse": {"tool_name": "AskUserQuestion", "tool_input": ASKED, "cwd": "/"},
    "Elicitation": {"message": "?", "mode": "form", "requested_schema": {}},
    "PermissionRequest": {
        "tool_name": "MultiEdit",
        "tool_input": {"file_path": "f", "edits": [{"old_string": "a", "new_string": "b"}]},
    },
}
REFUSALS = {
    "PreToolUse": ("deny", "deny"),
    "Elicitation": ("decline", "cancel"),
    "PermissionRequest": ("deny", "deny"),
}


def spoiled(node):
    """Every copy that has one part replaced by junk."""
    is_object = isinstance(node, dict)
    for key in node if is_object else range(len(node)) if isinstance(node, list) else ():
        for part in [*JUNK, *spoiled(node[key])]:
            yield {**node, key: part} if is_object else [*node[:key], part, *node[key + 1 :]]


class Firing:
    """Each ending asks the event's question afresh, and gives what Claude Code is told to do."""

    def __init__(self):
        user, agent, self.chat = provisioning.provision("ada", "claude")
        self.person, self.agent = Caller.person(user), keys.identify(keys.issue(agent))

    def verdict(self, hook, ending, **answer):
        row = asking.ask(self.chat.id, Question(**hook.question), by=self.agent).elicitation
        if ending == "withdraw":
            asking.withdraw(row, by=self.agent, reason="allow")
        elif ending == "expire":
            Elicitation.objects.filter(pk=row.id).update(expires_at=timezone.now() - timedelta(seconds=1))
            row = closing.current(Elicitation.objects.get(pk=row.id))
        else:
            answering.respond(row, Action(ending), by=self.person, **answer)
        assert not row.is_pending
        if (reply := hook.reply(payloads.elicitation(row))) == {}:
            return None
        output = reply["hookSpecificOutput"]
        return output.get("permissionDecision") or output.get("action") or output["decision"]["behavior"]


@pytest.fixture
def firing(db):
    return Firing()


@pytest.mark.parametrize("event", EVENTS)
def test_silence_decides_nothing_and_a_refusal_refuses(firing, event):
    asked = []
    for body in spoiled(EVENTS[event]):
        try:
            hook = claude_hooks.read({"hook_event_name": event, **body})
            if hook:
                Question(**hook.question).check()
        except Invalid:
            continue
        if hook is None:
            assert event == "PreToolUse" and body["tool_name"] != "AskUserQuestion"
        elif hook.question not in asked:
            asked.append(hook.question)
            verdicts = [
                firing.verdict(hook, ending) for ending in ("expire", "withdraw", "decline", "cancel")
            ]
            assert verdicts == [None, None, *REFUSALS[event]], body
    assert len(asked) >= 4


@pytest.mark.parametrize(("event", "verdict"), [("Elicitation", "accept"), ("PermissionRequest", "allow")])
def test_an_acceptance_allows(firing, event, verdict):
    hook = claude_hooks.read({"hook_event_name": event, **EVENTS[event]})
    assert firing.verdict(hook, "accept") == verdict
