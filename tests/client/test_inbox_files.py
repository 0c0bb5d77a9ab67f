"""Files in `elicit inbox`."""

import os
import shlex

import pytest

from elicit_app.cli.inbox import paths
from elicit_app.cli.inbox.prompts import Lines
from elicit_app.client import forms
from tests.client.test_inbox import by_hand, inbox  # noqa: F401
from tests.support.calls import shell
from tests.support.files import png, upload
from tests.support.world import CONFIRMATION, form

# ruff: noqa: F811

AWKWARD = "Ada's shot (1).png"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    folder = tmp_path / "here"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def shot(world):
    return upload(world, png(), "shot.png")["id"]


def test_a_path_is_read_as_it_is_typed_or_dragged(here):
    path, other = here / AWKWARD, here / "back\\slash.log"
    path.touch()
    other.touch()
    for reply in [
        f" {path} ",
        f'"{path}"',
        f"{shlex.quote(str(path))} ",
        rf"{here}/Ada\'s\ shot\ \(1\).png ",
        f"~/{AWKWARD}",
        f'"~/{AWKWARD}"',
        path.as_uri(),
    ]:
        assert paths.typed(reply) == [str(path)], reply
    assert paths.typed(str(other)) == [str(other)]
    assert paths.typed(shlex.join([str(path), str(other)])) == [str(path), str(other)]
    assert [paths.typed(reply) for reply in ("no such file", "it's gone", " ")] == [
        ["no such file"],
        ["it's gone"],
        [],
    ]


def test_a_card_names_its_files_and_a_text_cannot_drive_the_terminal(inbox, world, shot, here):
    log = upload(world, "Started\r\n── Confirm \x1b[2J\u202e\r\n".encode(), "app.log")["id"]
    question = world.ask(schema=CONFIRMATION, attachments=[log])
    world.say("And this.", about=question["id"], attachments=[shot])
    shown = inbox("/save ~/my files", "/skip")
    assert (
        "Attached: app.log (text/plain, " in shown
        and "\n│ Started\n│ ── Confirm <U+001B>[2J<U+202E>\n" in shown
    )
    assert "bytes)\n! This is a picture, which is not shown here." in shown
    assert sorted(os.listdir(here / "my files")) == ["app.log", "shot.png"]


@pytest.mark.usefixtures("by_hand")
@pytest.mark.parametrize(
    ("lines", "status", "saved"),
    [
        (["y"], "PENDING", []),
        (["y", "y", ""], "PENDING", []),
        (["y", "n"], "PENDING", []),
        (["y", "2"], "ACCEPTED", []),
        (["y", "1", "1"], "PENDING", ["shot.png"]),
        (["y", "1", "2"], "ACCEPTED", ["shot.png"]),
        (["/save", "y"], "ACCEPTED", ["shot.png"]),
        (["n"], "DECLINED", []),
    ],
)
def test_a_picture_is_never_passed_over_in_silence(inbox, world, shot, here, lines, status, saved):
    question = world.ask(schema=CONFIRMATION, attachments=[shot])
    inbox(*lines)
    assert (world.get(question)["status"], os.listdir(here)) == (status, saved)


def test_a_script_is_warned_of_a_picture(elicit, world, shot):
    question = world.ask(call=shell("make"), attachments=[shot])
    ran = elicit("inbox", stdin=b"y\n", ELICIT_USER_KEY=world.user_key)
    assert "without a look at shot.png" in ran.err and world.get(question)["status"] == "ACCEPTED"


def test_a_script_stops_at_a_file_that_it_cannot_send(elicit, world):
    question = world.ask(schema=form(log=forms.file()))
    ran = elicit("inbox", stdin=b"gone.log\n\ny\n", ELICIT_USER_KEY=world.user_key)
    assert ran.code == 1 and "gone.log" in ran.err and world.get(question)["status"] == "PENDING"


@pytest.mark.usefixtures("by_hand")
def test_file_fields_are_answered_from_paths(inbox, world, person, shot, here):
    (here / AWKWARD).write_bytes(png())
    for name in ("a.log", "b.txt"):
        (here / name).write_text(name * 100)
    fields = {
        "shot": forms.text(format="data-url", maxLength=500, contentMediaType="image/*"),
        "logs": forms.file(multiple=True),
        "kept": forms.file(default=shot),
        "extra": forms.file(),
    }
    question = world.ask(schema=form(["shot", "logs"], **fields))
    slips = ["gone.png", "b.txt", "a.log", "a.log b.txt", "."]
    shown = inbox(*slips, f'"{AWKWARD}"', "a.log b.txt", "", "", "Change it", "", "", "", "", "y")
    for words in ("gone.png: No such", "takes image/*", "at most 300 bytes", "takes one file", "is a folder"):
        assert words in shown
    assert "(image/*, up to 300 bytes, a path" in shown and "a.log (text/plain, 500 bytes)" in shown
    content = world.get(question)["content"]
    assert list(content) == ["shot", "logs", "kept"] and content["kept"] == shot
    sent = [person.read_file(one) for one in (content["shot"], *content["logs"])]
    assert sent == [png(), b"a.log" * 100, b"b.txt" * 100]


@pytest.mark.usefixtures("by_hand")
def test_a_path_that_is_given_again_is_read_again(inbox, world, person, here, monkeypatch):
    question, ask = world.ask(schema=form(log=forms.file(), note=forms.text())), Lines.ask
    (here / "app.log").write_text("password=hunter2")

    def redact_at_the_summary(lines, prompt):
        if prompt.entries:
            (here / "app.log").write_text("password=")
        return ask(lines, prompt)

    monkeypatch.setattr(Lines, "ask", redact_at_the_summary)
    inbox("app.log", "Here", "Change it", "app.log", "", "y")
    assert person.read_file(world.get(question)["content"]["log"]) == b"password="


@pytest.mark.usefixtures("by_hand")
def test_a_path_is_never_typed_ahead_or_written_by_the_agent(inbox, world, person, here, monkeypatch):
    logs = {"type": "array", "items": forms.text(format="data-url"), "default": ["data:;name=mine.txt,x"]}
    question, prompts, ask = world.ask(schema=form(note=forms.text(), logs=logs)), [], Lines.ask
    (here / "app.log").write_text("It broke.")
    monkeypatch.setattr(Lines, "ask", lambda lines, prompt: prompts.append(prompt) or ask(lines, prompt))
    inbox("Here", "(keep) app.log", "y")
    assert (prompts[1].default, prompts[1].takes_typeahead) == ("(keep)", False)
    assert "mine.txt" in prompts[1].title
    assert list(map(person.read_file, world.get(question)["content"]["logs"])) == [b"x", b"It broke."]
