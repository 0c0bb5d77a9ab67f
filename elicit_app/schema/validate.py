"""The judge's verdicts on an answer, in plain words."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from jsonschema_rs import ValidationError

from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import MOST_PROBLEMS, Problem
from elicit_app.protocol.jsontext import dumps
from elicit_app.schema import answers, conditions, files, summary, work
from elicit_app.schema.fields import BLANK, Field, Path, dotted
from elicit_app.schema.judge import Judge, accepts, judge_of
from elicit_app.schema.options import humanize
from elicit_app.schema.references import as_dict, as_list, in_place, reached
from elicit_app.schema.typed import patterns

REQUIRED = "This field is required."
NO_SUCH_FIELD = "The form has no such field."
# One more than is listed, so that a refusal can say that there are more.
_ENOUGH = MOST_PROBLEMS + 1
_LONGEST_NAME = 200

# What only a compiled form enforces.
_NEEDS_FIELDS = re.compile(r'"readOnly": true|"action": "(end_turn|new_session)"')

# How a message names the value at a path.
_Naming = Callable[[Path, Any], str]

_FORMATS = {
    "email": "an email address",
    "uri": "a full link, such as https://example.com/page",
    "date": "a date (YYYY-MM-DD)",
    "date-time": "a date and time with its offset, such as 2027-01-04T09:30:00+01:00",
    "time": "a time with its offset, such as 09:30:00+01:00",
    "duration": "a duration, such as PT30M",
    "uuid": "a UUID",
}
_NO_FILE = {
    files.DATA_URL: "Must be a file as a data URL, such as data:text/plain;base64,aGk=",
    files.FILE_ID: "Must be the id of a file that was uploaded to this chat.",
}
_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
}
_BOUNDS = {
    "minimum": "Must be {} or more.",
    "maximum": "Must be {} or less.",
    "exclusiveMinimum": "Must be more than {}.",
    "exclusiveMaximum": "Must be less than {}.",
    "minLength": "Use {} or more characters.",
    "maxLength": "Use {} or fewer characters.",
    "minItems": "Give at least {}.",
    "maxItems": "Give at most {}.",
    "minProperties": "Fill in at least {}.",
    "maxProperties": "Fill in at most {}.",
    "multipleOf": "Must be a multiple of {}.",
}


def problems(schema: JSONObject, form: Field, content: Any) -> list[Problem]:
    """Everything that is wrong with an answer to `schema`, which `form` was compiled from."""
    return [problem(path, text) for path, text in faults(schema, form, content)]


def problem(path: Path, text: str) -> Problem:
    """A name can be of any length, and is repeated for each problem under it."""
    return Problem(dotted(tuple(str(step)[:_LONGEST_NAME] for step in path)) or "content", text)


@work.on_an_answer()
def faults(schema: JSONObject, form: Field, content: Any) -> list[tuple[Path, str]]:
    if not isinstance(content, dict):
        return [((), "Must be a JSON object.")]
    if form.uncompiled and _NEEDS_FIELDS.search(json.dumps(schema)):
        over = f"This form is over the limit of {work.limits.form_steps} form steps"
        return [((), f"{over}, so no answer to it can be checked. Decline it, and ask for a smaller one.")]
    unknown = islice((key for key in content if not _offered(form, key)), _ENOUGH)
    found: list[tuple[Path, str]] = [((key,), NO_SUCH_FIELD) for key in unknown]
    found += [(path, _read_only(field)) for path, field in answers.altered(form, content)]
    found += islice(_file_faults(form, content), _ENOUGH)
    judge = judge_of(schema)
    if not judge.is_valid(content):
        found += _reasons(judge, form, content) or [((), "The answer does not fit the form.")]
    return list(dict.fromkeys(found))[:_ENOUGH]


@work.on_an_answer()
def argument_problems(schema: JSONObject, arguments: JSONObject) -> list[Problem]:
    """For a call's edited arguments. Its tool's schema alone says which may be there."""
    judge = judge_of(schema)
    if judge.is_valid(arguments):
        return []
    found = list(islice(_locate(judge, arguments, "", (), lambda *_: "This"), _ENOUGH))
    return [
        problem(("arguments", *path), "The tool has no such argument." if text == NO_SUCH_FIELD else text)
        for path, text in found or [((), "These do not fit the tool's schema.")]
    ]


def value_faults(schema: JSONObject, value: Any) -> list[str]:
    """For one field's value alone."""
    judge = judge_of(schema)
    return (
        []
        if judge.is_valid(value)
        else [text for _, text in _locate(judge, value, "", (), lambda *_: "This")]
    )


