"""What the judge takes from any surface: old drafts, patterned times and read-only fields."""

import pytest

from elicit_app.protocol import Limits
from elicit_app.schema import validate
from tests.support.schemas import check_schema
from tests.support.world import form

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
DRAFT = "http://json-schema.org/draft-0{}/schema#".format
FIXED = {**TEXT, "readOnly": True}
MAP = {"type": "object", "additionalProperties": form(["n"], n=WHOLE)}
ROWS = {"type": "array", "items": form(id=FIXED, n=WHOLE), "default": [{"id": "a"}, {"id": "b"}]}


def refused(field, value, **top):
    schema = {**form(["x"], x=field), **top}
    return [
        problem.field for problem in validate.problems(schema, check_schema(schema, Limits()), {"x": value})
    ]


@pytest.mark.parametrize(
    ("field", "top", "good", "bad"),
    [
        ({"oneOf": [{"const": 1}, {"const": 2}]}, {"$schema": DRAFT(4)}, 2, 3),
        ({**WHOLE, "minimum": 0, "exclusiveMinimum": True}, {"$schema": DRAFT(4)}, 1, 0),
        ({**WHOLE, "examples": "ignored in that draft"}, {"$schema": DRAFT(4)}, 1, "1"),
        (WHOLE, {"$schema": DRAFT(4), "if": {"required": True}, "then": False}, 1, "1"),
        ({**WHOLE, "contains": {"required": True}}, {"$schema": DRAFT(4)}, 1, "1"),
        ({"prefixItems": [WHOLE]}, {"$schema": DRAFT(7)}, [1], ["1"]),
        ({"items": [WHOLE], "additionalItems": TEXT}, {"$schema": DRAFT(7)}, [1, "a"], [1, 2]),
        ({"items": [WHOLE, {"$ref": "#/properties/x/items/0"}]}, {}, [1, 2], [1, "2"]),
        (
            {"$ref": "#/definitions/n", "maximum": 9},
            {"$schema": DRAFT(7), "definitions": {"n": WHOLE}},
            9,
            10,
        ),
        ({**WHOLE, "$id": "#/properties/x"}, {"$schema": DRAFT(7)}, 1, "1"),
        ({**TEXT, "format": "time", "pattern": r"^\d\d:\d\d$"}, {}, "09:30", "29:30"),
        ({**TEXT, "format": "date-time", "pattern": "^2027"}, {}, "2027-01-04T09:30:00Z", "2027-01-04T09:30"),
        ({**FIXED, "default": "INV-7"}, {}, "INV-7", "INV-8"),
        ({**form(a=WHOLE), "readOnly": True, "default": {"a": 1}}, {}, {"a": 1}, {"a": 2}),
        ({"prefixItems": [WHOLE, WHOLE], "readOnly": True, "default": [1, 2]}, {}, [1, 2], [1]),
        ({"anyOf": [FIXED, {"type": "null"}], "default": "a"}, {}, "a", "b"),
        ({**FIXED, "format": "time", "default": "09:30:00"}, {}, "09:30:00Z", "09:30:00"),
        ({"prefixItems": [WHOLE, WHOLE], "maxItems": 2.0}, {}, [1, 2], [1, 2, 3]),
        (ROWS, {}, [{"id": "b", "n": 1}, {"n": 2}, {"id": "a"}], [{"id": "c"}]),
        ({**MAP, "readOnly": True, "default": {"a": {"n": 1}, "b": {}}}, {}, {"a": {"n": 1}}, {"a": {}}),
        (FIXED, {}, "needed, so it is typed", 1),
    ],
)
def test_it_takes_one_value_and_refuses_another(field, top, good, bad):
    assert refused(field, good, **top) == []
    assert refused(field, bad, **top)[0].startswith("x")
