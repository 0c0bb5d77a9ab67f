"""An agent's machine: an environment that holds only what was installed there."""

import os
import subprocess
import sys
import venv
from importlib.metadata import Distribution, distribution

from packaging.requirements import Requirement

from tests.client.commands import Ran
from tests.support.packages import run


def needs(package, extra=""):
    """Everything that installing it brings, by name."""
    found = {}
    for wanted in map(Requirement, package.requires or ()):
        if not wanted.marker or wanted.marker.evaluate({"extra": extra}):
            needed = distribution(wanted.name)
            assert needed.version in wanted.specifier
            found |= {needed.name: needed, **needs(needed)}
    return found


class Machine:
    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "env", symlinks=True)
        self.python = folder / "env/bin/python"
        self.command = folder / "env/bin/elicit-client"
        [self.packages] = folder.glob("env/lib/*/site-packages")
        self._started = []

    def install(self, target, extra=""):
        """Its dependencies are linked from the tests' environment, so that nothing is downloaded."""
        options = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--ignore-installed"]
        built = self.folder / "wheels"
        run(sys.executable, "-m", "pip", "wheel", *options[:3], "--wheel-dir", built, target, cwd=self.folder)
        self.pip("install", *options, *built.glob("*.whl"))
        for needed in needs(self.client, extra).values():
            for name in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
                (self.packages / name).symlink_to(needed.locate_file(name))
        return self

    @property
    def client(self):
        return Distribution.at(next(self.packages.glob("elicit_client-*.dist-info")))

    def pip(self, *arguments):
        return run(sys.executable, "-m", "pip", "--python", self.python, *arguments, cwd=self.folder)

    def start(self, *command, **environment):
        path = f"{self.python.parent}{os.pathsep}{os.environ['PATH']}"
        variables = {name: str(value) for name, value in environment.items()}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = {"cwd": self.folder, "env": {"PATH": path, "HOME": self.folder, **variables}, **pipes}
        self._started.append(subprocess.Popen(command, encoding="utf-8", **options))
        return self._started[-1]

    def run(self, *command, **environment):
        return finish(self.start(*command, **environment))

    def close(self):
        for process in self._started:
            with process:
                process.kill()


def finish(process):
    out, err = process.communicate(timeout=90)
    return Ran(process.returncode, out, err)


def settings_of(world):
    return {"ELICIT_URL": world.server.url, "ELICIT_API_KEY": world.agent_key}