def _reasons(judge: Judge, form: Field, content: JSONObject) -> list[tuple[Path, str]]:
    """As many as the budget allows: the verdict is in already."""
    found: list[tuple[Path, str]] = []
    secrets = work.within(work.left() / 2, lambda: set(answers.secret_paths(form, content)))
    holders = {secret[:n] for secret in secrets or () for n in range(len(secret))}

    def name(path: Path, value: Any) -> str:
        is_safe = secrets is not None and secrets.isdisjoint(path[:n] for n in range(len(path) + 1))
        return _quote(value) if is_safe and path not in holders else "This"

    work.within(work.left(), lambda: found.extend(islice(_locate(judge, content, "", (), name), _ENOUGH)))
    return found


def _locate(judge: Judge, value: Any, pointer: str, path: Path, name: _Naming) -> Iterator[tuple[Path, str]]:
    """What is wrong with a value that fails the schema at `pointer`."""
    if (errors := judge.errors(value, pointer)) is not None:
        for error in errors:
            for inner, text in _explain(error, lambda inner, one: name((*path, *inner), one)):
                yield (*path, *inner), text
        return
    missing = judge.missing(value, pointer)
    yield from (((*path, key), REQUIRED) for key in missing)
    is_placed = bool(missing)
    for steps, one, place in judge.failing_parts(value, pointer):
        is_placed = True
        yield from _locate(judge, one, place, (*path, *steps), name)
    if not is_placed:
        yield path, f"{name(path, value)} does not fit, and is too large or too deep to say where."


def _file_faults(form: Field, content: JSONObject) -> Iterator[tuple[Path, str]]:
    """Not left to the judge, for which a default that is no file would then make the schema invalid."""
    for path, field, text in answers.file_values(form, content):
        is_blank = not text and not field.needs_input
        if not (is_blank or files.is_well_formed(field.format, text) or text in _file_defaults(form)):
            yield path, _NO_FILE[field.format] if text else REQUIRED


@work.once_each
def _file_defaults(form: Field) -> set[str]:
    starts = [field for field in form.walk() if field.initial is not BLANK]
    return {text for one in starts for _, _, text in answers.file_values(one, one.initial, (one.key,))}


def _read_only(field: Field) -> str:
    if field.initial is BLANK:
        return "This is read-only. Leave it out."
    return f"This is read-only. It stays {_quote(summary.describe(field, field.initial))}."


def _offered(form: Field, key: str) -> bool:
    work.spend(1)
    if form.uncompiled:
        names, parts = _top_level(form.uncompiled)
        return key in names or any(_invites(part, key) for part in parts)
    if form.kind == "choice":
        return any(_offered(field, key) for field in form.opening)
    if form.kind != "group" or key in form.keys:
        return True
    return any(_invites(part, key) for part in (form.schema, *conditions.outcomes(form.schema)))


@work.once_each
def _top_level(schema: JSONObject) -> tuple[set[str], list[JSONObject]]:
    """The names that it gives its fields, and the parts that can invite others."""
    parts = list(reached(schema, in_place))
    named = [[*as_dict(part.get("properties")), *as_list(part.get("required"))] for part in parts]
    return {str(key) for keys in named for key in keys}, parts


