"""Installed outside the checkout, the package runs the main job."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.first_run import follow_the_banner
from tests.support.packages import as_repository, copy_of_the_source, run
from tests.support.server import Server, eventually


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return copy_of_the_source(tmp_path_factory.mktemp("source"))


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_elicit_runs_the_main_job(source, kind, tmp_path, tabs):
    if kind == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source)
        [target] = tmp_path.glob("*.whl")
    else:
        target = as_repository(source)
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    # The dependencies are borrowed, so that nothing is downloaded. The checkout itself is not.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    install = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(python, "-m", "pip", *install, target, cwd=tmp_path)
    assert sorted(path.name for path in packages.iterdir() if not path.suffix) == ["elicit_app"]
    found = run(python, "-c", "import elicit_app; print(elicit_app.__file__)", cwd=tmp_path)
    assert Path(found.strip()).is_relative_to(packages)

    server = Server(tmp_path / "data", PYTHONPATH="")
    with server.log_path.open("w") as log:
        command = [python.with_name("elicit"), "serve", "--port", str(server.port)]
        server.process = subprocess.Popen(
            command, cwd=tmp_path, env=server.environment, stdout=log, stderr=log
        )
    try:
        eventually(lambda: "Ctrl-C" in server.log or server.process.poll() is not None, timeout=90)
        follow_the_banner(server.log, tabs, tmp_path)
    finally:
        server.close()
