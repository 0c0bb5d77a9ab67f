"""τ-mux's documented `ht ask` examples, run through the one-line wrapper."""

import json
import signal

import pytest

from tests.client.commands import answer_next, next_question
from tests.support.server import eventually

pytestmark = pytest.mark.runs_once


@pytest.fixture
def script(start):
    return lambda line, **environment: start("sh", "-c", f'ht() {{ elicit ht "$@"; }}\n{line}', **environment)


@pytest.fixture
def sibling(elicit, world):
    return lambda *arguments: elicit("ht", "ask", *arguments, ELICIT_USER_KEY=world.user_key)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ('ht ask yesno --title "Run install?" --body "Lockfile changed"', "yes"),
        ('ht ask yesno "Run install?"', "no"),
        ('ht ask choice --title "Branch" --choices main,dev,feature/x', "feature/x"),
        ('ht ask choice --title "Branch" --choices "main:Main,dev:Develop"', "dev"),
        ('ht ask text --title "Commit message" --default "wip"', "Fix: ünïcode"),
        ('ht ask confirm-command --title "Run command" --body "rm -rf ./build" --unsafe', "run"),
    ],
)
def test_each_kind_prints_its_value(script, sibling, world, line, value):
    asking = script(line)
    id = next_question(world)["id"]
    assert sibling("answer", id, value, "--json")[:2] == (0, '{"resolved": true}\n')
    assert asking.finish() == (0, f"{value}\n", "")
    for gone in (id, "req:1"):
        assert (
            sibling("answer", gone, value)[:2] == sibling("cancel", gone)[:2] == (0, '{"resolved": false}\n')
        )


def test_a_click_in_the_browser_answers(script, page):
    asking = script('ht ask yesno --title "Run install?" --body "*Lockfile* changed" --agent-id claude:1')
    card = page.locator("[data-elicitation-id]")
    card.get_by_text("*Lockfile* changed").wait_for()
    assert "claude:1" in card.inner_text()
    card.get_by_role("button", name="Yes").click()
    assert asking.finish()[:2] == (0, "yes\n")


def test_pending_lists_and_filters(script, sibling, world):
    world.ask("Not from ht")
    assert sibling("pending").out == "(no pending questions)\n"
    script('ht ask yesno --title "Run install?" --agent-id claude:1', HT_SURFACE="surface:1")
    eventually(lambda: len(world.pending()) == 2, timeout=60)
    script('ht ask confirm-command --title "rm -rf ./build" --surface surface:3', HT_SURFACE="surface:1")
    eventually(lambda: len(world.pending()) == 3, timeout=60)
    second, first, _ = [one["id"] for one in world.pending()]
    assert [line.split(maxsplit=3) for line in sibling("pending").out.splitlines()] == [
        ["id", "surface", "kind", "title"],
        [first, "surface:1", "yesno", "Run install?"],
        [second, "surface:3", "confirm-command", "rm -rf ./build"],
    ]
    for narrowing in (["--surface", "surface:1"], ["--agent", "claude:1"]):
        (request,) = json.loads(sibling("pending", *narrowing, "--json").out)["pending"]
        assert request.pop("created_at") > 10**12
        wanted = {"surface_id": "surface:1", "kind": "yesno", "title": "Run install?", "agent_id": "claude:1"}
        assert request == {"request_id": first, **wanted}
    for id in (first, second):
        assert sibling("cancel", id).out == '{"resolved": true}\n'


@pytest.mark.parametrize("by", ["person", "agent"])
def test_cancel_exits_3_with_the_reason(script, sibling, elicit, world, by):
    asking = script("ht ask text --title Name")
    cancel = ("cancel", next_question(world)["id"], "--reason", "user is afk")
    ran = sibling(*cancel) if by == "person" else elicit("ht", "ask", *cancel)
    assert ran.out == '{"resolved": true}\n'
    assert asking.finish() == (3, "", "ht ask: cancelled — user is afk\n")


def test_a_timeout_is_in_milliseconds_and_never_gives_the_default(sibling):
    assert sibling("text", "--title", "Name", "--default", "wip", "--timeout", "200") == (
        2,
        "",
        "ht ask: timed out\n",
    )


def test_a_decline_is_a_cancel_and_json_gives_the_result(sibling, world, meanwhile):
    meanwhile(answer_next, world, "decline")
    ran = sibling("yesno", "--title", "Go?", "--timeout", "0", "--json")
    assert (ran.code, json.loads(ran.out)["action"]) == (3, "cancel")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_withdraws_the_question(spawn, world, how):
    asking = spawn("ht", "ask", "yesno", "--title", "Go?")
    question = next_question(world)
    asking.send_signal(how)
    assert asking.finish()[:2] == (130, "") and world.get(question)["status"] == "CANCELLED"


def test_only_a_person_with_a_fitting_value_answers(client, elicit, sibling, world):
    command = client.create_dialect("ht", {"kind": "confirm-command", "title": "rm -rf ./build"})
    text = client.create_dialect("ht", {"kind": "text", "title": "Name"})
    assert elicit("ht", "ask", "answer", command.id, "run").code == 1
    assert sibling("answer", command.id, "yes").code == sibling("answer", text.id, "").code == 1
    assert len(world.pending()) == 2


@pytest.mark.parametrize(
    "arguments",
    [[], ["yesno"], ["choice", "T"], ["choice", "T", "--choices", ","], ["text", "T", "--timeout", "5s"]],
)
def test_usage_errors_exit_1(sibling, world, arguments):
    assert sibling(*arguments)[:2] == (1, "") and world.pending() == []
