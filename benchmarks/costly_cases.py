"""Small inputs that could cost far more than their size. Each takes a scale: 1, or 10 for ten times that."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from elicit_app.protocol import JSONObject

REFERENCE = {"$ref": "#/$defs/d"}


class Case(NamedTuple):
    message: str = "Go ahead?"
    schema: JSONObject | None = None
    # It may be a wrong one.
    answer: JSONObject | None = None
    messages_on_card: int = 0


def _object(properties: JSONObject, defined: JSONObject | None = None) -> JSONObject:
    return {"type": "object", "properties": properties, **({"$defs": {"d": defined}} if defined else {})}


def _options(count: int, start: int = 0) -> list[str]:
    return [f"o{number}" for number in range(start, start + count)]


def _recursive_union(scale: int) -> Case:
    branches = [_object({"op": {"const": op}, "x": REFERENCE}) for op in ("and", "or", "not")]
    schema = _object({"x": REFERENCE}, {"anyOf": [*branches, {"type": "string"}]})
    wrong: Any = 1
    for _ in range(12 * scale):
        wrong = {"op": "not", "x": wrong}
    return Case(schema=schema, answer={"x": wrong})


def _many_options(scale: int) -> Case:
    return Case(schema=_object({"x": {"enum": _options(2000 * scale)}}), answer={"x": "o1999"})


def _padded_tables(scale: int) -> Case:
    table = "|a" * 256 + "\n" + "|-" * 256 + "\n" + "a\n" * 256 + "\n"
    return Case(table * 30 * scale)


def _shared_options(scale: int) -> Case:
    fields = {f"f{number}": REFERENCE for number in range(200 * scale)}
    return Case(schema=_object(fields, {"enum": list(range(2000))}), answer={"f0": 1})


def _nested_unions(scale: int) -> Case:
    branches = [{"type": "object", "required": [f"k{number}"]} for number in range(6 * scale)]
    innermost: JSONObject = {"type": "string"}
    field = reduce(lambda inner, _: {"properties": {"x": inner}, "anyOf": branches}, range(5), innermost)
    return Case(schema=_object({"x": field}), answer={"x": {}})


def _many_required(scale: int) -> Case:
    return Case(schema={**_object({}), "required": _options(5000 * scale)}, answer={})


def _three_enums(scale: int) -> Case:
    enums = [{"enum": _options(2000 * scale, start=part * 2000 * scale)} for part in range(3)]
    return Case(schema=_object({"x": {"anyOf": enums}}), answer={"x": "o5999"})


def _pattern(pattern: str, text: str) -> Case:
    return Case(schema=_object({"x": {"type": "string", "pattern": pattern}}), answer={"x": text})


def _many_picks(scale: int) -> Case:
    schema = _object({"x": {"type": "array", "items": {"enum": _options(2000)}}})
    return Case(schema=schema, answer={"x": ["o1999"] * 20_000 * scale})


CASES: dict[str, Callable[[int], Case]] = {
    "A wrong answer 12 deep in a recursive union": _recursive_union,
    "2,000 options": _many_options,
    "A message of 540 kB": lambda scale: Case("Some words in a sentence.\n\n" * 20_000 * scale),
    "30 tables with short rows": _padded_tables,
    "200 fields that share 2,000 options": _shared_options,
    "Unions of 6, nested 5 deep": _nested_unions,
    "5,000 required names": _many_required,
    "6,000 options in three enums": _three_enums,
    "Lookaheads on 50,000 letters": lambda scale: _pattern(r"(?=.*\d)(?=.*[A-Z])", "a" * 50_000 * scale),
    "A backreference on 40 letters": lambda scale: _pattern(r"^(?=a)(a|aa)+\1$", "a" * 40 * scale + "!"),
    "20,000 picks among 2,000 options": _many_picks,
    "1,000 messages on a card": lambda scale: Case(messages_on_card=1000 * scale),
    "A million invisible characters": lambda scale: Case("\x7f" * 10**6 * scale),
}


class Upload(NamedTuple):
    """A form posted to the sign-in page, with no key."""

    megabytes: int
    is_chunked: bool = False
    expects_continue: bool = False


UPLOADS = {
    "A form of 48 MB": Upload(48),
    "A chunked body of 200 MB": Upload(200, is_chunked=True),
    "A declared 5 GB": Upload(5000, expects_continue=True),
}
