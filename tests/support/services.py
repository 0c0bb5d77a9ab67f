"""PostgreSQL, Redis and nginx of the tests' own, on free loopback ports and in scratch folders."""

import atexit
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import psycopg

from tests.settings import ON_POSTGRESQL
from tests.support import tools
from tests.support.timing import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Service:
    """A server process that can be stopped and started again on the same port."""

    tool: str
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.program = tools.require(self.tool)
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="elicit-service-"))
        self.process = None
        self.account = {}

    def command(self):
        raise NotImplementedError

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self):
        log_path = self.folder / "log"
        with log_path.open("a") as log:
            options = {"cwd": self.folder, "stdout": log, "stderr": log, **self.account}
            self.process = subprocess.Popen(self.command(), **options)
        eventually(lambda: self.process.poll() is not None or self.is_ready(), timeout=90)
        assert self.process.poll() is None, log_path.read_text()
        return self

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(timeout=60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)


class PostgreSQL(Service):
    tool = "PostgreSQL"
    # No checkpoint and no goodbye to clients: the next start is a crash recovery.
    stop_signal = signal.SIGQUIT

    def __init__(self):
        super().__init__()
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            self.account = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")
        options = ["--username=elicit", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        made = subprocess.run(
            [self.program, *options, "data"], cwd=self.folder, capture_output=True, **self.account
        )
        assert made.returncode == 0, made.stderr

    def command(self):
        # `fsync` matters only if the machine itself stops.
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off"]
        options = [word for setting in settings for word in ("-c", setting)]
        return [self.program.resolve().with_name("postgres"), "-D", "data", "-p", str(self.port), *options]

    def is_ready(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def url(self, name):
        return f"postgresql://elicit@127.0.0.1:{self.port}/{name}"

    def database(self, name, template="template1"):
        """The URL of this database, which is created if it is new."""
        with psycopg.connect(self.url("postgres"), autocommit=True) as admin:
            if not admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
                admin.execute(f'CREATE DATABASE "{name}" TEMPLATE "{template}"')
        return self.url(name)


class Redis(Service):
    tool = "Redis"
    stop_signal = signal.SIGKILL

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"


@cache
def shared(kind):
    """One for this test process, started when first wanted. Fault tests stop only their own."""
    service = kind().start()
    atexit.register(service.__exit__)
    return service


def database_name(data_dir):
    return "elicit_" + hashlib.sha256(str(data_dir).encode()).hexdigest()[:16]


def scaled_out(data_dir):
    """The environment that puts the installation in this folder on PostgreSQL and Redis."""
    url = shared(PostgreSQL).database(database_name(data_dir))
    return {"DATABASE_URL": url, "REDIS_URL": shared(Redis).url}


def for_this_pass(data_dir):
    return scaled_out(data_dir) if ON_POSTGRESQL else {}
