"""The one judge of validity, for a whole schema or a part of it."""

import json
import math
import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote, unquote

import jsonschema_rs
from jsonschema_rs import ValidationError

from elicit_app.protocol import JSONObject
from elicit_app.schema import judging_costs, keeping, pattern_costs, references, work
from elicit_app.schema.fields import Path
from elicit_app.schema.modern import modern, rewritten
from elicit_app.schema.references import as_dict, as_list
from elicit_app.schema.typed import times

_OPTIONS: dict[str, Any] = {
    "offline": True,
    "validate_formats": True,
    "pattern_options": jsonschema_rs.FancyRegexOptions(backtrack_limit=pattern_costs.BACKTRACKS),
}
_DOCUMENT = "urn:elicit:form"
# Without these keywords and numbers, a verdict costs at most its schema's size times its value's.
_MULTIPLYING = re.compile(r"(Ref|\$ref|multipleOf|uniqueItems)'|'pattern|'unevaluated")
_ODD_NUMBER = re.compile(r"\d[.e][-+\d]|\d{16}")
# Below this product, it costs more to work the price out than to overpay.
_TRIFLE = 20_000
# The steps that the errors of one part may take. Those of a larger part are looked for further in.
_EXPLAINING = 60_000
_FEW_BRANCHES = 100


class Judge:
    """A pointer names a part of the modern schema, which is judged with its references whole."""

    def __init__(self, text: str) -> None:
        self._text, self._given = text, json.loads(text)
        self._formats: dict[str, Callable[[str], bool]] = {}
        self._judged = rewritten(modern(self._given), self._leave_spelling_to_pattern)
        # A reference to a branch needs that branch to stay.
        if "Of/" not in unquote(text):
            self._judged = rewritten(self._judged, _with_numbers_listed)
        self._prices: dict[str, float] = {}
        self._sizes: dict[str, int] = {}

    @work.on_an_answer()
    def is_valid(self, value: Any, pointer: str = "") -> bool:
        validator = self.validator(pointer)
        text = repr(value)
        work.spend(3 + len(text) * 0.02)
        if (most := self._size(pointer) * len(text)) < _TRIFLE and not _ODD_NUMBER.search(text):
            work.spend(most * 0.003)
        else:
            judging_costs.pay(self._judged, references.at(self._judged, pointer), value, explaining=False)
        return bool(validator.is_valid(value))

    def errors(self, value: Any, pointer: str = "") -> list[ValidationError] | None:
        """`None` where they could be too many: each branch of each union has its own."""
        validator, part = self.validator(pointer), references.at(self._judged, pointer)

        def find() -> list[ValidationError]:
            judging_costs.pay(self._judged, part, value, explaining=True)
            return list(validator.iter_errors(value))

        return work.within(min(_EXPLAINING, work.left() / 2), find)

    def missing(self, value: Any, pointer: str) -> list[str]:
        """The names that this part itself requires, and that `value` lacks."""
        required = as_list(as_dict(references.at(self._judged, pointer)).get("required"))
        return [key for key in map(str, required) if key not in value] if isinstance(value, dict) else []

    def failing_parts(self, value: Any, pointer: str) -> Iterator[tuple[Path, Any, str]]:
        """The values that fail a schema inside this one, each with its path from here and that pointer."""
        for path, inner, place in self._demands(value, pointer):
            if not self.is_valid(inner, place):
                yield path, inner, place

    def validator(self, pointer: str = "") -> Any:
        """Raises `ValueError` for a schema that is not valid."""

        def paid_for() -> Any:
            work.spend(self._price(pointer))
            return _validator(self._text, pointer)

        if isinstance(found := work.once((self, pointer), paid_for), ValueError):
            raise found.with_traceback(None)
        return found

    def build(self, pointer: str) -> tuple[Any, float]:
        """A validator, or why there is none, and the steps that it weighs."""
        steps = self._price(pointer) + len(self._text) * 0.02
        try:
            return self._compile_part(pointer) if pointer else self._compile(), steps
        except ValueError as error:
            return error, steps

    def _size(self, pointer: str) -> int:
        if pointer not in self._sizes:
            text = repr(references.at(self._judged, pointer))
            is_simple = len(text) < _TRIFLE and not (_MULTIPLYING.search(text) or _ODD_NUMBER.search(text))
            self._sizes[pointer] = len(text) if is_simple else _TRIFLE
        return self._sizes[pointer]

    def _price(self, pointer: str) -> float:
        if pointer not in self._prices:
            # Paid for by the price itself, so that it is the same whether or not it was known.
            with work.Budget(math.inf):
                self._prices[pointer] = judging_costs.to_compile(
                    self._judged, references.at(self._judged, pointer)
                )
        return self._prices[pointer]

    def _compile(self) -> Any:
        try:
            return jsonschema_rs.validator_for(self._judged, formats=self._formats, **_OPTIONS)
        except ValidationError:
            return _by_its_own_draft(rewritten(self._given, _without_id))

    def _compile_part(self, pointer: str) -> Any:
        part = {"$ref": f"{_DOCUMENT}#{quote(pointer)}"}
        try:
            return jsonschema_rs.validator_for(
                part, registry=self._registry, formats=self._formats, **_OPTIONS
            )
        except ValidationError:
            # The whole was taken, so its own draft ignores what is wrong here.
            return jsonschema_rs.validator_for(True)

    def _demands(self, value: Any, pointer: str) -> Iterator[tuple[Path, Any, str]]:
        """Only those that hold whatever else the value is."""
        schema = as_dict(references.at(self._judged, pointer))
        yield from (((), value, place) for place, _ in references.targets(self._judged, schema))
        yield from (((), value, f"{pointer}/allOf/{n}") for n in range(len(as_list(schema.get("allOf")))))
        others = [n for n, branch in enumerate(as_list(schema.get("anyOf"))) if branch != {"type": "null"}]
        if len(others) == 1 and value is not None:
            yield (), value, f"{pointer}/anyOf/{others[0]}"
        for key in value if isinstance(value, dict) else ():
            work.spend(1)
            if key in as_dict(schema.get("properties")):
                yield (key,), value[key], f"{pointer}/properties/{references.step(key)}"
            elif "additionalProperties" in schema and "patternProperties" not in schema:
                yield (key,), value[key], f"{pointer}/additionalProperties"
        if isinstance(value, list) and "items" in schema:
            for n in range(len(as_list(schema.get("prefixItems"))), len(value)):
                yield (n,), value[n], f"{pointer}/items"

    @cached_property
    def _registry(self) -> jsonschema_rs.Registry:
        return jsonschema_rs.Registry([(_DOCUMENT, self._judged)], retriever=_fetch_nothing)

    def _leave_spelling_to_pattern(self, schema: JSONObject) -> JSONObject:
        """The time formats demand seconds and an offset, which a pattern may forbid."""
        format, pattern = schema.get("format"), schema.get("pattern")
        if format not in ("time", "date-time") or not isinstance(pattern, str):
            return schema
        name = f"{format} {len(self._formats)}"
        self._formats[name] = partial(_is_time, format, pattern)
        return {**schema, "format": name}


