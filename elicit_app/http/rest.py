"""How DRF reads a request here: a bearer key, strict JSON, and no field that is silently ignored."""

import math
from collections.abc import Mapping
from functools import cache
from typing import IO, Any

from django.conf import settings
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.fields import SkipField, empty
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from elicit_app.core.caller import Caller
from elicit_app.protocol import JSONObject, jsontext
from elicit_app.protocol.errors import Invalid, Problem
from elicit_app.runtime.credentials import Bearer

# A client may say which of its surfaces a person answered on. It cannot claim the browser or Telegram.
_CLIENT_CHANNELS = ("cli", "terminal")


class BearerAuthentication(BaseAuthentication):
    """Sets `request.user` to a `Caller` and `request.auth` to its `Bearer`. A view may name its `channel`."""

    def authenticate(self, request: Request) -> tuple[Caller, Bearer]:
        claimed = request.META.get("HTTP_ELICIT_CHANNEL")
        channel = getattr(
            request.parser_context["view"], "channel", claimed if claimed in _CLIENT_CHANNELS else "api"
        )
        bearer = Bearer.from_header(request.META.get("HTTP_AUTHORIZATION", ""), channel)
        return bearer.identify(), bearer


class StrictJSONParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[bytes], media_type: Any = None, parser_context: Any = None) -> Any:
        return jsontext.loads(stream.read(), nesting=settings.ELICIT_LIMITS.nesting)


class AlwaysJSON(BaseContentNegotiation):
    """`curl -d` labels JSON as a form. With no cookies in play, ignoring the label is safe."""

    def select_parser(self, request: Request, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Text(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            **{"trim_whitespace": False, "allow_blank": options.get("required") is False, **options}
        )
        # The JSON reader has already refused NUL and surrogates, far faster than these would.
        self.validators = [check for check in self.validators if "Prohibit" not in type(check).__name__]

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("Must be text.")
        return data


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            raise serializers.ValidationError("Must be true or false.")
        return data


class Seconds(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool) or not math.isfinite(seconds := super().to_internal_value(data)):
            raise serializers.ValidationError("Must be a number of seconds.")
        return seconds


class Word(serializers.ChoiceField):
    """A choice, in any letter case."""

    def to_internal_value(self, data: Any) -> str:
        for choice in self.choices:
            if isinstance(data, str) and data.strip().lower() == choice.lower():
                return str(choice)
        raise serializers.ValidationError(f"Must be one of: {', '.join(self.choices)}.")


def read(shape: type[serializers.Serializer], data: Any) -> tuple[JSONObject, list[Problem]]:
    """The fields that are good, and the problems with the rest. A null optional field counts as absent."""
    if not isinstance(data, Mapping):
        return {}, [Problem("body", "Must be a JSON object.")]
    fields = _fields(shape)
    known = f"The fields are: {', '.join(fields)}." if fields else "This request takes none."
    problems = [Problem(name, f"Unknown field. {known}") for name in data if name not in fields]
    values = {}
    for name, field in fields.items():
        given = data.get(name)
        try:
            values[name] = field.run_validation(empty if given is None else given)
        except SkipField:
            continue
        except serializers.ValidationError as error:
            problems += _flatten(name, error.detail)
    return values, problems


def parse(shape: type[serializers.Serializer], data: Any) -> JSONObject:
    values, problems = read(shape, data)
    if problems:
        raise Invalid(problems)
    return values


def bearer(request: Request) -> Bearer:
    assert isinstance(request.auth, Bearer)
    return request.auth


def idempotency_key(request: Request) -> str | None:
    return request.META.get("HTTP_IDEMPOTENCY_KEY", "").strip() or None


@cache
def _fields(shape: type[serializers.Serializer]) -> dict[str, serializers.Field]:
    # Building a serializer deep-copies its fields, which costs more than validating with them.
    return dict(shape().fields)


def _flatten(name: str, detail: Any) -> list[Problem]:
    if isinstance(detail, dict):
        return [problem for key, inner in detail.items() for problem in _flatten(f"{name}.{key}", inner)]
    return [Problem(name, str(message)) for message in detail]
