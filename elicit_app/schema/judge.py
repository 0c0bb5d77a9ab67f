"""The one judge of validity, for a whole schema or a part of it."""

import json
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any
from urllib.parse import quote

import jsonschema_rs
from jsonschema_rs import ValidationError

from elicit_app.protocol import JSONObject
from elicit_app.schema.modern import modern, rewritten
from elicit_app.schema.typed import times

_OPTIONS: dict[str, Any] = {
    "offline": True,
    "validate_formats": True,
    "pattern_options": jsonschema_rs.FancyRegexOptions(backtrack_limit=100_000),
}
_DOCUMENT = "urn:elicit:form"


class Judge:
    def __init__(self, schema: JSONObject) -> None:
        self._given = schema
        self._formats: dict[str, Callable[[str], bool]] = {}
        self._judged = rewritten(modern(schema), self._leave_spelling_to_pattern)
        self._parts: dict[str, Any] = {}

    @cached_property
    def whole(self) -> Any:
        """Raises `ValueError` for a schema that is not valid."""
        try:
            return jsonschema_rs.validator_for(self._judged, formats=self._formats, **_OPTIONS)
        except ValidationError:
            return _by_its_own_draft(self._given)

    def at(self, pointer: str) -> Any:
        """The validator of one part of the modern schema, with that part's references whole."""
        if pointer not in self._parts:
            part = {"$ref": f"{_DOCUMENT}#{quote(pointer)}"}
            self._parts[pointer] = jsonschema_rs.validator_for(
                part, registry=self._registry, formats=self._formats, **_OPTIONS
            )
        return self._parts[pointer]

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


def judge_of(schema: JSONObject) -> Judge:
    return _judge_of(json.dumps(schema))


@lru_cache(maxsize=512)
def _judge_of(text: str) -> Judge:
    return Judge(json.loads(text))


def accepts(schema: JSONObject, value: Any) -> bool:
    try:
        return bool(judge_of(schema).whole.is_valid(value))
    except ValueError:
        return False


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
