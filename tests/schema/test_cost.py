"""Each way for a small schema or answer to cost much is refused by name, or is cheap."""

from functools import reduce

import pytest

from elicit_app.chat.cards import CardView, Viewer
from elicit_app.core import payloads
from elicit_app.errors import Invalid
from elicit_app.integrations.telegram.offer import Offer
from elicit_app.models import Elicitation
from elicit_app.protocol import Limits
from elicit_app.schema import keeping, summary, template, validate, work
from elicit_app.schema.compile import compile_form
from elicit_app.schema.controls import untouched
from elicit_app.schema.decode import read_answer
from elicit_app.schema.judge import accepts
from tests.admin.pages import QUESTIONS
from tests.support.conditional import BACKUP, TEXT
from tests.support.schemas import check_schema
from tests.support.team import signed_in
from tests.support.world import form

pytestmark = pytest.mark.runs_once

REF = {"$ref": "#/$defs/d"}
OPTIONS = [f"o{n}" for n in range(2000)]
FORM_STEPS, ANSWER_STEPS = "limit of 400000 form steps", "limit of 300000 answer steps"


def array(items, **more):
    return {"type": "array", "items": items, **more}


def repeated(definition, times=200, **more):
    return {**form(**{f"f{n}": REF for n in range(times)}), "$defs": {"d": definition}, **more}


def nested_unions(levels):
    branches = [{"type": "object", "required": [f"k{n}"]} for n in range(6)]
    return form(
        x=reduce(lambda inner, _: {"properties": {"x": inner}, "anyOf": branches}, range(levels), TEXT)
    )


def chain(links):
    rules = [{"if": {"required": [f"f{n}"]}, "then": form(**{f"f{n + 1}": TEXT})} for n in range(links)]
    return {**form(f0=TEXT), "allOf": rules}


def problems(field, value):
    schema = {**form(x=field), "$defs": {"d": EXPRESSION}}
    return validate.problems(schema, check_schema(schema, Limits()), {"x": value})


def negated(times, value):
    return reduce(lambda inner, _: {"op": "not", "x": inner}, range(times), value)


EXPRESSION = {"anyOf": [*(form(op={"const": op}, x=REF) for op in ("and", "or", "not")), TEXT]}
NUMBERED = {"oneOf": [{"const": n, "title": f"Number {n}"} for n in range(2000)]}
WIDE = repeated({"enum": list(range(2000))})


@pytest.mark.parametrize(
    ("schema", "limit"),
    [
        pytest.param(WIDE, FORM_STEPS, id="options by reference"),
        pytest.param(repeated({**TEXT, "description": "a" * 100_000}), FORM_STEPS, id="words by reference"),
        pytest.param(nested_unions(12), FORM_STEPS, id="nested unions"),
        pytest.param(chain(150), FORM_STEPS, id="chain of rules"),
        pytest.param(
            form(**{f"f{n}": {"pattern": rf"\p{{L}}{{{n}}}"} for n in range(200)}), FORM_STEPS, id="patterns"
        ),
        pytest.param(form([f"f{n}" for n in range(5000)]), "limit of 200 fields", id="required names"),
        pytest.param(
            form(x={"anyOf": [{"enum": OPTIONS}, {"enum": [1]}]}), "limit of 2000 options", id="enums"
        ),
    ],
)
def test_a_costly_form_is_refused_by_name(schema, limit):
    with pytest.raises(Invalid, match=limit):
        check_schema(schema, Limits())


