"""Files over HTTP, where no path is ever read, and through the bridge, which takes the agent's own."""

import base64
import json
import os
import tempfile
from contextlib import suppress

import pytest

from elicit_app.cli.bridged_files import Reach
from elicit_app.client import forms
from elicit_app.errors import Invalid
from elicit_app.mcp.fetching import MOST_CHARACTERS
from tests.dialects.attune_forms import definition
from tests.mcp.clients import connect
from tests.support.files import png, upload
from tests.support.world import World, form

PICTURE = base64.b64encode(png()).decode()


def fetched(agent, id, **arguments):
    """The facts, and then any content."""
    result = agent.start("get_file", {"id": id, **arguments}).result(60)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text), *result.content[1:]


def test_inline_files_are_attached_and_a_repeat_finds_the_same_card(agent, world):
    attachments = [
        {"name": "shot.png", "base64": PICTURE},
        {"name": "../é.txt", "text": "é"},
        upload(world)["id"],
    ]
    asked = [agent.call("confirm", question="Right?", attachments=attachments, max_wait=0) for _ in "12"]
    assert asked[0]["id"] == asked[1]["id"]
    found = [(one["name"], one["size"]) for one in world.get(asked[0])["attachments"]]
    assert found == [("shot.png", len(png())), ("é.txt", 2), ("note.txt", 8)]
    agent.call("send_message", text="", attachments=json.dumps(attachments[:1]), about=asked[0]["id"])
    assert world.get(asked[0])["thread"][0]["attachments"][0]["media_type"] == "image/png"


def test_over_http_a_path_is_only_text(agent, world, tmp_path):
    (tmp_path / "private.txt").write_text("Not for the chat.")
    for tool, arguments in [("ask_user", {"question": "Right?"}), ("send_message", {"text": "See"})]:
        for attachment, words in [
            (str(tmp_path / "private.txt"), f"POST /api/v1/chats/{world.chat_id}/files"),
            ({"name": "x", "path": str(tmp_path / "private.txt")}, "Unknown key"),
            ({"name": "x", "base64": "not base64!"}, "not base64"),
            ({"text": "Nameless"}, "name: Required"),
            ("file_" + "0" * 24, "no such file"),
        ]:
            assert words in agent.error(tool, **arguments, attachments=[attachment])
    assert world.messages() == [] and "save_file" not in [tool.name for tool in agent.tools()]
    # What a host draws itself cannot show a file, so it takes none.
    for tool in ("elicitation_render_widget", "elicitation_render_form", "elicitation_ask"):
        refused = agent.call(tool, form=definition("number"), attachments=[upload(world)["id"]])
        assert not refused["success"] and "attachments: Unknown key" in refused["problems"][0]


