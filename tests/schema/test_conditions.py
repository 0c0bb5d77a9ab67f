"""Which fields apply, and that it is what the validator holds."""

from dataclasses import replace

import pytest

from elicit_app.errors import Invalid
from elicit_app.protocol import Limits
from elicit_app.schema import validate
from elicit_app.schema.changes import changes
from elicit_app.schema.decode import answer_of
from elicit_app.schema.reading import Reading
from elicit_app.schema.scalars import Habits
from tests.support.conditional import BACKUP, NARROWED, PURGE, TEXT, VIA, ZONE, when
from tests.support.schemas import check_schema
from tests.support.world import form

BOX = {"type": "boolean"}


def filled(schema, **typed):
    """The reading once each value has been entered, in turn, in the field that then has its key."""
    compiled = check_schema(schema, Limits())
    posted = {}
    for key, value in typed.items():
        [field] = [one for one in Reading(compiled, posted, Habits()).fields_of(compiled) if one.key == key]
        picks = [str(option.index) for option in field.options if option.value == value]
        posted[field.name] = picks or [value]
    return Reading(compiled, posted, Habits())


def shown(reading):
    """Each key, with `*` if it is required, and with its options' labels if it has any."""
    return " ".join(
        f"{field.key}{'*' * field.required}{'|'.join(['', *(option.label for option in field.options)])}"
        for field in reading.fields_of(reading.form)
    )


def present(key, **values):
    return {**when(**values), "required": [key]}


CHAIN = {
    **form(a=BOX),
    "allOf": [
        {"if": present("a", a=True), "then": form(b={**BOX, "default": True})},
        {"if": present("b", b=True), "then": form(["c"], c=TEXT)},
    ],
}
EITHER = {
    **form(a=TEXT, b=TEXT),
    "dependentSchemas": {"a": {"not": {"required": ["b"]}}, "b": form(a=False)},
}
TAGGED = {
    **form(pay=BOX),
    "if": when(pay=True),
    "then": {"oneOf": [form(["by"], by={"const": "card"}, last4=TEXT), form(["by"], by={"const": "cash"})]},
}
UNTAGGED = {
    **form(call=BOX),
    "if": when(call=True),
    "then": {"anyOf": [form([key], **{key: TEXT}) for key in "ab"]},
}
REFERRED = {
    **form(n={"type": "integer"}),
    "$defs": {"big": {"allOf": [form(["n"], n={"minimum": 10}), form(n={"minimum": 5})]}},
    "if": {"$ref": "#/$defs/big"},
    "then": form(why=TEXT),
}
GIFT = {**form(gift=BOX, card=TEXT), "dependentRequired": {"gift": ["card"]}}


@pytest.mark.parametrize(
    ("schema", "typed", "fields"),
    [
        (VIA, {}, "via*|none|mail"),
        (VIA, {"via": "mail"}, "via*|none|mail to*"),
        (ZONE, {}, "cloud*|aws|gcp"),
        (ZONE, {"cloud": "gcp"}, "cloud*|aws|gcp zone*|g1|g2"),
        # With no cloud, the validator finds nothing wrong with it, and so holds the `then`.
        ({**ZONE, "required": []}, {}, "cloud|aws|gcp zone*|a1|a2"),
        ({**ZONE, "required": ["cloud", "zone"]}, {}, "cloud*|aws|gcp"),
        (CHAIN, {}, "a"),
        (CHAIN, {"a": "on"}, "a b c*"),
        (CHAIN, {"a": "on", "b": ""}, "a b"),
        (NARROWED, {"air": "on"}, "size|Small|Medium air"),
        (EITHER, {"a": "1"}, "a"),
        (EITHER, {"b": "1"}, "b"),
        (TAGGED, {"pay": "on"}, "pay by*|card|cash"),
        (TAGGED, {"pay": "on", "by": "card"}, "pay by*|card|cash last4"),
        (UNTAGGED, {"call": "on"}, "call a b"),
        (REFERRED, {"n": "7"}, "n"),
        (REFERRED, {"n": "10"}, "n why"),
        (GIFT, {}, "gift card"),
        (GIFT, {"gift": "on"}, "gift card*"),
        ({**BACKUP, "additionalProperties": False}, {"backup": "on"}, "backup"),
    ],
)
def test_the_fields_follow_the_answers(schema, typed, fields):
    assert shown(filled(schema, **typed)) == fields


