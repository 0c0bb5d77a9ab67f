"""Every tool, through the SDK's client on each transport and protocol generation."""

import json

import pytest
from mcp.types import ElicitResult
from playwright.sync_api import expect

from tests.dialects.attune_forms import definition
from tests.mcp.clients import connect, outcome
from tests.support.browser import card, expect_status, press
from tests.support.server import eventually

FORM = definition("decision", "number")
ANSWERS = {"decision": "SQLite", "number": 0}


async def fill_in(context, params):
    return ElicitResult(action="accept", content=ANSWERS)


def new_card(world, page):
    return card(page, eventually(world.pending, timeout=30)[0])


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_every_tool_with_a_person_in_the_browser(world, page, transport, generation):
    progress = []

    async def note(done, total, message):
        progress.append((done, total, message))

    with connect(world, transport, generation, elicitation_callback=fill_in) as agent:
        called = {"ask_user", "confirm", "wait_for_answer", "cancel_question", "send_message"}
        called |= {"request_approval", "get_file", *["save_file"] * (transport == "stdio")}
        called |= {f"elicitation_{x}" for x in ("render_form", "render_widget", "collect_response", "ask")}
        assert {tool.name for tool in agent.tools()} == called

        region = {"question": "Which region?", "options": ["eu", "us"]}
        asking = agent.start("ask_user", region, progress_callback=note)
        shown = new_card(world, page)
        assert eventually(lambda: progress)[0][:2] == (0, 25)
        shown.get_by_role("radio", name="us").check()
        press(shown, "Confirm")
        answered = outcome(asking)
        assert (answered["status"], answered["content"]) == ("ACCEPTED", {"answer": "us"})
        assert json.loads(asking.result().content[0].text) == answered
        assert answered["link"] in progress[0][2]

        pending = agent.call("confirm", question="Drop it?", command="dropdb old", danger=True, max_wait=0)
        assert (pending["status"], pending["content"]) == ("PENDING", None)
        waiting = agent.start("wait_for_answer", {"id": pending["id"]})
        shown = card(page, pending)
        press(shown, "Ask back")
        shown.locator(".ask-back input").fill("Is there a backup?")
        press(shown, "Ask")
        woken = outcome(waiting)
        assert (woken["status"], woken["thread"][0]["text"]) == ("PENDING", "Is there a backup?")
        assert agent.call("send_message", text="Yes, from 02:00.", about=pending["id"])["status"] == "SENT"
        expect(shown.locator(".thread")).to_contain_text("Yes, from 02:00.")
        waiting = agent.start("wait_for_answer", {"id": pending["id"]})
        press(shown, "I understand")
        press(shown, "Run")
        approved = outcome(waiting)
        assert (approved["status"], approved["content"]) == ("ACCEPTED", {})

        approving = agent.start("request_approval", {"tool": "Bash", "arguments": {"command": "make"}})
        press(new_card(world, page), "Run")
        assert outcome(approving)["arguments"] == {"command": "make"}

        needless = agent.call("ask_user", question="Name?", max_wait=0)
        assert agent.call("cancel_question", id=needless["id"], reason="Found it")["status"] == "CANCELLED"
        expect_status(card(page, needless), "CANCELLED")

        assert len(agent.call("elicitation_render_form", form=FORM)["batches"][0]) == 2
        assert "sendPrompt" in agent.call("elicitation_render_widget", form=FORM)["html"]
        assert agent.call("elicitation_collect_response", form=FORM, answers=ANSWERS)["responses"] == ANSWERS
        asked = agent.call("elicitation_ask", form=FORM)
        if (transport, generation) == ("http", "2025-11-25"):
            assert (asked["success"], asked["action"]) == (False, "unsupported")
        else:
            assert (asked["action"], asked["responses"]) == ("accept", ANSWERS)