@pytest.mark.parametrize(
    "schema",
    [
        form(
            x={"oneOf": [{"const": one, "title": one, "description": "About it. " * 10} for one in OPTIONS]}
        ),
        repeated({"enum": OPTIONS[:20], "description": "About it."}),
        form(
            x=array(
                form(a=TEXT, b=TEXT, c=TEXT, d=TEXT),
                default=[dict.fromkeys("abcd", one) for one in OPTIONS[:300]],
            )
        ),
    ],
    ids=["options", "fields", "rows"],
)
def test_a_large_ordinary_form_is_drawn_whole(schema):
    assert "json" not in {field.kind for field in check_schema(schema, Limits()).walk()}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (REF, negated(30, "a")),
        (array({"oneOf": [{"const": one} for one in OPTIONS]}, uniqueItems=True), OPTIONS),
        (array({"enum": list(range(2000))}, uniqueItems=True), list(range(2000))),
        (array(BACKUP), [{"backup": True, "keep_days": 1}] * 5000),
        (
            {**TEXT, "pattern": "^data:image/(png|jpeg);base64,[A-Za-z0-9+/]+={0,2}$"},
            "data:image/png;base64," + "a" * 10**6,
        ),
        ({**TEXT, "pattern": r"^(?!\s*$).{1,5000}$"}, "a" * 5000),
        ({**TEXT, "pattern": r"(?=.*\d)(?=.*[A-Z])"}, "a" * 5000 + "A1"),
        (array(NUMBERED, uniqueItems=True), list(range(2000))),
        ({"pattern": r"\bTICKET-\d+\b"}, "word " * 2000 + "TICKET-1"),
        ({"pattern": r"^https?://[-\w.]{1,256}\.\w{1,6}\b([-\w./?=&]*)$"}, "https://a.co/" + "a" * 3000),
    ],
    ids=["deep", "options", "numbers", "rows", "file", "length", "lookaheads", "titled ids", "word", "link"],
)
def test_a_large_ordinary_answer_is_taken(field, value):
    assert problems(field, value) == []


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ({"pattern": r"(?=.*\d)(?=.*[A-Z])"}, "a" * 50_000),
        ({"pattern": r"^(?=a)(a|aa)+\1$"}, "a" * 40 + "!"),
        ({"not": {"pattern": r"^(?=a)(a|aa)+\1$"}}, "a" * 40 + "!"),
        ({"patternProperties": {r"^(?=a)(a|aa)+\1$": False}}, {"a" * 40 + "!": 1}),
        ({"pattern": "(.{0,30}){30}x"}, "ab" * 50_000),
        (array({"oneOf": [{"const": one} for one in OPTIONS]}), ["o1999"] * 20_000),
        (array({"enum": [n + 0.5 for n in range(2000)]}), [1999.5] * 8000),
        (array({}, uniqueItems=True), [10**30 + n for n in range(2000)]),
        ({"pattern": r"\b.*x"}, "a " * 20_000),
    ],
    ids=["rescans", "gives up", "negated", "name", "states", "picks", "fractions", "long numbers", "words"],
)
def test_a_costly_answer_is_refused_by_name(field, value):
    with pytest.raises(Invalid, match=ANSWER_STEPS):
        problems(field, value)


@pytest.mark.parametrize(
    ("field", "value", "where"),
    [
        (REF, negated(30, 1), ["x"]),
        (form(["z"], y=array(TEXT), z=TEXT), {"y": ["a"] * 9000}, ["x.z"]),
        ({"anyOf": [array(form(n=TEXT)), {"type": "null"}]}, [*[{"n": "a"}] * 3000, {"n": 1}], ["x.3000.n"]),
        ({"type": "object", "propertyNames": {"maxLength": 1}}, dict.fromkeys(OPTIONS, "a" * 20), ["x"]),
    ],
    ids=["recursion", "beside a long list", "last row", "names"],
)
def test_a_wrong_answer_with_too_many_errors_to_list_is_still_placed(field, value, where):
    assert [problem.field for problem in problems(field, value)] == where


def test_many_numbered_options_are_judged_as_a_union():
    assert [bool(problems(NUMBERED, one)) for one in (7, 7.0, 2000, True, "7")] == [False] * 2 + [True] * 3
    assert not accepts({"oneOf": [*NUMBERED["oneOf"], {"const": 7}]}, 7)
    assert accepts({**NUMBERED, "not": {"$ref": "#/oneOf/7"}}, 8)


def test_rows_that_are_edited_as_json_stay_read_only():
    rows = [{"id": one, "ok": True} for one in OPTIONS[:400]]
    field = array(form(id={**TEXT, "readOnly": True}, ok={"type": "boolean"}), default=rows)
    assert compile_form(form(x=field)).children[0].kind == "json"
    assert problems(field, [{"id": "o7", "ok": False}]) == []
    assert [problem.field for problem in problems(field, [{"id": "other", "ok": True}])] == ["x.0.id"]


def test_rows_too_many_to_keep_read_only_are_refused(monkeypatch):
    monkeypatch.setattr(work, "limits", Limits(form_steps=40_000))

    def check(cell):
        row = form(id=cell, **dict.fromkeys("abcdefghij", TEXT))
        return check_schema(form(x=array(row, default=[{"id": "a"}] * 100)), work.limits)

    assert check(TEXT).children[0].kind == "json"
    with pytest.raises(Invalid, match="form steps"):
        check({**TEXT, "readOnly": True})


@pytest.mark.parametrize("limits", [Limits(form_steps=20_000), Limits(answer_steps=22_000)])
def test_a_list_beside_conditions_is_read_as_it_was_drawn(monkeypatch, limits):
    monkeypatch.setattr(work, "limits", limits)
    rows = [{"a": one} for one in OPTIONS[:120]]
    schema = {**form(x=array(form(a=TEXT), default=rows)), "allOf": chain(1)["allOf"]}
    compiled = compile_form(schema)
    posted, name = untouched(compiled), compiled.children[0].name
    posted[name] = [posted[name][0].replace('"o0"', '"edited"')]
    assert read_answer(schema, compiled, posted) == {"x": [{"a": "edited"}, *rows[1:]]}