def test_an_image_comes_as_an_image_and_nothing_large_or_binary_comes_at_all(agent, world):
    facts, image = fetched(agent, upload(world, png(), "shot.txt", by=world.person)["id"])
    assert (facts["name"], image.mime_type, image.data) == ("shot.txt", "image/png", PICTURE)
    for content in (png() + bytes(4_000_000), png(9000, 1), bytes(range(256))):
        [facts] = fetched(agent, upload(world, content)["id"])
        assert "You have not seen it" in facts["next"]
    stranger = World(world.server)
    assert "no such file" in agent.error("get_file", id=upload(stranger)["id"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_comes_in_parts(agent, world, encoding):
    text = "".join(f"línea {number} ✓\r\n" for number in range(30_000))
    id = upload(world, text.encode(encoding), "app.log")["id"]
    facts, first = fetched(agent, id)
    assert (first.text, facts["characters"]) == (text[:MOST_CHARACTERS], len(text))
    assert f"offset={MOST_CHARACTERS}" in facts["next"]
    facts, last = fetched(agent, id, offset=len(text) - 50)
    assert last.text == text[-50:] and "next" not in facts
    assert "offset" in agent.error("get_file", id=id, offset=-1)


def test_text_in_another_encoding_says_that_it_is_not_exact(agent, world):
    row = "José;12\r\n".encode("cp1252")
    assert "UTF-8" in fetched(agent, upload(world, row)["id"])[0]["next"]
    facts, text = fetched(agent, upload(world, b"Ada;7\r\n" * 100 + row)["id"])
    assert "not UTF-8" in facts["warning"] and "Jos\ufffd;12" in text.text


def test_a_wait_names_the_files_of_a_thread_and_of_an_answer(agent, world):
    schema = form(log=forms.file(), shot=forms.text(format="data-url", default="data:,none"))
    question = agent.call("ask_user", question="Send them.", schema=schema, max_wait=0)
    log = upload(world, b"It broke.", "app.log", by=world.person)
    named = {name: log[name] for name in ("id", "name", "size", "media_type")}
    world.person.post(
        f"/chats/{world.chat_id}/messages", json={"about": question["id"], "attachments": [log["id"]]}
    )
    woken = agent.call("wait_for_answer", id=question["id"])
    assert woken["thread"][0]["attachments"] == [named] and "get_file" in woken["next"]

    picture = base64.b64encode(png() + os.urandom(300_000)).decode()
    content = {"log": log["id"], "shot": f"data:image/png;name=shot.png;base64,{picture}"}
    world.respond(question, content=content).raise_for_status()
    answered = agent.call("wait_for_answer", id=question["id"])
    assert len(json.dumps(answered)) < 2000 and answered["changes"] and answered["files"][0] == named
    assert fetched(agent, answered["files"][1]["id"])[1].data == picture
    assert "no such file" in agent.error("get_file", id=f"{question['id']}:2")


def test_the_bridge_takes_paths_and_saves_files(world, generation, tmp_path):
    big, elsewhere = os.urandom(3_000_000), World(world.server, agent=world.agent_name)
    (tmp_path / "dump.bin").write_bytes(big)
    attachments = [str(tmp_path / "dump.bin"), {"name": "note.txt", "text": "Hi"}]
    schema = form(key=forms.text(format="data-url"))
    with connect(world, "stdio", generation, flags=["--files", str(tmp_path)]) as agent:
        asking = next(tool for tool in agent.tools() if tool.name == "ask_user")
        assert "path" in asking.input_schema["properties"]["attachments"]["description"]
        for path, words in [("gone.png", "gone.png: No such file"), (".env", "out of reach")]:
            assert words in agent.error("confirm", question="?", attachments=[str(tmp_path / path)])
        ask = {"question": "Right?", "schema": schema, "attachments": attachments, "max_wait": 0}
        question = agent.call("ask_user", **ask, chat_id=elsewhere.chat_id)
        assert agent.call("ask_user", **ask, chat_id=elsewhere.chat_id)["id"] == question["id"]
        agent.call("send_message", text="Again", about=question["id"], attachments=attachments[:1])
        assert world.messages() == []

        dump, note = elsewhere.get(question)["attachments"]
        saved = agent.call("save_file", id=dump["id"], folder=str(tmp_path))["path"]
        assert (saved, note["name"]) == (str(tmp_path / "dump-2.bin"), "note.txt")
        assert (tmp_path / "dump-2.bin").read_bytes() == big
        elsewhere.respond(question, content={"key": "data:;name=id.pub,ssh"}).raise_for_status()
        [key] = agent.call("wait_for_answer", id=question["id"])["files"]
        agent.call("save_file", id=key["id"], folder=str(tmp_path / "keys"))
        assert (tmp_path / "keys/id.pub").read_text() == "ssh"
        assert "folder: Required" in agent.error("save_file", id=key["id"])
        assert "out of reach" in agent.error("save_file", id=key["id"], folder=str(tmp_path / ".ssh"))
        assert "not a file's id" in agent.error("save_file", id="data:,made up", folder=str(tmp_path))


def test_the_bridge_reaches_only_its_folders_and_nothing_hidden(tmp_path, monkeypatch):
    home, project = tmp_path / "home", tmp_path / "home/project"
    project.mkdir(parents=True)
    (project / "link").symlink_to(home)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))

    def reaches(path, named=None):
        with suppress(Invalid):
            Reach(named).check(path, "path")
            return True
        return False

    monkeypatch.chdir(project)
    assert all(map(reaches, [".", "shots/a.png", "~/project/a.png", f"{tmp_path}/scratch/a.png"]))
    assert not any(map(reaches, [".env", "a/.git/config", "../a", "link/a", "~/project-2/a", "a\0b"]))
    assert reaches(".shots/a.png", [".", ".shots"]) and not reaches("a.png", [".shots"])
    monkeypatch.chdir(home)
    assert not reaches("a.png") and reaches("a.png", ["~"])
