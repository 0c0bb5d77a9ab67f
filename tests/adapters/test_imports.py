import sys

import pytest

from tests.support.packages import run
from tests.support.server import ROOT

pytestmark = pytest.mark.runs_once

SCRIPT = """
import sys
for absent in ("agents", "pydantic", "pydantic_ai", "langchain_core", "langgraph", "django"):
    sys.modules[absent] = None
from elicit_app.client import guard
for name in ("openai_agents", "pydantic_ai", "langgraph"):
    try:
        __import__(f"elicit_app.client.adapters.{name}")
    except ImportError as error:
        print(str(error).partition(".")[0])
"""


def test_a_missing_framework_is_named_and_guard_needs_none():
    assert run(sys.executable, "-c", SCRIPT, cwd=ROOT).splitlines() == [
        f"This adapter needs a current {name}" for name in ("openai-agents", "pydantic-ai-slim", "langgraph")
    ]