def test_what_is_kept_is_bounded_by_what_it_cost():
    made = []
    make = keeping.up_to(100)(lambda name, steps: (made.append(name), steps))
    for name, steps in [("a", 40), ("b", 40), ("a", 40), ("c", 40), ("a", 40), ("b", 40)]:
        make(name, steps)
    assert made == ["a", "b", "c", "b"]


def test_many_picks_are_put_into_words():
    compiled = compile_form(form(x=array({"enum": OPTIONS})))
    assert summary.summarize(compiled, {"x": ["o1999"] * 20_000})[0].text == ", ".join(["o1999"] * 20_000)


def test_the_longest_chain_of_rules_that_is_taken_can_be_answered():
    with pytest.raises(Invalid, match=FORM_STEPS):
        check_schema(chain(60), Limits())
    compiled = check_schema(chain(55), Limits())
    posted = {field.name: ["a"] for field in compiled.walk() if field.kind == "text"}
    assert len(read_answer(chain(55), compiled, posted)) == 56


def test_posted_rows_are_taken_up_to_the_budget():
    schema = form(x=array(BACKUP))
    compiled = compile_form(schema)

    def answer(rows):
        return read_answer(schema, compiled, {compiled.children[0].name: OPTIONS[:rows]})

    assert answer(300) == {"x": [{"backup": False}] * 300}
    with pytest.raises(Invalid, match=ANSWER_STEPS):
        read_answer(schema, compiled, {compiled.children[0].name: list(map(str, range(50_000)))})


def test_a_slot_cannot_multiply_a_template():
    with pytest.raises(Invalid, match="body limit"):
        template.cast({"message": "{a}" * 200}, ["a"], {"a": "a" * 10_000})


def stored(team, schema):
    """As if it had been asked before there were limits."""
    question = team.ask()
    Elicitation.objects.filter(pk=question.id).update(schema=schema)
    return Elicitation.objects.get(pk=question.id)


def pages(team, root, question):
    paths = [
        (signed_in(team.person), f"/chats/{team.chat.id}"),
        (root, QUESTIONS),
        (root, f"{QUESTIONS}{question.id}/change/"),
    ]
    return [client.get(path).text for client, path in paths]


def test_a_stored_costly_form_opens_plain_and_is_judged_as_strictly(team, root):
    question = stored(team, {**WIDE, "x-elicit": {"command": "rm -r build"}})
    chat, _, admin = pages(team, root, question)
    for page in (chat, admin):
        assert "too large to draw" in page and "rm -r build" in page and len(page) < 200_000
    assert Offer(question).kind == "link"
    for wrong in ({"f1": 2000}, {"other": 1}):
        with pytest.raises(Invalid):
            team.respond(question, content=wrong)
    compiled = payloads.card(question).form
    team.respond(question, content=read_answer(question.schema, compiled, {compiled.name: ['{"f1": 7}']}))
    assert all("{&quot;f1&quot;: 7}" in page for page in pages(team, root, question))


def test_a_stored_costly_form_takes_the_fields_of_its_conditions(team):
    assert team.respond(stored(team, chain(150)), content={"f0": "a", "f1": "b"}).status == "ACCEPTED"


@pytest.mark.parametrize(
    "field",
    [{"readOnly": True, "default": 1}, {"oneOf": [{"const": 2, "x-elicit": {"action": "end_turn"}}]}],
)
def test_one_that_needs_its_fields_to_be_judged_can_only_be_declined(team, field):
    question = stored(team, {**WIDE, "properties": {**WIDE["properties"], "x": field}})
    with pytest.raises(Invalid, match=FORM_STEPS):
        team.respond(question, content={"x": 2})
    assert team.respond(question, "decline").status == "DECLINED"


@pytest.mark.parametrize(("cell", "shown"), [(TEXT, "s3cret"), ({**TEXT, "writeOnly": True}, "••••••••")])
def test_a_stored_costly_answer_opens_as_json_and_keeps_its_secrets(team, root, monkeypatch, cell, shown):
    question = team.ask(schema=form(x=array(form(pin=cell), default=[{}])))
    team.respond(question, content={"x": [{"pin": "s3cret"}] * 100})
    monkeypatch.setattr(work, "limits", Limits(answer_steps=500))
    [line] = payloads.card(question).outcome.answers
    assert line.label == "Answer" and shown in line.text
    assert [change["field"] for change in payloads.elicitation(question).changes] == ["x"]
    assert all(("s3cret" in page) == (shown == "s3cret") for page in pages(team, root, question))


def test_a_card_of_2000_options_is_small(team):
    assert len(CardView(team.ask(schema=form(x={"enum": OPTIONS})), Viewer(team.answerer)).render()) < 700_000
