"""Forms in a modal, through the real SDK."""

import json
import time

import pytest

from elicit_app.integrations.messengers.shown import READING_TIME
from elicit_app.protocol import builders
from tests.integrations.slack.block_kit import inputs, links, words
from tests.integrations.slack.member import outcome, shown
from tests.support.timing import eventually
from tests.support.world import form

pytestmark = pytest.mark.runs_once

PENDING = ("PENDING", None)
TEXT = {"type": "string"}
RELEASE = form(
    ["name", "replicas", "zones", "dry"],
    name={**TEXT, "title": "Name", "minLength": 3},
    replicas={"type": "integer", "title": "Replicas", "minimum": 0},
    ratio={"type": "number", "title": "Ratio", "default": 1.0},
    big={"type": "integer", "default": 2**53 - 1},
    zip={**TEXT, "default": "007"},
    notes={**TEXT, "default": "a < b\n  && c"},
    day={**TEXT, "format": "date", "title": "Day"},
    dry={"type": "boolean", "title": "Dry run", "default": True},
    level={"enum": [1, "2", True], "default": "2"},
    zones={"type": "array", "title": "Zones", "uniqueItems": True, "items": {"enum": ["eu", "us", "ap"]}},
    owner={**TEXT, "title": "Owner"},
    kind={"const": "release"},
)


def opened(world, member, label="Answer…", **fields):
    question, card = shown(world, member, **fields)
    member.press(card, label)
    member.dialog()
    return question


def test_problems_show_at_their_fields_and_types_and_defaults_are_kept(world, member):
    question = opened(world, member, schema=RELEASE)
    wrong = {"Name": "ab", "Replicas": "1,5", "Zones": ["eu"], "Owner": "ada 🎉"}
    problems, [link] = member.submit(wrong), links(member.dialog()["blocks"])
    assert problems.keys() == {"Name", "Replicas", "Owner"} and problems["Owner"].endswith(link)
    assert outcome(world, question) == PENDING

    right = {"Name": "src/__init__.py", "Replicas": "0", "Day": "2030-01-31", "Zones": ["ap", "eu"]}
    assert member.submit({**right, "Dry run": [], "Owner": "arn:aws:iam::1:root"}) == {}
    expected = {
        **{"name": "src/__init__.py", "replicas": 0, "ratio": 1.0, "big": 2**53 - 1, "zip": "007"},
        **{"notes": "a < b\n  && c", "day": "2030-01-31", "dry": False, "level": "2"},
        **{"zones": ["eu", "ap"], "owner": "arn:aws:iam::1:root", "kind": "release"},
    }
    assert json.dumps(world.get(question)["content"]) == json.dumps(expected)


def test_own_words_go_with_their_option_and_are_never_dropped(world, member):
    schema = builders.form({"db": builders.choice(["SQLite", "PostgreSQL"], other=True)})
    question = opened(world, member, "Answer in a form…", schema=schema)
    (choice, box), (typed, _) = inputs(member.dialog()).items()
    other = box["element"]["options"][-1]["text"]["text"]
    assert "only with its option" in member.submit({choice: ["SQLite"], typed: "DuckDB"})[typed]
    assert member.submit({choice: [other], typed: "DuckDB"}) == {}
    assert outcome(world, question) == ("ACCEPTED", {"db": "DuckDB"})


def test_a_red_form_takes_two_steps_on_the_same_words(world, member):
    question = opened(world, member, schema=form(["why"], why={**TEXT, "title": "Why"}), danger=True)
    assert member.submit({"Why": "Old"}).keys() == {"First of two steps"}
    assert "I understand" in str(member.deliver(member.submitting({"Why": "Old"}))["errors"])
    both = {"Why": "Old", "First of two steps": ["I understand"]}
    before = inputs(member.dialog())
    world.say("It also drops the backups.", about=question["id"])
    member.submit(both)
    text, after = words(member.dialog()["blocks"]), inputs(member.dialog())
    assert "have changed" in text and "drops the backups" in text
    kept = [label for label in after if after[label]["block_id"] == before[label]["block_id"]]
    assert kept == ["Why"]
    hasty = member.submitting(both)
    assert "only just changed" in str(member.deliver(hasty)["errors"])
    time.sleep(READING_TIME.total_seconds())
    assert "Nothing was sent" in str(member.deliver(hasty)["errors"])
    assert outcome(world, question) == PENDING
    assert member.submit(both) == {}
    assert outcome(world, question) == ("ACCEPTED", {"why": "Old"})


def test_a_form_for_a_question_that_has_closed_says_so(world, member):
    question = opened(world, member)
    world.respond(question, content={"answer": "first"})
    member.submit({"Answer": "second"})
    assert "already closed" in member.alert()
    assert outcome(world, question) == ("ACCEPTED", {"answer": "first"})


def test_an_open_form_does_not_outlast_the_right_to_answer(world, member):
    colleague = world.colleague()
    question = opened(world, member, assignees=[world.user])
    first, second = (member.submitting({"Answer": "oak"}) for _ in range(2))
    reassign = f"/elicitations/{question['id']}/reassign"
    world.person.post(reassign, json={"to": colleague.user}).raise_for_status()
    assert "assigned to other people" in words(member.deliver(first)["view"]["blocks"])
    colleague.person.post(reassign, json={"to": world.user}).raise_for_status()
    member.deliver(first)
    member.say("unlink")
    assert "not linked" in words(member.deliver(second)["view"]["blocks"])
    assert outcome(world, question) == PENDING


def test_a_form_that_has_outgrown_slack_gives_its_link(world, member):
    question = opened(world, member)
    world.say("Long. " * 1000, about=question["id"])
    member.submit({"Answer": "oak"})
    [link] = links(member.dialog()["blocks"])
    assert question["id"] in link and "Nothing was sent" in member.alert()
    assert outcome(world, question) == PENDING


def test_a_form_that_cannot_open_in_time_says_so(world, member, slack):
    _, card = shown(world, member)
    member.deliver(member.pressing(card, "Answer…", trigger_age=4))
    [note] = eventually(lambda: [one for one in slack.ephemerals if one["channel"] == member.conversation])
    assert "Press the button again" in note["text"]
