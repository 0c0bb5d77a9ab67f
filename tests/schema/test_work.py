"""Work follows size. It is counted in function calls and bytes, apart from the steps that the code counts."""

import json
import sys

import pytest
from django.template.loader import render_to_string

from elicit_app.cards.inputs import Inputs
from elicit_app.errors import Invalid
from elicit_app.protocol import Limits
from elicit_app.schema import answers, changes, short_replies, summary, validate, work
from elicit_app.schema.controls import untouched
from elicit_app.schema.decode import read_answer
from tests.support.conditional import BACKUP, TEXT, when
from tests.support.schemas import check_schema
from tests.support.unruly import Unruly
from tests.support.world import form

pytestmark = pytest.mark.runs_once

# Low, so that they are soon reached.
LIMITS = Limits(form_steps=20_000, answer_steps=10_000)


def counted(task, *arguments):
    """The calls that it makes, and its result or its refusal."""
    calls = 0

    def count(frame, event, _):
        nonlocal calls
        calls += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        result = task(*arguments)
    except Invalid as refusal:
        result = refusal
    finally:
        sys.setprofile(None)
    return calls, result


def drawn(compiled):
    context = {"inputs": Inputs("plain").of_form(compiled), "group": compiled, "prefix": "p", "view": None}
    return render_to_string("elicit/cards/fields.html", context)


def in_words(compiled, content):
    readers = (summary.summarize, changes.changes, answers.masked)
    return [read(compiled, content) for read in readers], len(answers.picks(compiled, content))


@pytest.fixture(autouse=True, scope="module")
def templates_are_loaded():
    drawn(
        check_schema(form(a=TEXT, b={"enum": [1]}, c={"items": BACKUP}, d={"items": form(e=TEXT)}), Limits())
    )


@pytest.mark.parametrize("seed", range(40))
def test_no_schema_or_answer_gets_past_its_budget(seed, monkeypatch):
    monkeypatch.setattr(work, "limits", LIMITS)
    unruly = Unruly(seed, scale=200)
    schema = unruly.form()
    calls, compiled = counted(check_schema, schema, LIMITS)
    assert calls < 10 * LIMITS.form_steps
    if isinstance(compiled, Invalid):
        return
    calls, html = counted(drawn, compiled)
    assert calls < 10 * LIMITS.form_steps and len(html) < 15 * LIMITS.form_steps
    content, posted = unruly.value(schema, schema, 8), unruly.post(compiled)
    for given, task, *arguments in (
        (content, validate.problems, schema, compiled, content),
        (posted, read_answer, schema, compiled, posted),
        *([(content, in_words, compiled, content)] if isinstance(content, dict) else []),
    ):
        calls, result = counted(task, *arguments)
        most = 10 * LIMITS.answer_steps + 5 * len(json.dumps(given))
        assert calls < most and len(str(result)) < most


def names(count):
    return [f"n{n}" for n in range(count)]


def choices(count, **more):
    return {"type": "array", "items": {"enum": names(count)}, **more}


@pytest.mark.parametrize(
    "make",
    [
        lambda n: form(x={"enum": names(n), "default": "n1", "x-elicit": {"recommended": "n2"}}),
        lambda n: form(x=choices(n, default=names(n)[::-1], **{"x-elicit": {"recommended": names(n)}})),
        lambda n: form(x=choices(n, **{"x-elicit": {"widget": "ranking", "recommended": names(n)[::-1]}})),
        lambda n: form(x={"type": "array", "items": TEXT, "default": names(n)}),
        lambda n: form(x={"items": form(pick={"enum": names(n)}), "default": [{"pick": "n1"}] * n}),
        lambda n: form(**{name: {**TEXT, "default": "a"} for name in names(n)}),
        lambda n: {
            **form(x={"enum": names(n), "default": "n1"}),
            "allOf": [{"if": when(x=name), "then": form(**{name: TEXT})} for name in names(n // 2)],
        },
    ],
    ids=["choice", "checkboxes", "ranking", "list", "table", "fields", "rules"],
)
def test_four_times_the_size_is_at_most_five_times_the_work(make):
    def trip(schema):
        compiled = check_schema(schema, Limits())
        drawn(compiled)
        short_replies.keys(schema, compiled, two_step=False, message="Which?")
        in_words(compiled, read_answer(schema, compiled, untouched(compiled)))

    (small, refusal), (large, other_refusal) = (counted(trip, make(size)) for size in (40, 160))
    assert (refusal, other_refusal) == (None, None)
    assert large < 5 * small