@pytest.mark.parametrize(
    ("schema", "typed", "content"),
    [
        (NARROWED, {"size": "s", "air": "on"}, {"size": "s", "air": True}),
        (NARROWED, {"size": "l", "air": "on"}, {"air": True}),
        (GIFT, {}, {}),
        (GIFT, {"card": "Hi"}, {"card": "Hi"}),
        (
            {**form(a=BOX, b=BOX), "oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
            {"b": "on"},
            {"b": True},
        ),
        ({**form(b=BOX), "dependentSchemas": {"b": form(x={**TEXT, "default": "1"})}}, {}, {}),
        (UNTAGGED, {"call": "on", "b": "1"}, {"call": True, "b": "1"}),
        (PURGE, {"mode": "move"}, {"mode": "move", "purge": False}),
    ],
)
def test_only_what_applies_is_sent(schema, typed, content):
    reading = filled(schema, **typed)
    assert answer_of(schema, reading) == content
    assert changes(reading.form, content) == []


def test_a_hidden_field_keeps_no_other_in_view():
    reading = filled(CHAIN, a="on", b="on", c="typed")
    del reading.posted[reading.form.children[0].name]
    assert answer_of(CHAIN, Reading(reading.form, reading.posted, Habits())) == {"a": False}


def test_rules_that_undo_each_other_leave_both_fields_in_view():
    first, second = filled(EITHER, a="1"), filled(EITHER, b="2")
    assert shown(Reading(first.form, first.posted | second.posted, Habits())) == "a b"


def test_a_box_is_never_left_out_to_dodge_a_rule():
    rule = {"if": present("approved", approved=False), "then": form(amount={"maximum": 100})}
    schema = {**form(approved=BOX, amount={"type": "integer"}), **rule}
    with pytest.raises(Invalid, match="100 or less"):
        answer_of(schema, filled(schema, amount="5000"))


def test_rules_that_chase_each_other_stop():
    rings = [[f"r{size}n{n}" for n in range(size)] for size in (2, 3, 5, 7, 11)]
    on = {**TEXT, "default": "on"}
    rules = [
        {"if": {"required": [key]}, "then": form(**{ring[n - 1]: on})}
        for ring in rings
        for n, key in enumerate(ring)
    ]
    start = {
        "if": {"not": {"anyOf": [{"required": [key]} for key in rings[0]]}},
        "then": form(**{ring[0]: on for ring in rings}),
    }
    compiled = check_schema({**form(), "allOf": [start, *rules]}, Limits())
    asked = []
    counting = replace(
        compiled.conditions,
        fields_for=lambda content: asked.append(1) or compiled.conditions.fields_for(content),
    )
    Reading(replace(compiled, conditions=counting), {}, Habits())
    assert len(asked) <= len(rules) + 3


def test_conditions_do_not_multiply_a_fields_branches():
    either = {"anyOf": [{**TEXT, "minLength": 1}, {**TEXT, "maxLength": 9}]}
    rules = [{"if": {}, "then": form(x=either)}] * 8
    [field] = filled({**form(x=TEXT), "allOf": rules}).shapes.popitem()[1]
    assert len(field.options) == 2


def test_a_condition_never_ticks_a_box_for_the_person():
    schema = {**form(prod=BOX, agreed=BOX), "if": when(prod=True), "then": present("agreed", agreed=True)}
    assert filled(schema, prod="on").content == {"prod": True, "agreed": False}


def test_a_condition_can_reach_into_the_group_that_it_tests():
    address = form(["country"], country={"enum": ["US", "IE"], "default": "US"}, zip=TEXT)
    rule = {"if": form(address=when(country="US")), "then": form(address={"required": ["zip"]})}
    [fault] = filled({**form(["address"], address=address), **rule}).faults
    assert (fault.path, fault.message) == (("address", "zip"), validate.REQUIRED)


@pytest.mark.parametrize(
    ("schema", "content"),
    [
        (VIA, {"via": "mail", "to": "ada"}),
        (VIA, {"via": "none", "to": "ada"}),
        (TAGGED, {"pay": True, "by": "card", "last4": "1234"}),
        ({**form(a=TEXT), "dependentRequired": {"a": ["b"]}}, {"a": "1", "b": 2}),
        (
            {**form(a=TEXT), "dependentSchemas": {"a": {"patternProperties": {"^x": TEXT}}}},
            {"a": "1", "x1": "2"},
        ),
    ],
)
def test_the_api_takes_every_valid_answer(schema, content):
    assert validate.problems(schema, check_schema(schema, Limits()), content) == []
