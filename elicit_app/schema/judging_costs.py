"""Pay for the validator's work before it starts: it cannot be stopped, and it holds every other thread up.

Each part of the schema is laid over all the values that it can come to judge.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import comparing_costs, files, pattern_costs, work
from elicit_app.schema.modern import DATA, NAMING
from elicit_app.schema.references import (
    DEPENDENTS,
    ON_THE_VALUE,
    REFERENCES,
    as_dict,
    as_list,
    in_place,
    targets,
)

_ON_EACH_ENTRY = ("items", "additionalItems", "unevaluatedItems", "contains")
_ON_OTHER_PROPERTIES = ("additionalProperties", "unevaluatedProperties")
_FURTHER_IN = {"properties", "patternProperties", "propertyNames", "prefixItems"}
_FURTHER_IN |= {*_ON_EACH_ENTRY, *_ON_OTHER_PROPERTIES}
_LEADING_ON = {"pattern", *_FURTHER_IN, *ON_THE_VALUE, *DEPENDENTS, *REFERENCES}
_LISTS = {"required", "properties", "dependentRequired", "dependencies"}
_COMPARISONS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "const", "enum"}
_QUOTED = {"not", "pattern", "format", "required", *_COMPARISONS}
# The steps for each character of a value, for the keywords that read all of it.
_READERS = {
    "uniqueItems": 0.05,
    "format": 0.05,
    "minLength": 0.01,
    "maxLength": 0.01,
    "contentEncoding": 0.02,
}
_DEFINITIONS = ("$defs", "definitions")


def to_compile(root: JSONObject, part: Any) -> float:
    """The steps to make a validator of `part`, with all that it refers to."""
    steps, seen, patterns, waiting = 30.0, set(), set(), [part]
    while waiting:
        schema = waiting.pop()
        if isinstance(schema, list):
            waiting += schema
        elif isinstance(schema, dict) and id(schema) not in seen:
            seen.add(id(schema))
            steps += 6 + len(repr([schema[key] for key in schema.keys() & DATA])) * 0.05
            patterns.update(_patterns(schema))
            waiting += (target for _, target in targets(root, schema))
            for key in schema.keys() - DATA - {*_DEFINITIONS}:
                waiting += as_dict(schema[key]).values() if key in NAMING else [schema[key]]
    return steps + pattern_costs.to_compile(patterns)


def pay(root: JSONObject, part: Any, value: Any, *, explaining: bool) -> None:
    """For a verdict on `value`, or for all its errors."""
    judged: set[tuple[int, int]] = set()
    # An error also holds the paths to its value and to its keyword, and the names on those can be long.
    longest_name = 0
    # `entered` has each definition on the way there, with the values that it was last entered for.
    waiting: list[tuple[Any, list[Any], dict[int, list[Any]]]] = [(part, [value], {})]
    while waiting:
        schema, values, entered = waiting.pop()
        if explaining and schema is not True:
            longest_name = max(longest_name, _longest_name(as_dict(schema), values))
            work.spend(_errors(as_dict(schema), values, longest_name))
        schema = as_dict(schema)
        work.spend(_verdicts(schema, values))
        if schema.keys().isdisjoint(_LEADING_ON):
            continue
        _pay_for_patterns(schema, values)
        # To learn what is left unevaluated, it judges the value again.
        times = 3 if "unevaluatedProperties" in schema or "unevaluatedItems" in schema else 1
        waiting += [(one, its, entered) for one, its in _further_in(schema, values) if its]
        waiting += [(one, values, entered) for one in in_place(schema)] * times
        for _, target in targets(root, schema):
            fresh = [] if entered.get(id(target)) is values else values
            if fresh and id(target) in entered and not explaining:
                # Where a schema recurs, the validator remembers its verdicts. It remembers no errors.
                fresh = [one for one in values if (id(target), id(one)) not in judged]
                judged.update((id(target), id(one)) for one in fresh if isinstance(one, dict | list))
                work.spend(len(values) * 0.5)
            if fresh:
                waiting += [(target, fresh, {**entered, id(target): fresh})] * times


def _further_in(schema: JSONObject, values: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """The parts that judge what the values hold, each with its share."""
    if schema.keys().isdisjoint(_FURTHER_IN):
        return
    objects = [one for one in values if isinstance(one, dict)]
    lists = [one for one in values if isinstance(one, list)]
    properties, positions = as_dict(schema.get("properties")), as_list(schema.get("prefixItems"))
    held = sum(map(len, objects)) + sum(map(len, lists))
    work.spend(3 + (len(values) + held) * 0.15 + len(lists) * len(positions) * 0.1)
    named: dict[str, list[Any]] = defaultdict(list)
    others: list[Any] = []
    for one in objects:
        for key, inner in one.items():
            (named[key] if key in properties else others).append(inner)
    yield from ((properties[key], its) for key, its in named.items())
    yield from ((schema[word], others) for word in _ON_OTHER_PROPERTIES if word in schema)
    for part in as_dict(schema.get("patternProperties")).values():
        work.spend(held * 0.05)
        yield part, [inner for one in objects for inner in one.values()]
    if "propertyNames" in schema:
        yield schema["propertyNames"], [key for one in objects for key in one]
    for n, part in enumerate(positions if lists else ()):
        yield part, [one[n] for one in lists if n < len(one)]
    entries = [inner for one in lists for inner in one]
    yield from ((part, entries) for word in _ON_EACH_ENTRY for part in as_list(schema.get(word)))


def _verdicts(schema: JSONObject, values: list[Any]) -> float:
    names = (
        0 if schema.keys().isdisjoint(_LISTS) else _required(schema) + len(as_dict(schema.get("properties")))
    )
    # The validator does not know the formats of files, and so does not read them.
    unread = {"format"} if schema.get("format") in files.FORMATS else set()
    reading = sum(_READERS[word] for word in schema.keys() & _READERS.keys() - unread)
    steps = 6 + len(values) * (1 + names) * 0.02 + (reading and reading * _size(values))
    if schema.get("uniqueItems"):
        steps += sum(comparing_costs.with_each_other(one) for one in values if isinstance(one, list))
    return steps + sum(
        comparing_costs.with_limit(schema[word], values) for word in schema.keys() & _COMPARISONS
    )


def _errors(schema: JSONObject, values: list[Any], longest_name: int) -> float:
    """Each error holds copies of its value and of what that missed."""
    missed = [schema[word] for word in schema.keys() & _QUOTED]
    errors = 1 + _required(schema) + len(schema.keys() & _READERS.keys())
    steps = errors * (len(values) * (8 + longest_name * 0.1) + _size(values) * 0.15)
    if "propertyNames" in schema:
        # The error of each name holds the whole object.
        steps += sum(len(one) * _size([one]) for one in values if isinstance(one, dict)) * 0.05
    return steps + len(values) * _size(missed) * 0.05


def _longest_name(schema: JSONObject, values: list[Any]) -> int:
    keys = (key for one in values if isinstance(one, dict) for key in one)
    references = (str(schema[word]) for word in REFERENCES if word in schema)
    return max(map(len, chain(keys, references, _patterns(schema))), default=0)


def _required(schema: JSONObject) -> int:
    """How many names it can ask for."""
    needs = [
        *as_dict(schema.get("dependentRequired")).values(),
        *as_dict(schema.get("dependencies")).values(),
    ]
    return sum(len(as_list(names)) for names in (schema.get("required"), *needs))


def _pay_for_patterns(schema: JSONObject, values: list[Any]) -> None:
    if isinstance(pattern := schema.get("pattern"), str):
        work.spend(len(values) * 0.2)
        pattern_costs.pay_to_match(pattern, [one for one in values if isinstance(one, str)])
    for pattern in as_dict(schema.get("patternProperties")):
        keys = [key for one in values if isinstance(one, dict) for key in one]
        work.spend(2 + (len(values) + len(keys)) * 0.2)
        pattern_costs.pay_to_match(pattern, keys)


def _patterns(schema: JSONObject) -> list[str]:
    own = [schema["pattern"]] if isinstance(schema.get("pattern"), str) else []
    return [*own, *as_dict(schema.get("patternProperties"))]


def _size(values: list[Any]) -> int:
    return len(repr(values))
