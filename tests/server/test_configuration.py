import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured

from project import environment
from tests.support.server import ROOT, Server, clean_environment, free_port

pytestmark = pytest.mark.runs_once


@pytest.mark.parametrize(
    "url",
    [
        "mysql://db/elicit",
        "db/elicit",
        "postgresql://db",
        "postgresql://a:b/c@db/elicit",
        "sqlite:///:memory:",
    ],
)
def test_a_database_that_cannot_work_is_refused_by_name(url, tmp_path):
    with pytest.raises(ImproperlyConfigured, match="DATABASE_URL"):
        environment.database(url, tmp_path)


def test_a_database_urls_own_options_win(tmp_path):
    url = "postgres://elicit:p%40ss@db/elicit?sslmode=require&connect_timeout=9"
    config = environment.database(url, tmp_path)
    assert config["PASSWORD"] == "p@ss"
    assert {"sslmode": "require", "connect_timeout": 9}.items() <= config["OPTIONS"].items()


@pytest.mark.parametrize("url", ["cache:6379", "http://cache", "redis://cache:port"])
def test_a_redis_url_that_cannot_work_is_refused_by_name(url):
    with pytest.raises(ImproperlyConfigured, match="REDIS_URL"):
        environment.channel_layers(url, "elicit")


def test_a_database_that_is_not_there_stops_the_start_with_one_line(tmp_path):
    server = Server(tmp_path, DATABASE_URL=f"postgresql://elicit:hunter2@127.0.0.1:{free_port()}/elicit")
    refused = server.manage("serve", "--port", "0")
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert "Cannot use the database elicit" in refused.stderr
    assert "hunter2" not in refused.stderr


@pytest.mark.parametrize("command", [["serve", "--port", "0"], ["manage", "signin_link"]])
def test_an_old_sqlite_stops_the_start_with_one_line(tmp_path, command):
    script = (
        "import sqlite3; sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.34.1', (3, 34, 1)\n"
        "from elicit_app import launcher; launcher.main()"
    )
    refused = subprocess.run(
        [sys.executable, "-c", script, *command],
        cwd=ROOT,
        env=clean_environment(ELICIT_DATA_DIR=tmp_path, DATABASE_URL=""),
        capture_output=True,
        text=True,
        timeout=60,
    )
    [line] = refused.stderr.splitlines()
    assert refused.returncode == 1 and "SQLite 3.35 or later" in line and "3.34.1" in line


def test_two_first_starts_with_one_process_id_agree_on_a_secret(tmp_path, monkeypatch):
    """Threads share a process id, as containers do. Both have written a draft before either goes on."""
    both_have_written = threading.Barrier(2, timeout=10)
    monkeypatch.setattr(os, "fsync", lambda handle: both_have_written.wait())
    monkeypatch.delenv("ELICIT_SECRET_KEY", raising=False)
    with ThreadPoolExecutor(2) as starts:
        first, second = starts.map(environment.secret_key, [tmp_path, tmp_path])
    assert first == second == (tmp_path / "secret_key").read_text()
    assert len(first) > 50
    assert [path.name for path in tmp_path.iterdir()] == ["secret_key"]


def test_every_setting_is_documented():
    files = ("settings.py", "environment.py", "sign_on.py")
    source = "".join((ROOT / "project" / name).read_text() for name in files)
    limits = {
        f"ELICIT_MAX_{name.upper()}" for name in vars(environment.limits()) if name != "creates_per_minute"
    }
    names = {*re.findall(r'"(ELICIT_[A-Z_]+|[A-Z]+_URL)"', source), *limits}
    manual = (ROOT / "docs/configuration.md").read_text()
    assert len(names) > 15
    assert {name for name in names if f"`{name}`" not in manual} == set()
