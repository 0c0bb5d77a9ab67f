"""`elicit inbox` in a hurry: keys meant for one prompt answer no other, and it says so."""

import inspect
import subprocess

import pytest

from elicit_app.client import Client, Unreachable
from elicit_app.protocol import builders
from tests.client.test_inbox import by_hand, inbox  # noqa: F401
from tests.client.test_terminal import ENTER, terminal  # noqa: F401
from tests.support.world import CONFIRMATION

pytestmark = pytest.mark.runs_once

# ruff: noqa: F811

IGNORED = "Ignored keys"


def pick(*labels, recommended=None):
    return builders.form({"x": builders.choice(labels, "Which", recommended=recommended)})


def statuses(world, *questions):
    return [world.get(question)["status"] for question in questions]


def test_keys_for_one_question_reach_neither_the_next_nor_a_replacement(terminal, world):
    first, second = (world.ask(text, schema=CONFIRMATION) for text in ("Staging?", "Preview?"))
    screen = terminal("inbox")
    screen.press(ENTER)
    screen.see("Staging?", IGNORED, "/help")
    screen.press(ENTER)
    screen.see("Ignored that Enter too")
    screen.press(f"y{ENTER}" * 800)
    screen.see("Preview?", IGNORED, "/help")
    third = world.ask("Production?", schema=CONFIRMATION, replaces=second["id"])
    screen.press(f"y{ENTER}")
    screen.see("not taken", "Production?")
    screen.press(f"y{ENTER}")
    screen.see(IGNORED, "/help")
    assert statuses(world, first, second, third) == ["ACCEPTED", "CANCELLED", "PENDING"]


def test_a_pasted_block_takes_one_step_at_most(terminal, world):
    question = world.ask(schema=builders.command("dropdb staging"), danger=True)
    screen = terminal("inbox")
    screen.reply("I understand", f"\x1b[200~I understand\nRun\n\x1b[201~{ENTER}")
    screen.reply("Nothing was sent", f"I understand{ENTER}Run{ENTER}")
    screen.see('Type "Run"', IGNORED, "/help")
    assert statuses(world, question) == ["PENDING"]
    screen.press(f"Run{ENTER}")
    screen.see("Accepted")


def test_a_doubled_enter_does_not_pick_after_a_refusal_or_a_command(terminal, world):
    question = world.ask(schema=pick("Deploy", "Don't deploy", recommended="Don't deploy"))
    screen = terminal("inbox")
    screen.reply("Which", f"y{ENTER}{ENTER}")
    screen.see("2 for “Deploy”")
    screen.reply(IGNORED, f"/comment Slowly{ENTER}{ENTER}")
    screen.reply(IGNORED, f"2{ENTER}")
    screen.see("Accepted")
    assert world.get(question)["content"] == {"x": "Deploy"}


def test_typing_runs_on_between_fields_but_not_into_confirm(terminal, world):
    question = world.ask(schema=builders.form({"a": builders.text("Host"), "b": builders.text("Port")}))
    screen = terminal("inbox")
    screen.reply("Host", f"db{ENTER}5432{ENTER}{ENTER}")
    screen.see("Your answer", IGNORED, "/help")
    assert statuses(world, question) == ["PENDING"]
    screen.press(f"y{ENTER}")
    screen.see("Accepted")
    assert world.get(question)["content"] == {"a": "db", "b": "5432"}


def test_a_keyboard_is_guarded_when_the_output_is_piped(terminal, world):
    asked = [world.ask(schema=CONFIRMATION) for _ in range(2)]
    screen = terminal("inbox", stdout=subprocess.PIPE)
    with screen.process.stdout as printed:
        assert any(b"2. Decline" in line for line in printed)
        screen.press(f"y{ENTER}y{ENTER}")
        assert any(IGNORED.encode() in line for line in printed)
        assert statuses(world, *asked) == ["ACCEPTED", "PENDING"]


@pytest.mark.parametrize(
    ("schema", "reply"),
    [
        (pick("Deploy", "Abort", recommended="Abort"), "y"),
        (pick("2 replicas", "4 replicas"), "2"),
        (pick("Go", "Rust", recommended="Rust"), "go"),
    ],
)
def test_a_script_stops_at_a_line_with_two_meanings(elicit, world, schema, reply):
    question = world.ask("Go ahead?", schema=schema)
    ran = elicit("inbox", stdin=f"{reply}\n1\n".encode(), ELICIT_USER_KEY=world.user_key)
    assert ran.code == 1 and "could mean" in ran.err
    assert statuses(world, question) == ["PENDING"]


DRY_RUN = builders.form({"x": builders.checkbox("Dry run")})


def test_a_scripts_n_unticks_a_checkbox(inbox, world):
    question = world.ask("Go ahead?", schema=DRY_RUN)
    inbox("n")
    assert world.get(question)["content"] == {"x": False}


@pytest.mark.usefixtures("by_hand")
def test_a_persons_n_at_a_checkbox_may_mean_the_whole_question(inbox, world):
    question = world.ask("Go ahead?", schema=DRY_RUN)
    assert "could mean" in inbox("n", "/decline")
    assert statuses(world, question) == ["DECLINED"]


def test_a_script_can_name_any_option(inbox, world):
    schemas = pick("Go", "Rust", recommended="Rust"), pick("2 replicas", "4 replicas")
    asked = [world.ask(schema=schema) for schema in schemas]
    inbox("Go", "#2")
    assert [world.get(question)["content"]["x"] for question in asked] == ["Go", "4 replicas"]


def test_a_script_stops_when_its_reply_cannot_be_sent(elicit, world, monkeypatch):
    def fail(*arguments, **keywords):
        raise Unreachable("The server cannot be reached.")

    world.ask(schema=CONFIRMATION)
    monkeypatch.setattr(Client, "respond", fail)
    ran = elicit("inbox", stdin=b"y\n\n", ELICIT_USER_KEY=world.user_key)
    assert ran.code and "cannot be reached" in ran.err and "again" not in ran.out


@pytest.mark.usefixtures("by_hand")
def test_a_no_does_not_send_again_the_yes_that_failed(inbox, world, monkeypatch):
    question, respond = world.ask(schema=CONFIRMATION), inspect.getattr_static(Client, "respond")

    def fail_once(*arguments, **keywords):
        monkeypatch.setattr(Client, "respond", respond)
        raise Unreachable("The server cannot be reached.")

    monkeypatch.setattr(Client, "respond", fail_once)
    assert "Only Enter" in inbox("y", "n", "/decline")
    assert statuses(world, question) == ["DECLINED"]
