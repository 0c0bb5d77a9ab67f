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
    "iproute2": Tool("iproute2", ("ip",), with_recommended=False),
    "jq": Tool("jq", ("jq",)),
    "nginx": Tool("nginx-light", ("nginx",)),
    "Node.js": Tool("nodejs", ("node",)),
    "npm": Tool("npm", ("npm",), with_recommended=False),
    "OpenSSL": Tool("openssl", ("openssl",)),
    "PostgreSQL": Tool("postgresql", ("initdb",)),
    "Redis": Tool("redis-server", ("redis-server",)),
    "Tinyproxy": Tool("tinyproxy-bin", ("tinyproxy",), with_recommended=False),
    "tmux": Tool("tmux", ("tmux",)),
    "unshare": Tool("util-linux", ("unshare",)),
    "WebKitGTK": Tool("webkit2gtk-driver", ("WebKitWebDriver",), with_recommended=False),
    "Xvfb": Tool("xvfb", ("Xvfb",), with_recommended=False),
}
# Where packages put the servers that they keep off a user's PATH.
_FOLDERS = (
    *("/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/sbin"),
    *("/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin"),
)
_CLAUDE_CODE = "@anthropic-ai/claude-code@2.1.358"
# It is 300 MB, so it stays apart from the packages that the linters need.
_CLAUDE_CODE_FOLDER = Path(sys.prefix, "claude-code", _CLAUDE_CODE.rpartition("@")[2])
# Its next major version needs Node.js 22.
_OIDC_PROVIDER = "oidc-provider@8.8.1"
_OIDC_PROVIDER_FOLDER = Path(sys.prefix, *_OIDC_PROVIDER.split("@"))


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


def require_claude_code():
    """The pinned version, and never a developer's own."""
    why = f"Claude Code is not installed (on Linux with npm, `make tools` gets {_CLAUDE_CODE})"
    return _claude_code() or pytest.skip(why)


def _claude_code():
    return next(_CLAUDE_CODE_FOLDER.glob("node_modules/@anthropic-ai/claude-code-linux-*/claude"), None)


def require_oidc_provider():
    """The package's folder."""
    why = f"The sign-on provider is not installed (with npm, `make tools` gets {_OIDC_PROVIDER})"
    return _oidc_provider() or pytest.skip(why)


def _oidc_provider():
    return next(_OIDC_PROVIDER_FOLDER.glob("node_modules/oidc-provider"), None)


def _missing():
    return [name for name in TOOLS if not find(name)]


def _install():
    """Only root may add system packages. Anyone may have a Chromium and npm packages of their own."""
    if _missing() and os.geteuid() == 0 and shutil.which("apt-get"):
        wanted = [TOOLS[name] for name in _missing()]
        unattended = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"])
        for recommended, option in ((True, "--install-recommends"), (False, "--no-install-recommends")):
            if packages := [tool.debian_package for tool in wanted if tool.with_recommended == recommended]:
                subprocess.run(["apt-get", "install", "-y", "-qq", option, *packages], env=unattended)
    if "Chromium" in _missing():
        subprocess.run([sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"])
    if sys.platform == "linux" and not _claude_code():
        _install_from_npm(_CLAUDE_CODE, _CLAUDE_CODE_FOLDER)
    if not _oidc_provider():
        _install_from_npm(_OIDC_PROVIDER, _OIDC_PROVIDER_FOLDER)


def _install_from_npm(package, folder):
    if npm := find("npm"):
        options = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", "--include=optional"]
        subprocess.run([npm, "install", "--prefix", folder, *options, package])


if __name__ == "__main__":
    _install()
