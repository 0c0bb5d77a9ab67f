"""What people type, and what the agent gets."""

from zoneinfo import ZoneInfo

import pytest

from elicit_app.errors import Invalid
from elicit_app.schema.compile import compile_form
from elicit_app.schema.decode import read_answer
from elicit_app.schema.scalars import Habits
from elicit_app.schema.summary import summarize
from tests.support.world import form

NUMBER, WHOLE, TEXT = {"type": "number"}, {"type": "integer"}, {"type": "string"}
EMAILS = {"type": "array", "items": {"type": "string", "format": "email"}}
MOMENT = {"type": "string", "format": "date-time"}


def read(field, *typed, required=("x",), zone="UTC", mark="."):
    schema = form(required, x=field)
    return read_answer(schema, compile_form(schema), {"f-0": list(typed)}, Habits(ZoneInfo(zone), mark))


@pytest.mark.parametrize(
    ("field", "typed", "value"),
    [
        (WHOLE, " 12 ", 12),
        (WHOLE, "0", 0),
        (WHOLE, "1\u202f200", 1200),
        (WHOLE, "1,234,567", 1234567),
        (WHOLE, "9007199254740993", 9007199254740993),
        (WHOLE, "１２", 12),
        (NUMBER, "2,5", 2.5),
        (NUMBER, "0,125", 0.125),
        (NUMBER, "1.234,5", 1234.5),
        (NUMBER, "1,234.5", 1234.5),
        (NUMBER, "−3", -3),
        (TEXT, "one\r\ntwo", "one\ntwo"),
        (TEXT, "  indented", "  indented"),
        ({"type": "string", "format": "email"}, " a@example.com ", "a@example.com"),
        (
            EMAILS,
            "a@example.com; b@example.com c@example.com",
            ["a@example.com", "b@example.com", "c@example.com"],
        ),
        (EMAILS, '"Ops, EU" <a@example.com>; Billing <b@example.com>', ["a@example.com", "b@example.com"]),
        ({"type": "array", "items": TEXT}, "Paris, TX", ["Paris, TX"]),
        ({"type": ["integer", "null"]}, "", None),
        ({}, '{"a": [1, null]}', {"a": [1, None]}),
    ],
)
def test_typing_gives_the_clean_value(field, typed, value):
    content = read(field, typed)
    assert content == {"x": value}
    assert type(content["x"]) is type(value)


@pytest.mark.parametrize(
    ("field", "typed", "cause"),
    [
        (NUMBER, "1,234", "could mean 1234 or 1.234"),
        (WHOLE, "1.000", "could mean 1000"),
        (WHOLE, "2.5", "whole number"),
        (WHOLE, "10²", "plain digits"),
        (NUMBER, "NaN", "Enter a number"),
        (NUMBER, "1e999", "more digits"),
        (NUMBER, "0.12345678901234567890123", "more digits"),
        ({**WHOLE, "maximum": 5}, "6", "Must be 5 or less"),
        ({"anyOf": [{**WHOLE, "minimum": 3}, {"type": "null"}]}, "1", "Must be 3 or more"),
        (TEXT, "   ", "required"),
        (TEXT, "a\x00b", "NUL"),
        (EMAILS, "nobody", "“nobody” is not an email address"),
        ({"enum": ["a"]}, "5", "options shown"),
        ({}, "{oops", "not valid JSON"),
    ],
)
def test_unreadable_typing_names_its_cause_once(field, typed, cause):
    with pytest.raises(Invalid) as refused:
        read(field, typed)
    [problem] = refused.value.problems
    assert problem.field.split(".")[0] == "x"
    assert cause in problem.message


def test_times_carry_the_offset_of_the_persons_zone():
    assert read(MOMENT, "2027-01-04T09:30", zone="Asia/Kolkata") == {"x": "2027-01-04T09:30:00+05:30"}
    assert read({**TEXT, "format": "time"}, "09:30", zone="Asia/Kolkata") == {"x": "09:30:00+05:30"}
    assert read({**MOMENT, "pattern": "Z$"}, "2027-01-04T09:30", zone="Asia/Kolkata") == {
        "x": "2027-01-04T04:00:00Z"
    }
    naive = "2027-01-04T09:30:00"
    assert read({**MOMENT, "default": naive}, naive, zone="Asia/Kolkata") == {"x": f"{naive}+05:30"}
    with pytest.raises(Invalid, match="clocks skip"):
        read(MOMENT, "2027-03-28T02:30", zone="Europe/Berlin")


@pytest.mark.parametrize(
    "field",
    [
        TEXT,
        {"anyOf": [WHOLE, {"type": "null"}]},
        {"type": "array", "prefixItems": [WHOLE, WHOLE], "minItems": 2},
        {"enum": ["a"]},
        EMAILS,
        form(["city"], city=TEXT),
        form(["city"], city=TEXT, insured={"type": "boolean"}),
        {"type": "object", "additionalProperties": TEXT},
    ],
)
def test_a_blank_optional_field_is_absent(field):
    assert read(field, "", required=()) == {}


def test_a_cleared_default_does_not_come_back():
    assert read({**EMAILS, "default": ["a@example.com"]}, "", required=()) == {"x": []}
    assert read({"type": ["integer", "null"], "default": 5}, "", required=()) == {"x": None}


def test_one_branch_of_a_union_is_never_sent_as_another():
    approve = {**form(["why"], why=TEXT), "title": "Approve"}
    schema = form(["x"], x={"anyOf": [approve, {**form(["why"], why=TEXT, until=TEXT), "title": "Postpone"}]})
    posted = {"f-0": ["1"], "f-0-o1-0": ["too risky"]}
    with pytest.raises(Invalid, match="take this for “Approve”"):
        read_answer(schema, compile_form(schema), posted)
    content = read_answer(schema, compile_form(schema), {**posted, "f-0-o1-1": ["May"]})
    assert summarize(compile_form(schema), content)[0].text.startswith("Postpone")


@pytest.mark.parametrize(
    ("typed", "value"), [("2,5", 2.5), ("12", 12), ("19.90", "19.90"), ("9" * 20, "9" * 20)]
)
def test_a_decimal_keeps_its_digits_and_its_limits(typed, value):
    schema = form(x={"anyOf": [{**NUMBER, "minimum": 0}, TEXT]})
    compiled = compile_form(schema)
    name = compiled.children[0].name
    assert repr(read_answer(schema, compiled, {name: [typed]})) == repr({"x": value})
    with pytest.raises(Invalid, match="Must be 0 or more"):
        read_answer(schema, compiled, {name: [f"-{typed}"]})


def test_a_gap_in_a_tuple_is_never_closed_up():
    schema = form(x={"type": "array", "prefixItems": [WHOLE, WHOLE]})
    assert read_answer(schema, compile_form(schema), {"f-0-0": ["1"]}) == {"x": [1]}
    with pytest.raises(Invalid, match=r"x\.0: Fill this in"):
        read_answer(schema, compile_form(schema), {"f-0-1": ["2"]})


def test_a_prefilled_time_keeps_its_spelling_wherever_it_moves():
    field = {"type": "array", "items": MOMENT, "default": ["2027-01-04T09:30:00Z", "2027-01-05T09:30:00.25Z"]}
    assert read(field, "2027-01-05T15:00", zone="Asia/Kolkata") == {"x": ["2027-01-05T09:30:00.25Z"]}
