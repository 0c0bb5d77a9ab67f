"""The code in docs/python.md runs as written."""

import re

import pytest

from elicit_app.client import forms
from tests.client.commands import answer_next
from tests.support.files import png, upload
from tests.support.server import ROOT

pytestmark = pytest.mark.runs_once

ANSWERS = [{"region": "eu", "replicas": 5}, {}, {}, {"queue": "redis", "host": "cache"}, {"tag": "Yes"}]


def test_its_examples_run(world, meanwhile, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "checkout.png").write_bytes(png())
    of_files = [{}, {"log": upload(world, name="app.log", by=world.person)["id"]}]
    for name, value in world.environment().items():
        monkeypatch.setenv(name, value)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    scope = {"forms": forms, "__name__": __name__}
    for block, content in zip(blocks, [*ANSWERS, *of_files], strict=True):
        meanwhile(answer_next, world, content=content)
        exec(block, scope)
    assert scope["question"].accepted and scope["answer"].value == ANSWERS[3]
    assert scope["looks_right"].attachments[0].name == "checkout.png"
    printed = r"5\nRefunding .*40\}\n.*'responses': \{'tag': 'Yes'\}.*\nlogs/app.log\n"
    assert re.fullmatch(printed, capsys.readouterr().out)
