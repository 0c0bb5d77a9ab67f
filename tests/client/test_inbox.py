"""`elicit inbox` with numbered prompts, as it runs without a terminal."""

import pytest

from elicit_app.cli.demo import TOUR
from elicit_app.cli.inbox.prompts import Lines
from tests.support.calls import shell
from tests.support.world import CONFIRMATION, form

pytestmark = pytest.mark.runs_once

QUESTIONS = dict(TOUR)


@pytest.fixture
def inbox(elicit, world):
    def run(*lines, arguments=()):
        typed = "".join(f"{line}\r\n" for line in lines).encode()
        ran = elicit("inbox", *arguments, stdin=typed, ELICIT_USER_KEY=world.user_key, TZ="Asia/Kolkata")
        assert ran.code == 0, ran.err
        return ran.out

    return run


@pytest.fixture
def by_hand(monkeypatch):
    """The lines stand for a person, who reads a refusal before typing the next."""
    monkeypatch.setattr(Lines, "is_script", False)


@pytest.mark.parametrize(
    ("kind", "lines", "content"),
    [
        ("choice", ["", "9", "1,2", "y", "2"], {"region": "us"}),
        ("choice", ["singapore"], {"region": "ap"}),
        ("text", ["", "/usr/local"], {"answer": "/usr/local"}),
        ("multi-select", ["", "1, 3"], {"checks": ["Unit tests", "Load test"]}),
        ("type-your-own", ["3", "syslog", "y"], {"format": "syslog"}),
        ("note", ["2", "Shorter", "1"], {"verdict": "revise", "changes": "Shorter"}),
        ("compact", ["n"], {"rerun": "No"}),
        ("decision", ["go"], {"queue": "table"}),
        (
            "fields",
            ["Oak", "99", "2,5", "n", "", "4", "y"],
            {"name": "Oak", "replicas": 4, "budget": 2.5, "announce": False},
        ),
        (
            "dates",
            ["2027-01-04", "2027-01-04T09:30", "", "y"],
            {"freeze": "2027-01-04", "start": "2027-01-04T09:30:00+05:30"},
        ),
        (
            "list",
            ["a@example.com, b@example.com", ""],
            {"recipients": ["a@example.com", "b@example.com"]},
        ),
        ("nested", ["", "1", "3", "", "6432", "y"], {"database": {"host": "db.internal", "port": 6432}}),
        ("union", ["2", "ops", "y"], {"alert": {"kind": "chat", "room": "ops"}}),
        ("ranking", ["3"], {"priorities": ["More currencies", "Refunds", "Faster reports"]}),
        (
            "assumptions",
            ["1", "3", "Two minutes", "y"],
            {"assumptions": {"currency": "accept", "downtime": {"edit": "Two minutes"}}},
        ),
        ("status", ["", "y"], {}),
        ("url", ["y"], {}),
        ("command", ["I understand", "run"], {}),
        ("consequences", ["i understand", "Confirm"], {}),
    ],
)
def test_replies_become_typed_content(inbox, world, kind, lines, content):
    question = world.ask(**QUESTIONS[kind])
    shown = inbox(*lines)
    done = world.get(question)
    assert (done["content"], done["channel"]) == (content, "terminal"), shown


@pytest.mark.parametrize(
    ("question", "lines"),
    [
        (QUESTIONS["command"], ["", "y", "1", "go", "run", "I understand", "", "y", "1", "I understand"]),
        ({**QUESTIONS["decision"], "danger": True}, ["y", "1", "1", "y"]),
        ({"schema": CONFIRMATION}, ["", "maybe"]),
        (QUESTIONS["approve-with-edits"], ["", "", "", ""]),
        (QUESTIONS["handoff"], ["2", "3"]),
        ({"schema": form(["checks"], checks={"type": "array", "items": {"enum": ["a", "b"]}})}, [""]),
    ],
)
def test_stray_replies_and_the_end_of_input_send_nothing(inbox, world, question, lines):
    asked = world.ask(**question)
    assert "still waiting" in inbox(*lines) and world.get(asked)["status"] == "PENDING"


