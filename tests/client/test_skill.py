import re

import pytest

from tests.client.commands import answer_next
from tests.support.files import png, upload

pytestmark = pytest.mark.runs_once


def test_its_commands_run(elicit, start, world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "checkout.png").write_bytes(png())
    # How the person answers the question of each block that waits for one.
    answers = [{"answer": "main"}, {}, {"region": "eu", "replicas": 2}, {}, {}]
    answers += [{}, {"answer": upload(world, by=world.person)["id"]}, {"answer": "us"}, None, None]
    blocks = re.findall(r"```sh\n(.*?)```", elicit("skill").out, re.DOTALL)
    for block, content in zip(blocks, answers, strict=True):
        shell = start("sh", "-ec", block)
        if content is not None:
            answer_next(world, content=content)
        ran = shell.finish()
        assert ran.code == 0 and ran.out and "warning" not in ran.err, ran
    assert world.pending() == [] and (tmp_path / "logs/note.txt").exists()


def test_installing_keeps_a_file_that_was_edited(elicit, tmp_path):
    path = tmp_path / ".claude/skills/elicit/SKILL.md"
    assert elicit("skill", "--install", HOME=tmp_path).out == f"{path}\n"
    assert path.read_text() == elicit("skill").out
    path.write_text("Mine")
    assert elicit("skill", "--install", path.parents[1]).code == 1 and path.read_text() == "Mine"
    assert elicit("skill", "--install", path.parents[1], "--force").code == 0 and path.read_text() != "Mine"
