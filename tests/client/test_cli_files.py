"""The commands that send and fetch files."""

import gzip
import json

import pytest

from elicit_app.client import forms
from elicit_app.protocol import Limits
from tests.client.commands import next_question
from tests.support.files import png, upload
from tests.support.world import form

DATA_URL = forms.text(format="data-url", maxLength=500)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    folder = tmp_path / "here"
    folder.mkdir()
    monkeypatch.chdir(folder)
    (folder / "shot.png").write_bytes(png())
    (folder / "a=b.log").write_text("It broke.\n")
    return folder


@pytest.fixture
def respond(elicit, world):
    return lambda question, *flags: elicit("respond", question["id"], *flags, ELICIT_USER_KEY=world.user_key)


@pytest.mark.parametrize(
    "command",
    [["create", "Right?"], ["ask", "Right?", "--max-wait=0"], ["approve", "--command=ls", "--max-wait=0"]],
)
def test_each_asking_command_attaches(elicit, world, here, command):
    stored = elicit("upload", "a=b.log", "--name", "build.log").out.strip()
    elicit(*command, "--attach", "~/shot.png", "--attach", stored, HOME=here)
    assert [file["name"] for file in next_question(world)["attachments"]] == ["shot.png", "build.log"]


@pytest.mark.parametrize("command", ["ask", "say"])
def test_a_bad_file_is_named_and_nothing_is_posted(elicit, world, here, command):
    with open("huge.bin", "wb") as file:
        file.truncate(Limits.file_bytes + 1)
    for path, words in [("gone.png", "No such file"), (here, "is a folder"), ("huge.bin", "file limit")]:
        ran = elicit(command, "Right?", "--attach", "shot.png", "--attach", path)
        assert (ran.code, ran.out) == (1, "") and str(path) in ran.err and words in ran.err
    assert world.messages() == []


def test_a_message_s_file_is_listed_with_the_command_that_fetches_it(elicit, here):
    assert elicit("say").code == 1
    assert elicit("say", "--attach", "shot.png").code == 0
    *words, id = elicit("messages").out.splitlines()[1].split()
    assert words[:3] == ["+", "shot.png", "(image/png,"] and words[-2:] == ["elicit", "fetch"]
    assert elicit("fetch", id).out == "shot-2.png\n" and (here / "shot-2.png").read_bytes() == png()
    assert "already exists" in elicit("fetch", id, "--to", "a=b.log").err
    assert elicit("fetch", id, "--to", "a=b.log", "--force").code == 0
    assert (here / "a=b.log").read_bytes() == png()
    assert "is not a file's id or a question's" in elicit("fetch", "shot.png").err
    assert "takes a path" in elicit("fetch", id, "--to", "-").err and not (here / "-").exists()


def test_a_file_is_asked_for_sent_and_saved(elicit, respond, world, here):
    id = elicit("create", "Send the log.", "--for-file").out.strip()
    assert "PENDING" in elicit("fetch", id).err
    assert "The file fields are: answer." in respond({"id": id}, "--file", "log=shot.png").err
    assert respond({"id": id}, "--file", "a=b.log").code == 0
    waited = elicit("wait", id)
    assert f"elicit fetch {json.loads(waited.out)['answer']}" in waited.err
    assert (
        elicit("fetch", id, "--to", "got.log").code == 0 and (here / "got.log").read_text() == "It broke.\n"
    )


def test_respond_fills_fields_of_both_kinds(elicit, respond, world, here):
    logs = {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/file"}}, {"type": "null"}]}
    schema = form(shot=DATA_URL, logs=logs, note=forms.text()) | {"$defs": {"file": forms.file()}}
    question = world.ask(schema=schema)
    (here / "long.txt").write_text("x" * 400)
    for flags, words in [
        (["--file", "shot.png"], "file fields are: shot, logs"),
        (["--file", "note=shot.png"], "file fields are: shot, logs"),
        (["--file", "shot=shot.png", "--file", "shot=a=b.log"], "takes one file"),
        (["--file", "shot=long.txt"], "long.txt is 400 bytes, and this field holds at most 300 bytes"),
        (["--file", "logs=gone.log"], "Cannot read gone.log"),
        (["--file", "shot=shot.png", "--content", '{"shot": "x"}'], "Both"),
        (["--file", "shot=shot.png", "--action", "decline"], "only with accept"),
    ]:
        ran = respond(question, *flags)
        assert ran.code == 1 and words in ran.err and world.get(question)["status"] == "PENDING"
    flags = [
        "--file=shot=shot.png",
        "--file=logs=a=b.log",
        "--file=logs=long.txt",
        '--content={"note": "Hi"}',
    ]
    assert respond(question, *flags).code == 0
    assert world.get(question)["content"]["shot"].startswith("data:image/png;name=shot.png;base64,")
    assert elicit("fetch", question["id"], "--to", "got").out == "got/a=b.log\ngot/long.txt\ngot/shot.png\n"
    assert (here / "got/shot.png").read_bytes() == png()


def test_a_wait_tells_of_files_that_a_person_put_on_the_card(elicit, world):
    question, log = world.ask(), upload(world, name="trace.log", by=world.person)
    world.person.post(
        f"/chats/{world.chat_id}/messages", json={"about": question["id"], "attachments": [log["id"]]}
    )
    woken = elicit("wait", question["id"], "--wake-on-message")
    world.respond(question, "decline")
    for ran in (woken, elicit("wait", question["id"])):
        assert f"trace.log (text/plain, 8 bytes): elicit fetch {log['id']}" in ran.err


def test_respond_reaches_the_fields_of_an_inner_object(respond, world, here):
    part = form(dump=forms.file(accept="application/gzip"), note=forms.text())
    schema = form(old={"$ref": "#/$defs/part"}, new={"$ref": "#/$defs/part"}) | {"$defs": {"part": part}}
    question = world.ask(schema=schema)
    (here / "db.tar.gz").write_bytes(gzip.compress(b"rows"))
    assert "are: old.dump, new.dump" in respond(question, "--file", "db.tar.gz").err
    assert "Both" in respond(question, "--file=new.dump=db.tar.gz", '--content={"new": null}').err
    ran = respond(
        question,
        "--file=old.dump=db.tar.gz",
        "--file=new.dump=db.tar.gz",
        '--content={"new": {"note": "Hi"}}',
    )
    assert ran.code == 0, ran.err
    [file] = world.get(question)["files"]
    assert world.get(question)["content"] == {
        "old": {"dump": file["id"]},
        "new": {"dump": file["id"], "note": "Hi"},
    }
    rows = world.ask(schema=form(rows={"type": "array", "items": part}))
    assert "in --content" in respond(rows, "--file", "rows.dump=db.tar.gz").err