def test_the_slash_commands(inbox, world):
    asked = [world.ask(f"Question {number}?", schema=CONFIRMATION) for number in range(7)]
    lines = ["/help", "/decline Too risky", "/cancel", "/skip", "/snooze", "/ask Why?"]
    shown = inbox(*lines, "/comment Go slowly", "y", "n")
    assert [(one["status"], one["comment"]) for one in map(world.get, asked)] == [
        ("DECLINED", "Too risky"),
        ("CANCELLED", None),
        *[("PENDING", None)] * 3,
        ("ACCEPTED", "Go slowly"),
        ("DECLINED", None),
    ]
    assert "2 left for later" in shown
    world.say("To save money.", about=asked[4]["id"])
    assert "│ To save money." in inbox("/quit", arguments=[asked[4]["id"]])


def test_a_script_goes_on_to_the_next_question_when_a_snooze_is_refused(elicit, world):
    asked = world.ask(schema=CONFIRMATION, expires_in=1200), world.ask(schema=CONFIRMATION)
    ran = elicit("inbox", stdin=b"/snooze\ny\n", ELICIT_USER_KEY=world.user_key)
    assert ran.code == 0 and f"{asked[0]['id']} stays in the inbox" in ran.err
    assert [world.get(one)["status"] for one in asked] == ["PENDING", "ACCEPTED"]


@pytest.mark.parametrize("command", ["/snooze 30m", "/snooze 0", "/ask"])
def test_a_script_stops_at_a_command_that_cannot_put_the_question_off(elicit, world, command):
    world.ask(schema=CONFIRMATION), world.ask(schema=CONFIRMATION)
    ran = elicit("inbox", stdin=f"{command}\ny\n".encode(), ELICIT_USER_KEY=world.user_key)
    assert ran.code == 1 and "still waiting" in ran.err
    assert len(world.pending()) == 2


def test_a_script_stops_when_the_card_changes(elicit, world, monkeypatch):
    question, ask = world.ask(schema=CONFIRMATION), Lines.ask

    def interrupted(self, prompt):
        monkeypatch.setattr(Lines, "ask", ask)
        world.say("Production too", about=question["id"])
        return ask(self, prompt)

    monkeypatch.setattr(Lines, "ask", interrupted)
    ran = elicit("inbox", stdin=b"y\ny\n", ELICIT_USER_KEY=world.user_key)
    assert ran.code == 1 and world.get(question)["status"] == "PENDING"


@pytest.mark.usefixtures("by_hand")
def test_a_person_whose_snooze_is_refused_is_asked_again(inbox, world):
    question = world.ask(schema=CONFIRMATION, expires_in=1200)
    shown = inbox("/snooze x", "/snooze", "y")
    assert "! Give a number of minutes" in shown
    assert "! Not snoozed: it would expire first. Its deadline is in 19 minutes." in shown
    assert world.get(question)["status"] == "ACCEPTED"


@pytest.mark.usefixtures("by_hand")
def test_a_snooze_that_leaves_no_time_to_answer_is_refused(inbox, world):
    world.ask(schema=CONFIRMATION, expires_in=1200)
    shown = inbox("/snooze 16", "/snooze 14")
    assert "! Not snoozed: it would come back with under 5 minutes left." in shown
    assert shown.count("Snoozed until") == 1


def test_a_default_is_never_read_as_a_command(inbox, world):
    question = world.ask(schema=form(path={"type": "string", "default": "/ask me"}))
    inbox("")
    assert world.get(question)["content"] == {"path": "/ask me"}


def test_a_handoff_shows_its_prefill_first(inbox, world):
    question = world.ask(**QUESTIONS["handoff"])
    assert "│ Plan partial refunds" in inbox("2", "1")
    assert world.get(question)["handoff"]["launch"] == "compact"


def test_a_rich_form_gives_its_link(inbox, world):
    assert world.ask(**QUESTIONS["rows"])["link"] in inbox()


def test_a_command_hides_nothing(inbox, world):
    world.ask(schema={**form(), "x-elicit": {"command": "ls\u00a0-l\r\n\u200drm x"}})
    assert "│ ls<U+00A0>-l<U+000D>\n│ <U+200D>rm x" in inbox()


def test_a_reply_that_comes_too_late_is_told_so(spawn, world):
    question = world.ask()
    answering = spawn("inbox", ELICIT_USER_KEY=world.user_key)
    assert any("Go ahead?" in line for line in answering.stdout)
    world.agent.post(f"/elicitations/{question['id']}/cancel", json={})
    assert "not taken" in answering.finish("yes\n").out


