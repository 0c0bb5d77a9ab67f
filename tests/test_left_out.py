"""What a run says and does on a machine that lacks a tool."""

import subprocess
import sys

import pytest

from tests.support.server import ROOT, clean_environment

pytestmark = pytest.mark.runs_once

SUITE = """
from tests.support import tools

def test_without_tools():
    pass

def test_with_jq():
    tools.require("jq")
"""


@pytest.mark.parametrize(
    ("everything", "code", "said"),
    [
        ("", 0, "jq is not installed (Debian package: jq):\n     1 in test_small.py\n1 passed, 1 skipped"),
        ("1", 1, "TEST_EVERYTHING is set, but jq is not installed"),
    ],
)
def test_a_missing_tool_is_named_and_fails_a_run_of_everything(tmp_path, everything, code, said):
    (tmp_path / "test_small.py").write_text(SUITE)
    environment = clean_environment(
        PYTHONPATH=ROOT, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1, TEST_TOOL_PATH=tmp_path, TEST_EVERYTHING=everything
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.support.left_out"]
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == code, ran.stdout + ran.stderr
    assert said in ran.stdout
