"""Where an answer differs from the defaults that were shown."""

from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.protocol.jsontext import dumps, same
from elicit_app.schema import work
from elicit_app.schema.answers import chosen, parts
from elicit_app.schema.fields import BLANK, Field
from elicit_app.schema.typed import times


def _differences(form: Field, content: JSONObject) -> list[JSONObject]:
    """Only at the top level, and to the letter."""
    return [
        _change(field, content.get(field.key, BLANK))
        for field in form.children
        if field.has_default and not same(field.initial, content.get(field.key, BLANK))
    ]


@work.on_an_answer(instead=_differences)
def changes(form: Field, content: JSONObject) -> list[JSONObject]:
    found: list[JSONObject] = []
    for _, field, value in parts(form, content) if form.kind == "group" else ():
        if field.kind == "group" and isinstance(value, dict):
            found += changes(field, value)
        elif is_changed(field, value):
            found.append(_change(field, value))
    return found


def _change(field: Field, value: Any) -> JSONObject:
    """A cleared field has no `value`."""
    return {"field": field.dotted, "default": field.initial, **({} if value is BLANK else {"value": value})}


def is_changed(field: Field, value: Any) -> bool:
    """To fill in what started empty changes a default of `""` or `[]`, but not one of null."""
    if field.initial is BLANK or field.kind == "const" or (field.initial is None and field.nullable):
        return False
    if value is BLANK and (field.shown_by or field.initial in ("", [], {})):
        return False
    return not _is_untouched(field, value)


def _is_untouched(field: Field, value: Any) -> bool:
    """A row's blank cells start with their own defaults, so this can differ from the field's default."""
    if (field.kind == "const" and not field.read_only) or same(field.initial, value):
        return True
    if value is BLANK or value is None:
        return field.initial is BLANK or bool(field.shown_by)
    match field.kind, value:
        case "boolean", _:
            return value is False and field.initial is BLANK
        case "text", str():
            return isinstance(field.initial, str) and times.is_default(value, field.initial)
        case "choice", _:
            option = chosen(field, value)
            return bool(option and option.picked and option.field and _is_untouched(option.field, value))
        case "multi", list():
            return sorted(map(dumps, value)) == sorted(map(dumps, field.initial if field.has_default else []))
        case "ranking", list():
            return same(value, [option.value for option in field.options][: field.schema.get("maxItems")])
        case "map", dict():
            return _are_untouched(field.children, [{"key": key, "value": one} for key, one in value.items()])
        case "list" | "rows", list():
            return _are_untouched(field.children, value)
        case "tuple", list():
            fixed = [child for child in field.children if not child.merges]
            rest = [value[len(fixed) :] or BLANK] if len(fixed) < len(field.children) else []
            padded = [*value, *[BLANK] * len(fixed)][: len(fixed)]
            return _are_untouched(field.children, padded + rest)
        case "group", dict():
            return _is_untouched_group(field, value)
    return False


def _are_untouched(fields: list[Field], values: list[Any]) -> bool:
    return len(fields) == len(values) and all(map(_is_untouched, fields, values))


def _is_untouched_group(group: Field, content: JSONObject) -> bool:
    own = [(field, value) for key, field, value in parts(group, content) if key in group.keys]
    others = {key: value for key, value in content.items() if key not in group.keys}
    more = [(child, others or BLANK) for child in group.children if child.merges]
    return bool(more or not others) and all(_is_untouched(field, value) for field, value in own + more)
