"""Projects outside the checkout that have the packed npm package installed."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager

from tests.support.server import ROOT
from tests.support.timing import eventually
from tests.support.tools import require

PACKAGE = ROOT / "clients/typescript"
MODULES = PACKAGE / "node_modules"
_PAGES = [*sorted(ROOT.glob("docs/*.md")), ROOT / "README.md", PACKAGE / "README.md"]
SNIPPETS = [code for page in _PAGES for code in re.findall(r"```ts\n(.*?)```", page.read_text(), re.DOTALL)]


def run(*command, cwd, **options):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pack(folder):
    """In a copy, so that several test processes can each do it at once."""
    npm = require("npm")
    assert MODULES.exists(), "Run `make lint-typescript` first."
    shutil.copytree(PACKAGE, folder / "source", ignore=shutil.ignore_patterns("node_modules", "dist"))
    (folder / "source/node_modules").symlink_to(MODULES)
    run(npm, "pack", "--offline", "--no-ignore-scripts", "--pack-destination", folder, cwd=folder / "source")
    [tarball] = folder.glob("elicit-client-*.tgz")
    return tarball


class Project:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def installing(cls, tarball, folder):
        (folder / "package.json").write_text('{"type": "module"}')
        run(require("npm"), "install", "--offline", "--no-audit", "--no-fund", tarball, cwd=folder)
        return cls(folder)

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder, dirs_exist_ok=True))

    def with_libraries(self, folder, ai):
        """A copy that also has the package's tests, what they import, and the package `ai` as the AI SDK."""
        project = self.copy(folder)
        shutil.copytree(PACKAGE / "test", folder, dirs_exist_ok=True)
        for name in ("zod", "zod3", "undici"):
            (folder / "node_modules" / name).symlink_to(MODULES / name)
        (folder / "node_modules/ai").symlink_to(MODULES / ai)
        return project

    @contextmanager
    def started(self, *arguments, settings):
        """Node, with nothing of this machine's environment but its PATH."""
        environment = {"PATH": os.environ["PATH"], "HOME": self.folder, **settings}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [require("Node.js"), *arguments]
        with subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def node(self, *arguments, settings):
        with self.started(*arguments, settings=settings) as process:
            return output_of(process)

    def check_types(self, *files, **options):
        usual = {"strict": True, "target": "ES2022", "module": "NodeNext", "lib": ["ES2022"]}
        nodes = {"types": ["node"], "typeRoots": [str(MODULES / "@types")]}
        config = {"files": files, "compilerOptions": usual | nodes | options}
        (self.folder / "tsconfig.json").write_text(json.dumps(config))
        self.node(MODULES / "typescript/bin/tsc", settings={})


def output_of(process):
    """It must end by itself, so a timer or a socket that was left open fails the test."""
    out, errors = process.communicate(timeout=170)
    assert process.returncode == 0, out + errors
    return out


def script(code):
    """Node's arguments for code that may use `Client`."""
    return "--input-type=module", "--eval", f'import {{ Client }} from "elicit-client"; {code}'


def settings_of(world):
    return {
        "ELICIT_URL": world.server.url,
        "ELICIT_API_KEY": world.agent_key,
        "ELICIT_CHAT_ID": world.chat_id,
    }


def waited_for(world, process, count=1):
    """The pending questions, oldest first, once the process is waiting for `count` of them."""

    def found():
        assert process.poll() is None, process.communicate()
        waited = [question for question in world.pending() if question["agent_waiting"]]
        return len(waited) == count and waited[::-1]

    return eventually(found, timeout=60)
