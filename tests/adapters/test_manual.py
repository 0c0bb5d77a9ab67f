"""The Python in docs/agents.md runs as written, on the light client."""

import asyncio
import re

import pytest

from tests.adapters.person import answer
from tests.adapters.rigs import Seen, langchain_rig, openai_rig, pydantic_rig
from tests.support.server import ROOT

pytestmark = pytest.mark.runs_once

SNIPPETS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/agents.md").read_text(), re.DOTALL)
MODELS = {
    "openai_agents": openai_rig.model,
    "pydantic_ai": pydantic_rig.model,
    "langgraph": langchain_rig.model,
}


def refund(order: str, amount: int) -> str:
    """Refund an order."""
    print("Refunding", amount)
    return "Refunded."


def execute(snippet):
    scope = {"refund": refund}
    if adapter := re.search(r"adapters\.(\w+)", snippet):
        turns = [[(id, {"order": "A-4182", "amount": 40})] for id in ("call_0", "call_1")]
        scope["model"] = MODELS[adapter[1]](turns, Seen())
    # A framework's blocking calls use the thread's loop, and leave it open.
    with asyncio.Runner():
        exec(compile(snippet, "docs/agents.md", "exec"), scope)


@pytest.fixture(autouse=True)
def on_the_light_client(light_client, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(light_client)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("snippet", SNIPPETS, ids=range(len(SNIPPETS)))
def test_a_snippet_runs_what_is_approved(snippet, world, start, capsys):
    program = start(execute, snippet)
    has_model = "adapters" in snippet
    asked = [answer(world) for _ in range(2 if has_model else 1)]
    program.result()
    ran = "".join("Refunding 40\n" if card["call"] else "Dropping it\n" for card in asked)
    assert capsys.readouterr().out == ran + "Done.\n" * has_model


def test_each_adapter_has_one():
    assert set(re.findall(r"adapters\.(\w+)", "".join(SNIPPETS))) == set(MODELS)
