"""An answer in plain language: titles and labels in place of keys and values."""

from typing import Any, NamedTuple

from elicit_app.protocol import JSONObject
from elicit_app.protocol.jsontext import dumps, same
from elicit_app.schema.fields import BLANK, Field, Option
from elicit_app.schema.options import humanize, value_label
from elicit_app.schema.validate import accepts


class Line(NamedTuple):
    label: str
    text: str
    # The default, in words, where the person changed it.
    was: str = ""


def summarize(form: Field, content: JSONObject) -> list[Line]:
    if form.kind != "group":
        return [Line(form.label, describe(form, content))]
    lines = []
    for field, value in _entries(form, content):
        if field.kind == "const":
            continue
        if field.kind == "group" and isinstance(value, dict):
            lines += [
                line._replace(label=f"{field.label} › {line.label}") for line in summarize(field, value)
            ]
        elif _is_changed(field, value):
            lines.append(Line(field.label, describe(field, value), describe(field, field.initial)))
        elif value is not BLANK:
            lines.append(Line(field.label, describe(field, value)))
    return lines


def changes(form: Field, content: JSONObject) -> list[JSONObject]:
    """Where an answer differs from the defaults that were shown. A cleared field has no `value`."""
    found: list[JSONObject] = []
    for field, value in _entries(form, content) if form.kind == "group" else ():
        if field.kind == "group" and isinstance(value, dict):
            found += changes(field, value)
        elif _is_changed(field, value):
            answer = {} if value is BLANK else {"value": value}
            found.append({"field": field.dotted, "default": field.initial, **answer})
    return found


def chosen(field: Field, value: Any) -> Option | None:
    """The option that `value` came from."""
    fixed = next((option for option in field.options if same(option.value, value)), None)
    fitting = [option for option in field.options if option.field and accepts(option.field.schema, value)]
    # An object fits a branch that merely tolerates its keys, so prefer one that asks for them.
    return fixed or next(
        (option for option in fitting if _asks_for(option, value)), fitting[0] if fitting else None
    )


def _asks_for(option: Option, value: Any) -> bool:
    if not (option.field and option.field.kind == "group" and isinstance(value, dict)):
        return True
    return value.keys() <= {child.key for child in option.field.children}


def picked_options(form: Field, content: JSONObject) -> list[Option]:
    """The options picked in a form's top-level choices."""
    picks = [
        chosen(field, one)
        for field in form.children
        if field.kind in ("choice", "multi") and field.key in content
        for one in (content[field.key] if _is_several(field, content[field.key]) else [content[field.key]])
    ]
    return [option for option in picks if option]


def _is_several(field: Field, value: Any) -> bool:
    return field.kind == "multi" and isinstance(value, list)


def describe(field: Field, value: Any) -> str:
    if value is BLANK:
        return "(blank)"
    if field.kind == "choice":
        return _describe_pick(field, value)
    if isinstance(value, list) and field.kind in ("multi", "ranking", "list", "rows"):
        parts = [describe(field.item, one) if field.item else _describe_pick(field, one) for one in value]
        if field.kind == "ranking":
            parts = [f"{rank}. {part}" for rank, part in enumerate(parts, 1)]
        one_line = field.kind in ("multi", "list") and not any("," in part for part in parts)
        return (", " if one_line else "\n").join(parts) or "(none)"
    if isinstance(value, dict) and field.kind == "group":
        return "; ".join(f"{line.label}: {line.text}" for line in summarize(field, value)) or "(blank)"
    if isinstance(value, dict) and field.kind == "map" and field.item:
        entry = field.item.children[1]
        return "\n".join(f"{key}: {describe(entry, one)}" for key, one in value.items()) or "(none)"
    return dumps(value) if isinstance(value, dict | list) else value_label(value)


def _describe_pick(field: Field, value: Any) -> str:
    option = chosen(field, value)
    if option is None:
        return value_label(value)
    if option.field is None:
        return option.label
    if option.field.kind != "group":
        return describe(option.field, value)
    lines = summarize(option.field, value)
    details = lines[0].text if len(lines) == 1 else describe(option.field, value)
    return f"{option.label}: {details}" if lines else option.label


def _entries(group: Field, content: JSONObject) -> list[tuple[Field, Any]]:
    known = {child.key: child for child in group.children if not child.merges}
    for key in content.keys() - known.keys():
        known[key] = Field("json", "", (*group.path, key), humanize(key), {})
    order = [*(child.key for child in group.children if not child.merges), *content]
    return [(known[key], content.get(key, BLANK)) for key in dict.fromkeys(order)]


def _is_changed(field: Field, value: Any) -> bool:
    if field.initial is BLANK or field.kind == "const" or (value is BLANK and field.initial in ("", [], {})):
        return False
    if field.kind == "multi" and isinstance(value, list):
        return sorted(map(dumps, value)) != sorted(map(dumps, field.initial))
    return not same(field.initial, value)
