"""The real `unique-cli` and `unique_sdk`. Left to their defaults they would call their maker's gateway."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import unique_sdk

from tests.support import tools
from tests.support.server import clean_environment


class Shell:
    def __init__(self, world):
        self.bash = tools.require("bash")
        self.environment = {
            **{name: value for name, value in clean_environment().items() if not name.startswith("UNIQUE_")},
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "UNIQUE_API_BASE": f"{world.server.url}/unique",
            "UNIQUE_API_KEY": world.agent_key,
            "UNIQUE_USER_ID": world.user,
            "UNIQUE_COMPANY_ID": "acme",
            "UNIQUE_CHAT_ID": world.chat_id,
        }
        self.started = []

    def start(self, script, **environment):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | {"text": True}
        environment = {**self.environment, **environment}
        self.started.append(
            subprocess.Popen([self.bash, "-c", script], env=environment, process_group=0, **pipes)
        )
        return self.started[-1]

    def run(self, script, **environment):
        """Stdout, of a script that must end well."""
        return self.output(self.start(script, **environment))

    def output(self, process):
        output, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
        return output

    def close(self):
        for process in self.started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.communicate()


@pytest.fixture
def shell(world):
    opened = Shell(world)
    yield opened
    opened.close()


@pytest.fixture
def who(world, monkeypatch):
    """Points the SDK at the server with the agent's key. Gives the arguments that every call takes."""
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setattr(unique_sdk, "api_base", f"{world.server.url}/unique")
    monkeypatch.setattr(unique_sdk, "api_key", world.agent_key)
    monkeypatch.setattr(unique_sdk, "app_id", "")
    return {"user_id": world.user, "company_id": "acme"}
