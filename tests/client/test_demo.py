import json
from typing import get_args

import pytest

from elicit_app.cli.demo import TOUR
from elicit_app.schema.compile import compile_form
from elicit_app.schema.fields import Kind
from tests.client.commands import answer_next, next_question
from tests.support.server import eventually

pytestmark = pytest.mark.runs_once


def test_the_tour_asks_every_control_without_a_warning(elicit, world):
    ran = elicit("demo", "--no-wait")
    asked = world.pending()
    assert (ran.code, ran.err, len(asked)) == (0, "", len(dict(TOUR)))
    drawn = {field.kind for one in asked if one["schema"] for field in compile_form(one["schema"]).walk()}
    assert drawn == set(get_args(Kind))
    assert [file["name"] for one in asked for file in one["attachments"]] == ["gateway.log"]


def test_it_repeats_answers_back_until_it_is_cancelled(spawn, world):
    demo = spawn("demo", "choice", "text", "command", "url")
    question = next_question(world)
    world.person.post(f"/chats/{world.chat_id}/messages", json={"text": "Why?", "about": question["id"]})
    eventually(lambda: len(world.get(question)["thread"]) == 2, timeout=60)
    answer_next(world, content={"region": "eu"})
    answer_next(world, "decline")
    answer_next(world, "cancel")
    ran = demo.finish()
    assert ran.code == 3 and world.pending() == []
    assert [json.loads(line)["status"] for line in ran.out.splitlines()] == [
        "ACCEPTED",
        "DECLINED",
        "CANCELLED",
    ]
    assert "You answered:\nRegion: Frankfurt" in [one["text"] for one in world.messages()]


def test_a_rule_that_is_taken_on_the_tour_decides_its_next_call_and_not_the_red_one(spawn, person, world):
    demo = spawn("demo", "call", "rule", "risky-call")
    [offered] = next_question(world)["offered_rules"]
    person.create_rule(**offered, expires_in=600)
    answer_next(world, arguments={"command": "uv run pytest -x"})
    assert answer_next(world, "decline")["danger"] and demo.finish().code == 0
    said = [one["text"] for one in world.messages()]
    assert "You approved it. I would run: uv run pytest -x" in said
    assert "Your rule approved it, so you were not asked. I would run: uv run pytest tests/refunds" in said
