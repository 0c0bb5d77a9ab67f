"""A comment reaches the agent whenever the card says that it will."""

import json

import pytest

from elicit_app.dialects import claude_hooks, comments
from tests.dialects.attune_forms import definition
from tests.dialects.calls import ask, result
from tests.integrations.outbox import pages
from tests.support.calls import tool
from tests.support.world import CONFIRMATION

COMMENT = "only on staging"


@pytest.mark.parametrize(
    ("dialect", "parameters", "content", "promise"),
    [
        ("unipi", {"question": "?", "options": ["a", "b"]}, {"answer": "a"}, comments.ALWAYS),
        (
            "omnis",
            {"kind": "single", "prompt": "?", "choices": ["a", "b"]},
            {"selected": "a"},
            comments.ALWAYS,
        ),
        ("omnis", {"kind": "text", "prompt": "?"}, {"text": "a"}, comments.REFUSALS),
        ("ht", {"kind": "yesno", "title": "?"}, {"answer": "yes"}, comments.ALWAYS),
        ("attune", {"form": definition("boolean")}, {"boolean": "Yes"}, comments.ALWAYS),
    ],
)
def test_the_result_keeps_the_promise_of_the_card(world, dialect, parameters, content, promise):
    answered, declined = (ask(world, dialect, parameters) for _ in range(2))
    assert promise in pages(world).get(f"/chats/{world.chat_id}").text
    world.respond(answered, content=content, comment=COMMENT).raise_for_status()
    world.respond(declined, "decline", comment=COMMENT).raise_for_status()
    assert (COMMENT in json.dumps(result(world, answered))) == (promise == comments.ALWAYS)
    assert COMMENT in json.dumps(result(world, declined))


def test_no_more_is_promised_than_a_hook_or_unique_can_carry():
    def fate(**event):
        question = claude_hooks.read(event).question
        return comments.fate(question["dialect"], question["metadata"], question.get("schema"))

    assert fate(hook_event_name="PermissionRequest", tool_name="Read", tool_input={}) == comments.DECLINES
    assert fate(hook_event_name="Elicitation", message="?") == comments.NEVER
    assert comments.fate("unique", {}, CONFIRMATION) == comments.NEVER


@pytest.mark.parametrize(("hears", "promise"), [(True, comments.ALWAYS), (False, comments.REFUSALS)])
def test_a_call_says_whether_an_approval_carries_a_comment(world, hears, promise):
    world.ask(call=tool("refund", comment_on_approval=hears))
    assert promise in pages(world).get(f"/chats/{world.chat_id}").text
