"""The scripts' unit tests run under pytest too, which names them if it has to leave them out."""

import subprocess
from pathlib import Path

import pytest

from tests.support import tools

pytestmark = pytest.mark.runs_once


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda path: path.name)
def test_unit_tests_pass(path):
    ran = subprocess.run([tools.require("Node.js"), "--test", path], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
