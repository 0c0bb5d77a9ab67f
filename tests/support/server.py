"""A real `manage.py serve` process on a free loopback port."""

import atexit
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import httpx

from tests.settings import ON_POSTGRESQL
from tests.support import services
from tests.support.services import free_port
from tests.support.timing import eventually

ROOT = Path(__file__).resolve().parents[2]


def clean_environment(**extra):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("DJANGO_", "ELICIT_"))}
    return {**kept, "NO_PROXY": "*", **{name: str(value) for name, value in extra.items()}}


class Server:
    """Servers with one `data_dir` are one installation, on this pass's database unless told which."""

    checkout = ROOT
    python = sys.executable

    def __init__(self, data_dir, **environment):
        self.data_dir = Path(data_dir)
        self.data_dir.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        stack = {} if "DATABASE_URL" in environment else services.for_this_pass(data_dir)
        usual = {"ELICIT_DATA_DIR": data_dir, "ELICIT_LOG_EXCEPTION_TEXT": "on"}
        self.environment = clean_environment(**{**usual, **stack, **environment})
        self.log_path = self.data_dir / f"server-{self.port}.log"
        self.process = None
        self._helper = None

    def start(self):
        return self.launch().ready()

    def launch(self):
        program = "tests/support/tuned.py" if "TEST_CONSTANTS" in self.environment else "manage.py"
        command = [self.python, self.checkout / program, "serve", "--port", str(self.port)]
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        return self

    def ready(self):
        eventually(self._is_up, timeout=90)
        return self

    def stop(self, how=signal.SIGTERM):
        """Gives the exit code."""
        self.process.send_signal(how)
        return self.process.wait(timeout=30)

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        if self.process:
            self.kill()
        if self._helper:
            self._helper.kill()
            self._helper.communicate()

    @property
    def log(self):
        return self.log_path.read_text()

    def manage(self, *arguments, stdin=None):
        command = [self.python, self.checkout / "manage.py", *arguments]
        return subprocess.run(command, env=self.environment, input=stdin, capture_output=True, text=True)

    def django(self, code):
        """Run Python against this server's database, in another process. Gives its variable `result`."""
        if not self._helper:
            command = [self.python, "-m", "tests.support.backstage"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._helper = subprocess.Popen(
                command, cwd=self.checkout, env=self.environment, text=True, **pipes
            )
        print(json.dumps(code), file=self._helper.stdin, flush=True)
        reply = json.loads(self._helper.stdout.readline())
        assert "error" not in reply, reply["error"]
        return reply["result"]

    def _is_up(self):
        assert self.process.poll() is None, self.log
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=1):
                return (
                    httpx.get(f"{self.url}/healthz", timeout=60, trust_env=False, verify=False).status_code
                    < 500
                )
        except (OSError, httpx.TransportError):
            return False


def migrated(data_dir):
    """Give a new installation empty tables, and return its folder. Migrating is most of a first start."""
    if ON_POSTGRESQL:
        name, template = map(services.database_name, (data_dir, _template()))
        services.shared(services.PostgreSQL).database(name, template)
    elif not (database := data_dir / "elicit.sqlite3").exists():
        data_dir.mkdir(parents=True, exist_ok=True)
        shutil.copy(_template() / database.name, database)
    return data_dir


@cache
def _template():
    folder = Path(tempfile.mkdtemp(prefix="elicit-template-"))
    atexit.register(shutil.rmtree, folder)
    done = Server(folder).manage("migrate", "--skip-checks")
    assert done.returncode == 0, done.stderr
    return folder
