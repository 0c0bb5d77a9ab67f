"""The one judge of validity, and its verdicts in plain words."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import jsonschema_rs
from jsonschema_rs import ValidationError

from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Problem
from elicit_app.protocol.jsontext import dumps
from elicit_app.schema.fields import Field, Path, dotted

REQUIRED = "This field is required."

_OPTIONS: dict[str, Any] = {
    "offline": True,
    "validate_formats": True,
    "pattern_options": jsonschema_rs.FancyRegexOptions(backtrack_limit=100_000),
}
_FORMATS = {
    "email": "an email address",
    "uri": "a full link, such as https://example.com/page",
    "date": "a date (YYYY-MM-DD)",
    "date-time": "a date and time with its offset, such as 2027-01-04T09:30:00+01:00",
    "time": "a time with its offset, such as 09:30:00+01:00",
    "duration": "a duration, such as PT30M",
    "uuid": "a UUID",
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


def validator(schema: JSONObject) -> Any:
    """Raises `ValueError` for a schema that is not valid."""
    return _compile(json.dumps(schema))


@lru_cache(maxsize=128)
def _compile(text: str) -> Any:
    schema = json.loads(text)
    try:
        return jsonschema_rs.validator_for(schema, **_OPTIONS)
    except ValidationError as error:
        if "$schema" in schema:
            raise
        # Generators use older spellings, such as a list of `items`, without declaring a draft.
        # Draft 4 would ignore `const`, and so judge the schema wrongly.
        drafts: list[Any] = [jsonschema_rs.Draft7Validator, jsonschema_rs.Draft4Validator]
        for draft in drafts[:1] if '"const"' in text else drafts:
            try:
                return draft(schema, **_OPTIONS)
            except ValidationError:
                continue
        raise error


def accepts(schema: JSONObject, value: Any) -> bool:
    try:
        return bool(validator(schema).is_valid(value))
    except ValueError:
        return False


def problems(schema: JSONObject, form: Field, content: Any) -> list[Problem]:
    """Everything that is wrong with an answer to `schema`, which `form` was compiled from."""
    if not isinstance(content, dict):
        return [Problem("content", "Must be a JSON object.")]
    found = [Problem(key, "The form has no such field.") for key in content if not _offered(form, key)]
    judge = validator(schema)
    if not judge.is_valid(content):
        for error in islice(judge.iter_errors(content), 500):
            found += [Problem(dotted(path) or "content", text) for path, text in _explain(error)]
    return list(dict.fromkeys(found))


def _offered(form: Field, key: str) -> bool:
    if form.kind == "choice":
        return any(_offered(option.field, key) for option in form.options if option.field)
    schema = form.schema
    if any(
        schema.get(word, False) is not False for word in ("additionalProperties", "unevaluatedProperties")
    ):
        return True
    if any(accepts({"pattern": pattern}, key) for pattern in schema.get("patternProperties", ())):
        return True
    return form.kind != "group" or any(child.key == key and not child.merges for child in form.children)


def _explain(error: ValidationError) -> Iterator[tuple[Path, str]]:
    path: Path = tuple(error.instance_path)
    kind, details = error.kind.name, error.kind.as_dict()
    if kind == "required":
        yield (*path, str(details["property"])), REQUIRED
    elif kind in ("additionalProperties", "unevaluatedProperties"):
        for key in details["unexpected"]:
            yield (*path, str(key)), "The form has no such field."
    elif kind in ("anyOf", "oneOf") and details.get("context"):
        yield from _explain_union(error, details["context"])
    else:
        yield path, _sentence(kind, details, error)


def _explain_union(error: ValidationError, branches: Any) -> Iterator[tuple[Path, str]]:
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
    if meant:
        for miss in min(meant, key=len):
            yield from _explain(miss)
    elif all(miss.kind.name == "type" for branch in branches for miss in branch):
        types = [name for branch in branches for name in branch[0].kind.as_dict()["types"]]
        yield path, _sentence("type", {"types": types}, error)
    else:
        yield path, f"{_quote(error.instance)} is not one of the options."


def _sentence(kind: str, details: Any, error: ValidationError) -> str:
    value = _quote(error.instance)
    if kind in _BOUNDS:
        limit = next(iter(details.values()))
        if kind == "minLength" and limit == 1:
            return "Cannot be empty."
        return _BOUNDS[kind].format(re.sub(r"\.0$", "", str(limit)))
    match kind:
        case "type":
            return f"Must be {' or '.join(_TYPES[name] for name in dict.fromkeys(details['types']))}."
        case "format":
            return f"{value} is not {_FORMATS.get(details['format'], 'a valid ' + details['format'])}."
        case "enum":
            return f"{value} is not one of the options: {', '.join(map(_quote, details['options'][:10]))}."
        case "const":
            return f"Must be {_quote(details['expected_value'])}."
        case "pattern":
            return f"{value} does not match the pattern {details['pattern']}"
        case "uniqueItems":
            return "Each entry may appear only once."
    return f"{error.message[:300]}."


def _quote(value: Any) -> str:
    text = f"“{value}”" if isinstance(value, str) else dumps(value)
    return text if len(text) <= 60 else text[:59] + "…"
