"""The programs that some tests need besides Python. Run as a module, it installs those that it may."""

import os
import shutil
import subprocess
import sys
from glob import glob
from pathlib import Path
from typing import NamedTuple

import pytest


class Tool(NamedTuple):
    debian_package: str
    programs: tuple[str, ...]
    # Some packages recommend video codecs, desktop services or compilers that no test uses.
    with_recommended: bool = True


TOOLS = {
    "bash": Tool("bash", ("bash",)),
    # The shell is Chromium without its own windows and services, so each page costs less.
    "Chromium": Tool(
        "chromium-headless-shell",
        ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    ),
    "Firefox": Tool("firefox-esr", ("firefox-esr", "firefox"), with_recommended=False),
    "git": Tool("git", ("git",)),
    "jq": Tool("jq", ("jq",)),
    "nginx": Tool("nginx-light", ("nginx",)),
    "Node.js": Tool("nodejs", ("node",)),
    "npm": Tool("npm", ("npm",), with_recommended=False),
    "OpenSSL": Tool("openssl", ("openssl",)),
    "PostgreSQL": Tool("postgresql", ("initdb",)),
    "Redis": Tool("redis-server", ("redis-server",)),
    "WebKitGTK": Tool("webkit2gtk-driver", ("WebKitWebDriver",), with_recommended=False),
    "Xvfb": Tool("xvfb", ("Xvfb",), with_recommended=False),
}
# Where packages put the servers that they keep off a user's PATH.
_FOLDERS = (
    *("/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/sbin"),
    *("/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin"),
)


def find(name):
    """TEST_TOOL_PATH, if set, is the only place to look."""
    folders = [folder for pattern in _FOLDERS for folder in sorted(glob(pattern), reverse=True)]
    path = os.environ.get("TEST_TOOL_PATH") or os.pathsep.join([os.environ["PATH"], *folders])
    found = (shutil.which(program, path=path) for program in TOOLS[name].programs)
    return next(map(Path, filter(None, found)), None)


def require(name):
    """The tool's program. Without it, the test that asks is left out."""
    return find(name) or leave_out(name, "is not installed")


def leave_out(name, why):
    pytest.skip(f"{name} {why} (Debian package: {TOOLS[name].debian_package})")


def _missing():
    return [name for name in TOOLS if not find(name)]


def _install():
    """Only root may add system packages. Anyone may have Playwright put a Chromium in their own cache."""
    if _missing() and os.geteuid() == 0 and shutil.which("apt-get"):
        wanted = [TOOLS[name] for name in _missing()]
        unattended = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"])
        for recommended, option in ((True, "--install-recommends"), (False, "--no-install-recommends")):
            if packages := [tool.debian_package for tool in wanted if tool.with_recommended == recommended]:
                subprocess.run(["apt-get", "install", "-y", "-qq", option, *packages], env=unattended)
    if "Chromium" in _missing():
        subprocess.run([sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"])


if __name__ == "__main__":
    _install()
