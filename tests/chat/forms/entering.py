"""Random fields, each with the way that a person enters a value in it. None of it asks the compiler."""

from collections.abc import Callable
from typing import NamedTuple

from hypothesis import strategies as st
from playwright.sync_api import expect

from tests.support.conditional import when

_TEXT = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
_KEYS = ("a.b", "0", "__proto__")


class Shape(NamedTuple):
    schema: dict
    values: st.SearchStrategy
    # Given the field's element and a value.
    enter: Callable


def inside(field, label):
    """A group's own field, or a cell of a table's row."""
    own = field.locator(f':scope > .fields > [data-label="{label}"]')
    return own.or_(field.locator(f':scope > .rjf-form-group .rjf-form-row:has(label:text-is("{label}"))'))


def _type(field, value):
    field.locator("input:not([type=hidden], [aria-labelledby]), textarea").fill(
        "" if value is None else str(value)
    )


def _tick(field, value):
    field.locator("input").set_checked(value)


def _pick(field, value):
    control = field.locator(f'select, :scope > .options > .option > label:has(:text-is("{value}")) input')
    if control.evaluate("it => it.tagName") == "SELECT":
        control.select_option(label=str(value))
    else:
        control.check()


def _at_utc(field, value):
    _type(field, value.removesuffix("+00:00").removesuffix(":00"))


_LEAVES = st.sampled_from(
    [
        Shape({"type": "string"}, _TEXT, _type),
        Shape({"type": "integer", "default": 7}, st.integers(-(2**70), 2**70), _type),
        Shape({"type": "number"}, st.floats(allow_nan=False, allow_infinity=False), _type),
        Shape({"type": ["string", "null"], "default": "filled"}, st.none() | _TEXT, _type),
        Shape({"type": ["integer", "null"], "default": None}, st.none() | st.integers(), _type),
        Shape({"anyOf": [{"type": "number"}, {"type": "string"}]}, st.sampled_from(["19.90", 2.5]), _type),
        Shape({"type": "string", "format": "date"}, st.dates().map(str), _type),
        Shape({"type": "string", "format": "date-time"}, st.just("2027-01-04T09:30:00+00:00"), _at_utc),
        Shape({"type": "boolean", "default": True}, st.booleans(), _tick),
        Shape({"enum": ["eu", 7, "Paris, TX"]}, st.sampled_from(["eu", 7, "Paris, TX"]), _pick),
    ]
)


def _titled(shapes):
    return [{**shape.schema, "title": f"Part {n}"} for n, shape in enumerate(shapes)]


def _enter_parts(shapes, field, values):
    for n, (shape, value) in enumerate(zip(shapes, values, strict=True)):
        shape.enter(inside(field, f"Part {n}"), value)


def _group(shapes):
    keys = list(_KEYS[: len(shapes)])
    schema = {"type": "object", "properties": dict(zip(keys, _titled(shapes), strict=True)), "required": keys}
    values = st.tuples(*(shape.values for shape in shapes)).map(lambda all: dict(zip(keys, all, strict=True)))
    return Shape(schema, values, lambda field, value: _enter_parts(shapes, field, value.values()))


def _tuple(shapes):
    schema = {"type": "array", "prefixItems": _titled(shapes), "minItems": len(shapes)}
    values = st.tuples(*(shape.values for shape in shapes)).map(list)
    return Shape(schema, values, lambda field, value: _enter_parts(shapes, field, value))


def _rows(row):
    def enter(field, values):
        own = field.locator(":scope > .row-list > li")
        rows = own.or_(field.locator(":scope > .table .rjf-form-group-children > .rjf-form-group-wrapper"))
        # One row too many, which is then removed, so that no row stays where it was filled in.
        for count, value in enumerate([values[0], *values], rows.count() + 1):
            field.locator(":scope > .row-tools").get_by_text("Add item").click()
            expect(rows).to_have_count(count)
            row.enter(own.last.locator(":scope > .field") if own.count() else rows.last, value)
        while rows.count() > len(values):
            rows.first.get_by_role("button", name="Remove", exact=True).last.click()

    return Shape({"type": "array", "items": row.schema}, st.lists(row.values, min_size=1, max_size=2), enter)


def _conditional(case):
    spelling, *shapes = case
    by_pick = dict(zip("ab", shapes, strict=True))
    parts = {
        pick: {"properties": {pick: {**shape.schema, "title": f"For {pick}"}}, "required": [pick]}
        for pick, shape in by_pick.items()
    }
    branches = [
        {**parts[pick], "properties": when(pick=pick)["properties"] | parts[pick]["properties"]}
        for pick in "ab"
    ]
    rules = {
        "if": {"if": when(pick="a"), "then": parts["a"], "else": parts["b"]},
        "dependencies": {"dependencies": {"pick": {"oneOf": branches}}},
    }
    schema = {"type": "object", "properties": {"pick": {"enum": ["a", "b"]}}, "required": ["pick"]}

    def enter(field, value):
        pick, (decoy, typed) = value["pick"], value.decoy
        for one, entered in ((pick, value[pick]), (decoy, typed)):
            _pick(inside(field, "Pick"), one)
            expect(inside(field, f"For {one}")).to_be_visible()
            by_pick[one].enter(inside(field, f"For {one}"), entered)
        _pick(inside(field, "Pick"), pick)
        expect(inside(field, f"For {pick}")).to_be_visible()

    values = st.builds(
        _Picked, st.sampled_from("ab"), st.fixed_dictionaries({k: by_pick[k].values for k in "ab"})
    )
    return Shape({**schema, **rules[spelling]}, values, enter)


class _Picked(dict):
    """One branch's answer, which knows what to leave behind in the other."""

    def __init__(self, pick, values):
        super().__init__({"pick": pick, pick: values[pick]})
        self.decoy = next((other, value) for other, value in values.items() if other != pick)


def _containers(inner):
    groups = st.lists(inner, min_size=1, max_size=3).map(_group)
    conditional = st.tuples(st.sampled_from(["if", "dependencies"]), inner, inner).map(_conditional)
    tuples = st.lists(inner, min_size=1, max_size=2).map(_tuple)
    return st.one_of(conditional, (groups | conditional | tuples).map(_rows), tuples, groups)


@st.composite
def entered_forms(draw):
    """A form's shape, and a valid answer to enter in it."""
    field = draw(_containers(st.one_of(_LEAVES, _LEAVES, _containers(_LEAVES))))
    shape = _group([field])
    return shape, draw(shape.values)
