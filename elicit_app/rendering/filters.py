"""Template filters for agents' text and for drawing fields. Load with `{% load elicit %}`."""

from typing import Any
from urllib.parse import urlsplit

from django import template

from elicit_app.core import channels
from elicit_app.protocol import jsontext
from elicit_app.rendering import text
from elicit_app.schema import controls, jsonform
from elicit_app.schema.fields import BLANK, Field
from elicit_app.schema.inline import RECURSIVE
from elicit_app.schema.options import humanize, value_label

register = template.Library()
for _filter in (
    text.rich,
    text.prose,
    text.verbatim,
    controls.text_of,
    jsonform.date_input_type,
    humanize,
    value_label,
):
    register.filter(_filter.__name__, _filter)

_CHANNELS = {"web": "in the browser", "api": "through the API", "cli": "from the command line"}
_CHANNELS |= {"terminal": "in a terminal", "admin": "in the admin"}
_INPUT_MODES = {"email": "email", "uri": "url"}


@register.filter
def pretty_json(value: Any) -> str:
    return jsontext.dumps(value, indent=2)


@register.filter
def via(channel: str) -> str:
    if plugged_in := channels.named(channel):
        return f"on {plugged_in.title}"
    return _CHANNELS.get(channel, "")


@register.filter
def host_of(url: str) -> str:
    """In ASCII, so that a look-alike letter shows."""
    host = urlsplit(url).hostname or ""
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return ascii(host)


@register.filter
def diff_lines(diff: str) -> list[tuple[str, str]]:
    return [
        ({"+": "added", "-": "removed", "@": "hunk"}.get(line[:1], ""), line) for line in diff.split("\n")
    ]


@register.filter
def input_type(field: Field) -> str:
    """Numbers and addresses are plain text inputs: a browser would silently drop what it cannot read."""
    is_long = field.hints.get("widget") == "textarea" or field.schema.get("maxLength", 0) > 300
    if field.kind == "json" or (
        field.kind == "text" and (is_long or {"\n", "\r"} & set(controls.text_of(field)))
    ):
        return "textarea"
    return jsonform.date_input_type(field) or "text"


@register.filter
def is_prose(field: Field) -> bool:
    """Whether its text may run to several lines, though it starts as one."""
    return field.kind == "text" and not (field.format or "pattern" in field.schema)


@register.filter
def input_mode(field: Field) -> str:
    # A phone's number pads have no minus sign.
    if field.kind == "number" and field.schema.get("minimum", -1) >= 0:
        return "numeric" if field.schema.get("type") == "integer" else "decimal"
    return _INPUT_MODES.get(field.format, "text")


@register.filter
def bounds(field: Field) -> str:
    """The limits that a person would want to know before typing."""
    is_list = field.kind in ("multi", "list", "rows")
    low, high = (
        field.schema.get(key) for key in (("minItems", "maxItems") if is_list else ("minimum", "maximum"))
    )
    # zod bounds every integer by what JavaScript can hold.
    low, high = (None if bound and abs(bound) >= 2**53 - 1 else bound for bound in (low, high))
    verb = "Choose " if field.kind == "multi" else ""
    if low is not None and high is not None:
        return f"{verb}{low}" if low == high else f"{verb}{low} to {high}"
    if low is None and high is None:
        return "Choose any" if verb else ""
    return (
        f"{verb}{low} or more" if high is None else f"{verb}{high} or fewer" if is_list else f"{high} or less"
    )


@register.filter
def has_initial(field: Field) -> bool:
    return field.initial is not BLANK


@register.filter
def is_clearable(field: Field) -> bool:
    """Not a choice whose default would come back in the asker's program."""
    return not field.needs_input and (field.nullable or not field.has_default)


@register.filter
def when_blank(field: Field) -> str:
    """A blank optional field is left out, and the asker's program may then use its default."""
    comes_back = field.has_default and not (field.required or field.nullable)
    return f"Left blank, the agent may use: {controls.text_of(field)}" if comes_back else ""


@register.filter
def starting_rows(field: Field) -> list[Field | None]:
    return [*field.children] or [field.item]


@register.filter
def expected_shape(field: Field) -> str:
    if field.schema.get(RECURSIVE):
        return "The same shape as the part of the form that holds this field."
    return pretty_json(field.schema).replace(f'"{RECURSIVE}": true', '"$ref": "(the same shape again)"')


@register.filter
def table_schema(field: Field) -> str:
    return jsontext.dumps({**jsonform.widget_schema(field), "title": "", "default": []})


@register.filter
def table_data(field: Field) -> str:
    return jsontext.dumps(controls.table_data(field))