def _invites(schema: JSONObject, key: str) -> bool:
    work.spend(2)
    is_open = any(
        schema.get(word, False) is not False for word in ("additionalProperties", "unevaluatedProperties")
    )
    return is_open or any(
        accepts({"pattern": pattern}, key) for pattern in schema.get("patternProperties", ())
    )


def _explain(error: ValidationError, name: _Naming) -> Iterator[tuple[Path, str]]:
    path: Path = tuple(error.instance_path)
    kind, details = error.kind.name, error.kind.as_dict()
    if kind == "required":
        yield (*path, str(details["property"])), REQUIRED
    elif kind in ("additionalProperties", "unevaluatedProperties"):
        for key in details["unexpected"]:
            yield (*path, str(key)), NO_SUCH_FIELD
    elif kind in ("anyOf", "oneOf") and details.get("context"):
        yield from _explain_union(error, details["context"], name)
    else:
        yield path, _sentence(kind, details, name(path, error.instance))


def _explain_union(error: ValidationError, branches: Any, name: _Naming) -> Iterator[tuple[Path, str]]:
    """Report the branch that the value was meant for, when there is one."""
    path: Path = tuple(error.instance_path)
    if not all(branches):
        yield path, "This fits more than one of the alternatives, and must fit exactly one."
        return

    def is_another_branch(miss: ValidationError) -> bool:
        depth = len(miss.instance_path) - len(path)
        return (miss.kind.name == "const" and depth <= 1) or (
            miss.kind.name in ("type", "enum") and not depth
        )

    meant = [branch for branch in branches if not any(map(is_another_branch, branch))]
    if len(missing := _lone_missing(meant, path)) > 1:
        yield path, f"Fill in one of these: {', '.join(map(humanize, missing))}."
    elif meant:
        for miss in min(meant, key=len):
            yield from _explain(miss, name)
    elif all(miss.kind.name == "type" for branch in branches for miss in branch):
        types = [name for branch in branches for name in branch[0].kind.as_dict()["types"]]
        yield path, _sentence("type", {"types": types}, "")
    else:
        yield path, f"{name(path, error.instance)} is not one of the options."


def _lone_missing(branches: Any, path: Path) -> list[str]:
    """The property that each branch lacks, where that is all that is wrong with any."""
    misses = [miss for branch in branches for miss in branch]
    if len(misses) > len(branches) or any(
        miss.kind.name != "required" or tuple(miss.instance_path) != path for miss in misses
    ):
        return []
    return list(dict.fromkeys(str(miss.kind.as_dict()["property"]) for miss in misses))


def _sentence(kind: str, details: Any, value: str) -> str:
    if kind in _BOUNDS:
        limit = next(iter(details.values()))
        if kind == "minLength" and limit == 1:
            return "Cannot be empty."
        return _BOUNDS[kind].format(re.sub(r"\.0$", "", str(limit)))
    match kind:
        case "type":
            return f"Must be {' or '.join(_TYPES[name] for name in dict.fromkeys(details['types']))}."
        case "format":
            format = details["format"].partition(" ")[0]
            return f"{value} is not {_FORMATS.get(format, 'a valid ' + format)}."
        case "enum":
            return f"{value} is not one of the options: {', '.join(map(_quote, details['options'][:10]))}."
        case "const":
            return f"Must be {_quote(details['expected_value'])}."
        case "pattern":
            words = patterns.in_words(details["pattern"])
            return f"{value} is not in the expected form.{words and f' It must {words}.'}"
        case "uniqueItems":
            return "Each entry may appear only once."
        case "propertyNames":
            return "One of the names is not allowed."
        case "contains":
            return "It does not have the entries that it needs."
        case "items" | "additionalItems" | "unevaluatedItems":
            return "It has too many entries."
        case "not" | "falseSchema":
            return f"{value} is not allowed here."
    return f"{value} does not meet the schema's rule “{kind}”."


def _quote(value: Any) -> str:
    text = f"“{value}”" if isinstance(value, str) else dumps(value)
    return text if len(text) <= 60 else text[:59] + "…"
