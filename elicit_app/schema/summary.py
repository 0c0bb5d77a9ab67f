"""An answer in plain language: titles and labels in place of keys and values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from elicit_app.protocol import JSONObject
from elicit_app.protocol.jsontext import dumps
from elicit_app.protocol.records import FileRecord
from elicit_app.schema import files, work
from elicit_app.schema.answers import chosen, parts, without_data
from elicit_app.schema.changes import is_changed
from elicit_app.schema.fields import BLANK, Field
from elicit_app.schema.options import value_label
from elicit_app.schema.secrets import MASK


class Line(NamedTuple):
    label: str
    text: str
    # The default, in words, where the person changed it.
    was: str = ""


def _as_json(field: Field, value: Any) -> str:
    return MASK if field.has_secret else dumps(without_data(field, value))


@work.on_an_answer(instead=lambda form, content: [Line(form.label, _as_json(form, content))])
def summarize(form: Field, content: JSONObject) -> list[Line]:
    if form.kind != "group":
        return [Line(form.label, describe(form, content))]
    lines = []
    for _, field, value in parts(form, content):
        work.spend(2 + len(field.label) * 0.1)
        if field.kind == "const" and not field.read_only:
            continue
        if field.kind == "group" and isinstance(value, dict):
            inner = summarize(field, value)
            work.spend(len(inner) * len(field.label) * 0.1)
            lines += [line._replace(label=f"{field.label} › {line.label}") for line in inner]
        elif is_changed(field, value):
            lines.append(Line(field.label, describe(field, value), describe(field, field.initial)))
        elif value is not BLANK and not _was_left_empty(field, value):
            lines.append(Line(field.label, describe(field, value)))
    return lines


def with_files_named(lines: list[Line], stored: Sequence[FileRecord]) -> list[Line]:
    """An answer has only the ids of its stored files."""
    for file in stored:
        words = files.in_words(file.name, file.media_type, file.size)
        lines = [Line(label, *(text.replace(file.id, words) for text in texts)) for label, *texts in lines]
    return lines


def _was_left_empty(field: Field, value: Any) -> bool:
    """An empty default goes back to the agent, but the person said nothing."""
    if value not in (None, "", [], {}) or value != field.initial or field.required:
        return False
    work.spend(len(field.options) * 0.05)
    return not any(option.picked for option in field.options)


@work.on_an_answer(instead=_as_json)
def describe(field: Field, value: Any) -> str:
    text = _describe(field, value)
    work.spend(2 + len(text) * 0.02)
    return text


def _describe(field: Field, value: Any) -> str:
    if value is BLANK:
        return "(blank)"
    if field.is_secret and field.kind != "group":
        return MASK
    if field.read_only:
        return describe(field.read_only, value)
    if field.kind == "choice":
        return _describe_pick(field, value)
    if field.kind == "file" and (file := files.embedded(value)):
        return file.in_words
    if isinstance(value, list) and field.kind != "json":
        return _describe_all(field, value)
    if isinstance(value, dict) and field.kind == "group":
        return _in_one_line(summarize(field, value)) or "(blank)"
    if isinstance(value, dict) and field.kind == "map":
        return (
            "\n".join(f"{key}: {describe(entry, one)}" for key, entry, one in parts(field, value)) or "(none)"
        )
    value = without_data(field, value)
    return dumps(value) if isinstance(value, dict | list) else value_label(value)


def _in_one_line(lines: list[Line]) -> str:
    return "; ".join(f"{line.label}: {line.text}" for line in lines)


def _describe_all(field: Field, values: list[Any]) -> str:
    work.spend(len(values) * 3)
    if field.options:
        texts = [_describe_pick(field, one) for one in values]
    else:
        texts = [describe(inner, one) for _, inner, one in parts(field, values)]
    if field.kind == "ranking":
        texts = [f"{rank}. {text}" for rank, text in enumerate(texts, 1)]
    one_line = field.kind in ("multi", "list", "tuple") and not any("," in text for text in texts)
    return (", " if one_line else "\n").join(texts) or ("(none)" if not values else dumps(values))


def _describe_pick(field: Field, value: Any) -> str:
    option = chosen(field, value)
    if option is None:
        return MASK if field.has_secret else value_label(value)
    # A short value can stand for a long label.
    work.spend(len(option.label) * 0.1)
    if option.field is None:
        return option.label
    if option.field.kind != "group":
        return describe(option.field, value)
    lines = summarize(option.field, value)
    details = lines[0].text if len(lines) == 1 else _in_one_line(lines)
    return f"{option.label}: {details}" if lines else option.label
