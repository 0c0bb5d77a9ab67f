"""The typed records, as the serializers that the OpenAPI document is made from."""

from datetime import datetime
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from rest_framework import serializers

from elicit_app.protocol import JSONObject, records
from elicit_app.protocol.recording import Record

Shape = type[serializers.Serializer]

_SCALARS = {
    str: serializers.CharField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
    bool: serializers.BooleanField,
    datetime: serializers.DateTimeField,
}


class ProblemRecord(Record):
    field: str
    message: str


class ErrorDetailRecord(Record):
    code: str
    message: str
    problems: list[ProblemRecord]


class ErrorRecord(Record):
    error: ErrorDetailRecord


class CreatedElicitationRecord(records.ElicitationRecord):
    warnings: list[str]


class CreatedRuleRecord(records.RuleRecord):
    waiting: Annotated[list[str], "The pending questions that it would settle. It has not."]


class SettledRecord(Record):
    results: list[records.ElicitationRecord]


class DecidedRecord(Record):
    results: Annotated[list[JSONObject], "For each id, in order: its elicitation, or its `id` and `error`."]


@cache
def shape_of(record: type) -> Shape:
    annotations = get_type_hints(record, include_extras=True)
    fields = {name: _field(annotation) for name, annotation in annotations.items()}
    return type(record.__name__.removesuffix("Record"), (serializers.Serializer,), fields)


def _field(annotation: Any, **options: Any) -> serializers.Field:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _field(arguments[0], help_text=arguments[1], **options)
    if origin in (Union, UnionType):
        [present] = set(arguments) - {NoneType}
        return _field(present, allow_null=True, **options)
    if origin is Literal:
        return serializers.ChoiceField(arguments, **options)
    if origin is list:
        return serializers.ListField(child=_field(arguments[0]), **options)
    if origin is dict:
        return serializers.DictField(**options)
    if issubclass(annotation, Enum):
        return serializers.ChoiceField([member.value for member in annotation], **options)
    if issubclass(annotation, Record):
        return shape_of(annotation)(**options)
    return _SCALARS[annotation](**options)


def page_of(item: Shape) -> Shape:
    fields = {
        "results": item(many=True),
        "next": serializers.CharField(allow_null=True, help_text="The next page's URL."),
    }
    return type(f"{item.__name__}Page", (serializers.Serializer,), fields)


Error = shape_of(ErrorRecord)
CreatedAgent = shape_of(records.CreatedAgentRecord)
Chat = shape_of(records.ChatRecord)
File = shape_of(records.FileRecord)
Message = shape_of(records.MessageRecord)
Elicitation = shape_of(records.ElicitationRecord)
CreatedElicitation = shape_of(CreatedElicitationRecord)
Template = shape_of(records.TemplateRecord)
Rule = shape_of(records.RuleRecord)
CreatedRule = shape_of(CreatedRuleRecord)
Settled = shape_of(SettledRecord)
Decided = shape_of(DecidedRecord)
RulePage = page_of(Rule)
ChatPage, MessagePage, ElicitationPage, TemplatePage = map(page_of, (Chat, Message, Elicitation, Template))