@keeping.up_to(2_000_000)
def _judge_of(text: str) -> tuple[Judge, float]:
    return Judge(text), to_read(text)


@keeping.up_to(1_000_000)
def _validator(text: str, pointer: str) -> tuple[Any, float]:
    return _judge_of(text).build(pointer)


@work.once_each
def judge_of(schema: JSONObject) -> Judge:
    text = json.dumps(schema)
    work.spend(10 + len(text) * 0.02)
    return work.once(text, lambda: _paid_for(text))


def _paid_for(text: str) -> Judge:
    work.spend(30 + to_read(text))
    return _judge_of(text)


def to_read(text: str) -> float:
    """The steps to parse a schema and put it in modern words."""
    return text.count("{") * 8 + (text.count(",") + text.count("[")) * 0.5 + len(text) * 0.02


@work.on_an_answer()
def accepts(schema: JSONObject, value: Any) -> bool:
    try:
        return judge_of(schema).is_valid(value)
    except ValueError:
        return False


def _with_numbers_listed(schema: JSONObject) -> JSONObject:
    """A whole number is looked up in an `enum`, but is slowly compared with each branch of a union."""
    for word in ("oneOf", "anyOf"):
        branches = as_list(schema.get(word))
        if len(branches) > _FEW_BRANCHES and "enum" not in schema and all(map(_is_one_number, branches)):
            numbers = [branch["const"] for branch in branches]
            if len(set(numbers)) == len(numbers):
                schema["enum"] = numbers
                del schema[word]
    return schema


def _is_one_number(branch: Any) -> bool:
    return (
        type(as_dict(branch).get("const")) is int
        and branch.keys() <= {"const", "type", "title", "description", "x-elicit"}
        and branch.get("type", "integer") in ("integer", "number")
        and all(isinstance(branch.get(word, ""), str) for word in ("title", "description"))
    )


def _without_id(schema: JSONObject) -> JSONObject:
    """Every reference is read from the top of the document."""
    return {key: value for key, value in schema.items() if key not in ("$id", "id")}


def _by_its_own_draft(schema: JSONObject) -> Any:
    """An old draft ignores the keywords that came after it, whatever they hold."""
    try:
        return jsonschema_rs.validator_for(schema, **_OPTIONS)
    except ValidationError as error:
        if "$schema" in schema:
            raise
        # Draft 4 would ignore `const`, and so judge the schema wrongly.
        drafts: list[Any] = [jsonschema_rs.Draft7Validator, jsonschema_rs.Draft4Validator]
        for draft in drafts[:1] if '"const"' in json.dumps(schema) else drafts:
            try:
                return draft(schema, **_OPTIONS)
            except ValidationError:
                continue
        raise error


def _is_time(format: str, pattern: str, text: str) -> bool:
    if accepts({"format": format}, text):
        return True
    standard = times.rfc_spellings(text, format)
    return standard is not None and not any(accepts({"pattern": pattern}, one) for one in standard)


def _fetch_nothing(uri: str) -> Any:
    raise ValueError(f"{uri} is outside the schema.")
