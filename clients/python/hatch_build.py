"""Makes `elicit_client` from the server's source, so that the repository holds the client once."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_SOURCE = Path(__file__).resolve().parents[2] / "elicit_app"
# A test checks that these import nothing that is left out.
_TAKEN = (
    *("client/**/*.py", "protocol/*.py", "cli/*.py", "cli/SKILL.md", "py.typed"),
    *("datadir.py", "errors.py", "hook_relay.py", "prose.py"),
    # For attune's calls and `ht ask`.
    *("dialects/__init__.py", "dialects/attune/*.py", "dialects/comments.py", "dialects/ht.py"),
    *("dialects/parameters.py", "schema/__init__.py", "schema/template.py", "schema/work.py"),
    # For listing questions, and printing text safely.
    *("cards/__init__.py", "cards/gist.py", "cards/invisible.py", "calls/__init__.py", "calls/call.py"),
    *("calls/summary.py", "schema/references.py", "schema/top_level.py"),
    # For data URLs.
    "schema/files.py",
)
# `inbox` and `demo` draw forms, which takes the server's packages.
_LEFT = ("cli/answering.py", "cli/demo.py", "cli/touring.py")
# The client's modules become the top level, and the others join them there.
_OLD_NAME = re.compile(rb"\belicit_app(\.client)?\b")
_MAIN = b"from elicit_client.cli import main\n\nraise SystemExit(main())\n"


class FromTheServersSource(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        for name, content in _files():
            path = Path(self.scratch.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            # Exclusive, so that two modules of one name fail the build.
            with path.open("xb") as file:
                file.write(content)
        build_data["force_include"][self.scratch.name] = "elicit_client"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def _files() -> Iterator[tuple[str, bytes]]:
    if not _SOURCE.is_dir():
        raise FileNotFoundError("elicit-client is built from a whole checkout. There, run `make clients`.")
    for path in {path for pattern in _TAKEN for path in _SOURCE.glob(pattern)}:
        if (name := path.relative_to(_SOURCE).as_posix()) not in _LEFT:
            yield name.removeprefix("client/"), _OLD_NAME.sub(b"elicit_client", path.read_bytes())
    yield "__main__.py", _MAIN
