"""Which schemas are taken at creation, and how they are drawn."""

from enum import Enum
from typing import Literal

import pydantic
import pytest

from elicit_app.errors import Invalid
from elicit_app.protocol import Limits
from elicit_app.schema import validate
from elicit_app.schema.check import warnings
from tests.support.schemas import check_schema
from tests.support.world import form

TEXT = {"type": "string"}
DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def drawn(schema):
    return check_schema(schema, Limits())


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


class Cat(pydantic.BaseModel):
    kind: Literal["cat"]
    lives: int


class Dog(pydantic.BaseModel):
    kind: Literal["dog"]


class Tree(pydantic.BaseModel):
    front: Colour
    back: Colour | None = None
    pet: Cat | Dog = pydantic.Field(discriminator="kind")
    cats: list[Cat]
    labels: dict[str, str]
    anything: dict
    pair: tuple[int, str]
    vaccinated: bool | None
    children: list["Tree"] = []


def test_a_pydantic_model_gets_its_natural_controls():
    fields = drawn(Tree.model_json_schema()).children
    assert [(field.label, field.kind) for field in fields] == [
        ("Front", "choice"),
        ("Back", "choice"),
        ("Pet", "choice"),
        ("Cats", "rows"),
        ("Labels", "map"),
        ("Anything", "json"),
        ("Pair", "tuple"),
        ("Vaccinated", "choice"),
        ("Children", "json"),
    ]
    assert [option.label for option in fields[2].options] == ["Cat", "Dog"]


@pytest.mark.parametrize(
    ("field", "kind", "labels"),
    [
        ({"enum": ["q7", "q9"], "enumNames": ["Billing", "Support"]}, "choice", ["Billing", "Support"]),
        ({"type": "string", "oneOf": [{"const": "r", "title": "Red"}]}, "choice", ["Red"]),
        ({"type": "array", "items": {"anyOf": [{"const": "r", "title": "Red"}]}}, "multi", ["Red"]),
        ({"enum": [1, "1", None]}, "choice", ["1", '"1"']),
        (
            {"anyOf": [{"type": "string", "const": "a"}, {"type": "string", "const": "b"}]},
            "choice",
            ["a", "b"],
        ),
        ({"anyOf": [{"not": {}}, TEXT]}, "text", []),
        ({"type": "array", "items": [TEXT, TEXT]}, "tuple", []),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, "number", []),
        ({"type": "object", "propertyNames": TEXT, "additionalProperties": {"type": "number"}}, "map", []),
        ({"allOf": [TEXT, {"minLength": 2}]}, "text", []),
        (True, "json", []),
        ({"anyOf": [{"type": "number"}, {**TEXT, "pattern": r"^[+-]?\d*\.?\d*$"}]}, "number", []),
        ({"anyOf": [{"type": "number"}, TEXT]}, "number", []),
        ({"anyOf": [{"type": "number"}, TEXT], "default": "auto"}, "choice", ["Number", "Text"]),
        ({"anyOf": [{"type": "number"}, {**TEXT, "title": "A word"}]}, "choice", ["Number", "A word"]),
        ({"type": ["number", "string"]}, "choice", ["Number", "Text"]),
        ({"anyOf": [form(file=TEXT, mode=TEXT), form(url=TEXT, mode=TEXT)]}, "choice", ["File", "Url"]),
        (
            {"anyOf": [{"items": TEXT}, {"items": {"type": "number"}}]},
            "choice",
            ["List: Text", "List: Number"],
        ),
        ({"type": "array", "items": {"type": ["string", "integer"]}}, "rows", []),
        ({"type": "array", "items": {"type": "array", "items": TEXT}}, "rows", []),
        ({"patternProperties": {"^n": {"type": "number"}, "^s": {"type": "boolean"}}}, "map", []),
    ],
)
def test_each_spelling_is_drawn(field, kind, labels):
    [compiled] = drawn(form(["x"], x=field)).children
    assert (compiled.kind, [option.label for option in compiled.options]) == (kind, labels)


def test_fields_that_only_a_condition_names_are_offered():
    rules = [{"if": {"required": ["a"]}, "then": form([name], **{name: TEXT})} for name in ("b", "c")]
    schema = {**form(a=TEXT), "allOf": rules}
    assert sorted(drawn(schema).keys) == ["a", "b", "c"]
    assert validate.problems(schema, drawn(schema), {"a": "1", "b": "2", "c": "3"}) == []


