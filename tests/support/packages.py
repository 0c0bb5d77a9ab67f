"""Building and installing our packages as users do, but with nothing downloaded."""

import shutil
import subprocess
from pathlib import Path

from tests.support import tools
from tests.support.server import ROOT, clean_environment


def run(*command, cwd=None):
    done = subprocess.run(
        command, cwd=cwd, env=clean_environment(PYTHONPATH=""), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_of_the_source(folder):
    """The working tree, which may have come without git."""
    ignored = [Path(line).name for line in (ROOT / ".gitignore").read_text().split()]
    return shutil.copytree(ROOT, folder / "elicit", ignore=shutil.ignore_patterns(".git", *ignored))


def as_repository(source):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Source"]):
        run(tools.require("git"), *settings, *arguments, cwd=source)
    return f"git+{source.as_uri()}"
