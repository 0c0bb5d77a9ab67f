"""Random schemas, each with a value that it accepts and that a form should give back unchanged."""

from hypothesis import strategies as st

from elicit_app.schema.check import checked

_CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\x00")
TEXT = st.text(_CHARACTERS, min_size=1, max_size=12).filter(str.strip)
_NAMES = st.one_of(
    st.sampled_from(["a.b", "0", "action", "comment", "x-elicit", "__proto__", "type", "<b>"]), TEXT
)
_SCALARS = st.one_of(
    TEXT, st.integers(-(2**70), 2**70), st.booleans(), st.floats(allow_nan=False, allow_infinity=False)
)
_JSON = st.recursive(_SCALARS | st.none(), lambda inner: st.lists(inner, max_size=2), max_leaves=4)
_OPTIONS = st.lists(
    st.sampled_from(["eu", "Paris, TX", "Paris", "", 0, 7, 2.5, True, "<i>"]), min_size=1, unique_by=repr
)

# Each strategy gives (schema, strategy for its values).
_LEAVES = st.one_of(
    st.sampled_from(
        [
            ({"type": "string"}, TEXT),
            ({"type": "integer"}, st.integers(-(2**70), 2**70)),
            ({"type": "number"}, st.floats(allow_nan=False, allow_infinity=False)),
            ({"type": "boolean"}, st.booleans()),
            ({"type": "string", "format": "date"}, st.dates().map(str)),
            ({"type": "string", "format": "date-time"}, st.just("2027-01-04T09:30:15.250+05:30")),
            ({"type": "string", "format": "email"}, st.just("ada@example.com")),
            ({"const": "fixed"}, st.just("fixed")),
            ({"type": ["string", "integer"]}, TEXT | st.integers()),
            ({"type": "string", "format": "time"}, st.just("23:30:15-08:00")),
            ({"type": "string", "format": "password"}, TEXT),
            ({"type": "string", "readOnly": True}, TEXT),
            ({"type": ["string", "null"], "default": "filled"}, TEXT | st.sampled_from(["", None])),
            ({"anyOf": [{"type": "number"}, {"type": "string"}]}, st.sampled_from(["19.90", "1", 2.5])),
            ({}, _JSON),
        ]
    ),
    _OPTIONS.map(lambda values: ({"enum": values}, st.sampled_from(values))),
    _OPTIONS.map(
        lambda values: (
            {"oneOf": [{"const": value, "title": f"Option {n}"} for n, value in enumerate(values)]},
            st.sampled_from(values),
        )
    ),
)


def _object(parts):
    schema = {
        "type": "object",
        "properties": {key: one[0] for key, one in parts.items()},
        "required": list(parts),
    }
    return schema, st.fixed_dictionaries({key: one[1] for key, one in parts.items()})


def _tagged(pair):
    branches = [
        _object({"kind": ({"const": f"k{n}"}, st.just(f"k{n}")), "v": one}) for n, one in enumerate(pair)
    ]
    return {"oneOf": [schema for schema, _ in branches]}, st.one_of(values for _, values in branches)


def _rows(row):
    return {"type": "array", "items": row[0]}, st.lists(row[1], max_size=3)


def _tuple(parts):
    schema = {"type": "array", "prefixItems": [one[0] for one in parts], "minItems": len(parts)}
    return schema, st.tuples(*(one[1] for one in parts)).map(list)


def _conditional(case):
    """An object in which `pick` decides what `v` is, in one of the ways to say so."""
    spelling, first, second = case
    then, otherwise = ({"properties": {"v": one[0]}, "required": ["v"]} for one in (first, second))
    is_a, is_b = ({"properties": {"pick": {"const": pick}}} for pick in "ab")
    branches = [
        {**part, "properties": {**test["properties"], **part["properties"]}}
        for test, part in ((is_a, then), (is_b, otherwise))
    ]
    rules = {
        "if": {"if": is_a, "then": then, "else": otherwise},
        "allOf": {"allOf": [{"if": is_a, "then": then}, {"if": is_b, "then": otherwise}]},
        "dependencies": {"dependencies": {"pick": {"oneOf": branches}}},
        "dependentSchemas": {"dependentSchemas": {"pick": {"anyOf": branches}}},
    }
    schema = {"type": "object", "properties": {"pick": {"enum": ["a", "b"]}}, "required": ["pick"]}
    values = [
        st.fixed_dictionaries({"pick": st.just(pick), "v": one[1]})
        for pick, one in zip("ab", case[1:], strict=True)
    ]
    return {**schema, **rules[spelling]}, st.one_of(values)


def _containers(inner):
    return st.one_of(
        st.dictionaries(_NAMES, inner, min_size=1, max_size=3).map(_object),
        inner.map(_rows),
        inner.map(
            lambda one: (
                {"type": "object", "additionalProperties": one[0]},
                st.dictionaries(TEXT, one[1], max_size=2),
            )
        ),
        inner.map(lambda one: ({"anyOf": [one[0], {"type": "null"}]}, one[1] | st.none())),
        st.tuples(inner, inner).map(_tagged),
        st.lists(inner, min_size=1, max_size=2).map(_tuple),
        st.tuples(st.sampled_from(["if", "allOf", "dependencies", "dependentSchemas"]), inner, inner).map(
            _conditional
        ),
        st.dictionaries(_NAMES, _LEAVES, min_size=1, max_size=3).map(_object).map(_rows),
    )


@st.composite
def filled_forms(draw):
    """A schema whose defaults are a valid answer, and that answer, which leaves out some fields."""
    parts = draw(
        st.dictionaries(_NAMES, st.recursive(_LEAVES, _containers, max_leaves=4), min_size=1, max_size=4)
    )
    value = {key: draw(values) for key, (_, values) in parts.items()}
    properties = {key: {**schema, "default": value[key]} for key, (schema, _) in parts.items()}
    blanks = {"blank text": {"type": "string"}, "blank list": {"type": "array", "items": {"type": "integer"}}}
    required = [key for key in parts if draw(st.booleans())]
    return {"type": "object", "properties": {**properties, **blanks}, "required": required}, value


def check_schema(schema, limits):
    return checked(schema, limits).form
