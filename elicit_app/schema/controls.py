"""What a form's controls hold before anyone touches them, named as a browser posts them."""

from collections.abc import Mapping, Sequence
from typing import Any

from elicit_app.protocol.jsontext import dumps
from elicit_app.schema.fields import BLANK, Field

Posted = Mapping[str, Sequence[str]]


def text_of(field: Field) -> str:
    """The starting text of a field that is typed."""
    if field.initial is BLANK:
        return ""
    if field.kind == "text":
        return str(field.initial)
    return dumps(field.initial, indent=2)


def untouched(field: Field) -> dict[str, list[str]]:
    posted: dict[str, list[str]] = {}
    match field.kind:
        case "text" | "number" | "json":
            posted[field.name] = [text_of(field)]
        case "boolean":
            posted[field.name] = ["on"] if field.initial is True else []
        case "choice" | "multi" | "ranking":
            shown = [option for option in field.options if option.picked or field.kind == "ranking"]
            posted[field.name] = [str(option.index) for option in shown]
            for option in field.options:
                posted |= untouched(option.field) if option.field else {}
        case "list":
            posted[field.name] = [text_of(row) for row in field.children]
        case "rows" | "map":
            posted[field.name] = [dumps(table_data(field))]
        case "group":
            posted[field.name] = ["on"] if field.initial is not BLANK else []
            for child in field.children:
                posted |= untouched(child)
    return posted


def table_data(field: Field) -> Any:
    """A field's value as django-jsonform holds it: text and option numbers under control names.

    Real values never enter the widget, so it cannot round a large number or mistake an option.
    """
    match field.kind:
        case "group":
            return {child.name: table_data(child) for child in field.children if child.kind != "const"}
        case "rows" | "map" | "list":
            return [table_data(row) for row in field.children]
        case "boolean":
            return field.initial is True
        case "multi":
            return {f"o{option.index}": option.picked for option in field.options}
        case "choice":
            return next(iter(untouched(field)[field.name]), "")
    return text_of(field)


def table_row(field: Field, data: Any) -> dict[str, list[str]]:
    """The inverse of `table_data`: one row of the widget, as if a browser had posted it."""
    if field.kind == "group":
        cells = data if isinstance(data, dict) else {}
        posted: dict[str, list[str]] = {}
        for child in field.children:
            posted |= table_row(child, cells.get(child.name))
        return posted
    if field.kind in ("rows", "map"):
        return {field.name: [dumps(data or [])]}
    if field.kind == "boolean":
        return {field.name: ["on"] if data is True else []}
    if field.kind == "multi" and isinstance(data, dict):
        return {field.name: [key.removeprefix("o") for key, ticked in data.items() if ticked is True]}
    values = data if isinstance(data, list) else [data]
    return {field.name: [str(value) for value in values if value not in (None, "")]}
