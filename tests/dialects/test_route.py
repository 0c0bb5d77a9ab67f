"""What all dialects share."""

from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elicit_app import dialects
from elicit_app.errors import Invalid
from elicit_app.protocol import Limits
from tests.dialects.attune_forms import FIELDS, definition, field
from tests.dialects.calls import ASKED, JUNK, post, refused
from tests.support.schemas import check_schema

QUESTION = {"kind": "text", "prompt": "A name?"}
SAMPLES = [
    *(("attune", {"form": definition(kind), "message": "m"}) for kind in FIELDS),
    ("claude", ASKED),
    ("ht", {"kind": "choice", "title": "?", "choices": [{"id": "a", "label": "A"}], "timeout_ms": 5}),
    ("omnis", {"kind": "multi", "prompt": "?", "choices": ["a", "b"], "default": "a", "allow_text": True}),
    ("unipi", {"question": "?", "options": [{"label": "a", "action": "new_session", "prefill": "p"}, "b"]}),
]


def spoiled(data, sample):
    """The sample, with one part of it replaced by junk."""
    node = copy = deepcopy(sample)
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5))):
            node[key] = data.draw(st.sampled_from(JUNK))
            return copy
        node = node[key]


@settings(max_examples=600)
@given(st.data(), st.sampled_from(SAMPLES))
def test_any_request_is_refused_in_its_own_terms_or_can_be_drawn(data, sample):
    try:
        question = dialects.question(sample[0], spoiled(data, sample[1]))
    except Invalid as error:
        assert all(problem.field and problem.message for problem in error.problems)
    else:
        assert check_schema(question["schema"], Limits()).kind == "group"


@pytest.mark.parametrize("dialect", dialects.NAMES)
def test_a_body_that_is_no_object_is_one_problem(world, dialect):
    assert refused(world, dialect, ["hello"]) == ["body"]


def test_a_limit_names_the_tools_own_parameter(world):
    many = [f"n{number}" for number in range(2001)]
    assert refused(world, "unipi", {"question": "Which?", "options": many}) == ["options"]
    board = field("triage", triage_items=[{"label": one} for one in many], dispositions=many, suggested=None)
    assert refused(world, "attune", {"form": definition(board)}) == ["form.fields"]


def test_an_idempotency_key_makes_one_card(world):
    key = {"headers": {"Idempotency-Key": "once"}}
    first, again = (post(world, "omnis", QUESTION, **key) for _ in range(2))
    assert (first.status_code, again.status_code, first.json()["id"]) == (201, 200, again.json()["id"])
    assert post(world, "omnis", {**QUESTION, "prompt": "Another?"}, **key).status_code == 409
    assert len(world.pending()) == 1


def test_without_a_chat_it_lands_in_the_default_one(world):
    assert world.agent.post("/ask/omnis/", json=QUESTION).json()["chat_id"] == world.chat_id


def test_who_may_ask_and_in_which_dialects(world):
    assert world.person.post("/ask/omnis", json=QUESTION).status_code == 403
    assert world.agent.post("/ask/omnis?chat_id=chat_elsewhere", json=QUESTION).status_code == 404
    unknown = post(world, "klingon", QUESTION)
    assert unknown.status_code == 404 and "unipi" in unknown.text