def test_a_union_reports_the_branch_that_was_meant():
    schema = form(pet={"oneOf": [Cat.model_json_schema(), Dog.model_json_schema()]})
    found = validate.problems(schema, drawn(schema), {"pet": {"kind": "cat", "lives": "nine"}})
    assert found == [("pet.lives", "Must be a whole number.")]


def test_a_top_level_that_may_be_a_form_is_drawn_as_that_form():
    assert [field.key for field in drawn({"oneOf": [form(a=TEXT), TEXT]}).children] == ["a"]


@pytest.mark.parametrize(
    "holder",
    [
        lambda field: {"type": "array", "items": {"anyOf": [form(x=field), TEXT]}},
        lambda field: {"type": "array", "prefixItems": [field]},
        lambda field: {**form(a=TEXT), "dependencies": {"a": {"oneOf": [form(x=field)]}}},
    ],
)
def test_a_fault_in_a_row_a_tuple_or_a_condition_is_only_a_warning(holder):
    compiled = drawn(form(it=holder({"enum": ["a", "b"], "enumNames": ["Main", "Main"]})))
    assert "2 options are labelled “Main”" in " ".join(warnings(compiled))
    labels = [option.label for field in compiled.walk() for option in field.options if not option.field]
    assert labels == ['Main ("a")', 'Main ("b")']


def _doubling(levels):
    definitions = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {**form(x={"$ref": "#/$defs/d0"}), "$defs": {**definitions, f"d{levels}": TEXT}}


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ([], "JSON Schema object"),
        (TEXT, "top level"),
        (form(x={"type": "strin"}), "properties/x/type"),
        (form(x={"pattern": "("}), "properties/x/pattern"),
        ({"properties": []}, "properties"),
        (form(x={"$ref": "http://127.0.0.1:9/schema.json"}), "outside the schema"),
        (form(x={"$ref": "#/$defs/missing"}), "points at nothing"),
        ({**form(x={"$ref": "#/required"})}, "schema"),
        (
            {**form(x={"prefixItems": [{"type": "string", "properties": "a"}]}), "$schema": DRAFT_7},
            "not a JSON Schema",
        ),
        ({**form(), "$schema": "urn:unknown"}, "meta-schema"),
        (form(x={"enum": []}), "no options"),
        (form(x={"enum": ["a", "b"], "enumNames": ["Main", "Main "]}), "labelled “Main”"),
        (form(x={"oneOf": [{"const": 1, "title": "A"}, {"const": 1, "title": "B"}]}), "have the value 1"),
        (form(["x"], x=False), "allows no value"),
        (form(x={"enum": ["a"], "x-elicit": {"recommended": "b"}}), "not one of the options"),
        (form(x={"enum": ["a"], "x-elicit": {"recomended": "a"}}), "recomended"),
        (form(x={**TEXT, "x-elicit": {"command": "ls"}}), "top level"),
        (form(x={**TEXT, "x-elicit": {"when": {"field": "y", "value": 1}}}), "x-elicit.when"),
        (form(x={"oneOf": [{"const": 1, "x-elicit": {"action": "new_session"}}]}), "needs a prefill"),
        (
            form(x={"anyOf": [{**form(why=TEXT), "title": name} for name in ("Approve", "Reject")]}),
            "could tell",
        ),
        (form(x={"oneOf": [{"const": 1, "x-elicit": {"diff": "-a"}}]}), "not shown on an option"),
        (_doubling(25), "10000 schema nodes"),
    ],
)
def test_a_schema_that_cannot_be_drawn_is_refused_with_its_cause(schema, cause):
    with pytest.raises(Invalid) as refused:
        drawn(schema)
    assert cause in refused.value.message
    assert {problem.field for problem in refused.value.problems} == {"schema"}


def test_nested_defaults_cannot_multiply_the_form():
    field = TEXT
    for _ in range(8):
        field = {"type": "array", "items": form(x=field), "default": [{}] * 50}
    assert drawn(form(x=field)).children[0].kind == "json"


def test_common_mistakes_are_warned_about():
    found = warnings(drawn(form(confirm={"type": "boolean"}, api_key=TEXT, a=TEXT, b=TEXT, c=TEXT, d=TEXT)))
    assert [text.split(".")[0] for text in found] == [
        "The form asks 6 questions",
        "'confirm' is a confirm checkbox",
        "'api_key' seems to ask for a secret",
    ]
    assert warnings(drawn(form(include_appendix={"type": "boolean"}, max_tokens={"type": "integer"}))) == []