def test_a_byte_order_mark_is_no_part_of_a_reply(inbox, world):
    question = world.ask()
    inbox("\ufeffGrüße")
    assert world.get(question)["content"] == {"answer": "Grüße"}


@pytest.mark.parametrize("reply", ["Grüße".encode("latin1"), "Привет".encode("utf-16-le")])
def test_the_line_after_an_unreadable_reply_answers_nothing(elicit, world, reply):
    world.ask("Greeting?"), world.ask("Drop it?", schema=CONFIRMATION)
    ran = elicit("inbox", stdin=reply + b"\ny\ny\n", ELICIT_USER_KEY=world.user_key)
    assert ran.code == 1 and "not UTF-8" in ran.err
    assert len(world.pending()) == 2


@pytest.mark.usefixtures("by_hand")
def test_words_that_arrive_during_the_prompt_are_shown_before_a_yes_counts(inbox, world, monkeypatch):
    question = world.ask(schema=CONFIRMATION)
    ask = Lines.ask

    def interrupted(self, prompt):
        monkeypatch.setattr(Lines, "ask", ask)
        world.say("Production too", about=question["id"])
        return ask(self, prompt)

    monkeypatch.setattr(Lines, "ask", interrupted)
    printed = inbox("y", "n")
    assert printed.index("the words on this card have changed") < printed.index("Production too")
    assert world.get(question)["status"] == "DECLINED"


def test_a_closed_question_shows_the_words_that_were_accepted(inbox, world):
    question = world.ask(schema=CONFIRMATION)
    scope = world.say("Only staging", about=question["id"])
    world.respond(question)
    world.agent.patch(f"/chats/{world.chat_id}/messages/{scope['id']}", json={"text": "Production too"})
    before, after = inbox(arguments=[question["id"]]).split("Changes since")
    assert "│ Only staging" in before and "Production" not in before and "│ Production too" in after


@pytest.mark.parametrize("reply", ["y", "1"])
def test_all_that_a_first_reply_sends_is_shown_before_it(inbox, world, reply):
    go = {"enum": ["now", "later"], "x-elicit": {"recommended": "now"}}
    question = world.ask(
        schema=form(["go"], go=go, target={"const": "production", "description": "Logs all out"})
    )
    before_any_prompt = inbox(reply).split("> ")[0]
    assert "production" in before_any_prompt and "Logs all out" in before_any_prompt
    assert world.get(question)["content"] == {"go": "now", "target": "production"}


@pytest.mark.usefixtures("by_hand")
def test_what_was_typed_survives_a_change_to_the_card(inbox, world, monkeypatch):
    question = world.ask()
    ask = Lines.ask

    def interrupted(self, prompt):
        monkeypatch.setattr(Lines, "ask", ask)
        world.say("One more thing", about=question["id"])
        return ask(self, prompt)

    monkeypatch.setattr(Lines, "ask", interrupted)
    inbox("/comment Noted", "A long answer", "")
    answered = world.get(question)
    assert (answered["content"], answered["comment"]) == ({"answer": "A long answer"}, "Noted")


class TestOnAServerOfItsOwn:
    @pytest.fixture
    def server(self, start_server):
        """A spoiled question makes the search index log a traceback, at any later time."""
        return start_server()

    def test_a_question_that_cannot_be_described_is_passed_over_with_its_link(self, inbox, world):
        bad, good = world.ask("Bad", schema=CONFIRMATION), world.ask("Good", schema=CONFIRMATION)
        spoiled = {**CONFIRMATION, "x-elicit": {"consequences": [7]}}
        world.server.django(f"Elicitation.objects.filter(pk={bad['id']!r}).update(schema={spoiled!r})")
        assert bad["link"] in inbox("y")
        assert (world.get(bad)["status"], world.get(good)["status"]) == ("PENDING", "ACCEPTED")


@pytest.mark.usefixtures("by_hand")
def test_a_call_takes_one_step_and_a_risky_one_two(inbox, world):
    plain, risky = (world.ask("", call=shell(command)) for command in ("git status", "rm -rf build"))
    shown = inbox("y", "y")
    assert "│ git status" in shown and "! Risky: rm -rf build" in shown
    assert [world.get(one)["arguments"] for one in (plain, risky)] == [{"command": "git status"}, None]
