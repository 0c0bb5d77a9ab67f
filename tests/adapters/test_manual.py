"""The Python in docs/agents.md runs as written, on the light client."""

import ast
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
        scope["model"] = MODELS[adapter[1]]([[("call_0", {"order": "A-4182", "amount": 40})]], Seen())
    code = compile(snippet, "docs/agents.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    # A framework's blocking calls use the thread's loop, and leave it open.
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        if awaitable := eval(code, scope):
            loop.run_until_complete(awaitable)


@pytest.fixture(autouse=True)
def on_the_light_client(light_client, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(light_client)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("snippet", SNIPPETS, ids=range(len(SNIPPETS)))
def test_a_snippet_runs_what_is_approved(snippet, world, start, capsys):
    program = start(execute, snippet)
    card = answer(world)
    program.result()
    ran = "Refunding 40\n" if card["call"] else "Dropping it\n"
    assert capsys.readouterr().out == ran + "Done.\n" * ("adapters" in snippet)


def test_each_adapter_has_one():
    assert set(re.findall(r"adapters\.(\w+)", "".join(SNIPPETS))) == set(MODELS)
