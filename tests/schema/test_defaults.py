"""Defaults as pydantic writes them: shown, sent, and never taken for the person's change."""

from datetime import datetime, time
from typing import Literal

import pydantic
import pytest

from elicit_app.protocol import Limits
from elicit_app.schema.changes import changes
from elicit_app.schema.check import warnings
from elicit_app.schema.controls import untouched
from elicit_app.schema.decode import read_answer
from tests.support.schemas import check_schema
from tests.support.world import form

NOON, SENT = datetime(2027, 1, 4, 12), "2027-01-04T12:00:00+00:00"


class Wait(pydantic.BaseModel):
    do: Literal["wait"] = "wait"
    until: datetime


class Cat(pydantic.BaseModel):
    lives: int = 9


def model(kind, default):
    return pydantic.create_model("Form", x=(kind, default)).model_json_schema()


def confirmed(schema):
    compiled = check_schema(schema, Limits())
    content = read_answer(schema, compiled, untouched(compiled))
    return content, changes(compiled, content), [text for text in warnings(compiled) if "default" in text]


@pytest.mark.parametrize(
    ("kind", "default", "sent"),
    [
        (list[datetime], [NOON], [SENT]),
        (tuple[time, int], (time(9), 1), ["09:00:00+00:00", 1]),
        (dict[str, datetime], {"a": NOON}, {"a": SENT}),
        (dict[str, Wait], {"a": Wait(until=NOON)}, {"a": {"do": "wait", "until": SENT}}),
        (list[Wait | Cat], [Cat(), Wait(until=NOON)], [{"lives": 9}, {"do": "wait", "until": SENT}]),
        (Cat | None, None, None),
    ],
)
def test_a_default_is_sent_untouched(kind, default, sent):
    assert confirmed(model(kind, default)) == ({"x": sent}, [], [])


def test_the_stars_that_stand_for_a_secret_default_are_not_sent():
    content, _, [warning] = confirmed(model(pydantic.SecretStr, pydantic.SecretStr("s3cret")))
    assert content == {} and "does not fit" in warning


def test_an_optional_tuple_does_not_send_its_fixed_position():
    assert confirmed(form(x={"prefixItems": [{"const": "point"}, {"type": "integer"}]})) == ({}, [], [])


def test_an_edit_inside_a_group_that_started_as_null_is_a_change():
    compiled = check_schema(model(Cat | None, None), Limits())
    assert changes(compiled, {"x": {"lives": 3}}) == [{"field": "x.lives", "default": 9, "value": 3}]


def test_a_row_with_another_read_only_id_is_a_change():
    row = form(["id"], id={"type": "string", "readOnly": True})
    compiled = check_schema(form(x={"items": row, "default": [{"id": "A"}]}), Limits())
    assert [change["field"] for change in changes(compiled, {"x": [{"id": "B"}]})] == ["x"]
