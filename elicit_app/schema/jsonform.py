"""The schema that django-jsonform gets for a table. Its rows are `controls.table_row`.

It has no defaults, or the widget would put them back into cells that were cleared.
"""

from collections.abc import Iterable
from typing import NamedTuple

from elicit_app.protocol import JSONObject
from elicit_app.schema.controls import cell_key
from elicit_app.schema.fields import Field


class Column(NamedTuple):
    field: Field
    help: str
    placeholder: str


def widget_schema(columns: Iterable[Column]) -> JSONObject:
    cells = {cell_key(column.field): _cell(column) for column in columns}
    return {"type": "array", "items": {"type": "object", "properties": cells}}


def _cell(column: Column) -> JSONObject:
    field = column.field
    about = {"title": field.label, "help_text": column.help, "required": field.needs_input}
    if field.kind == "boolean":
        return {"type": "boolean", **about}
    if field.kind == "choice":
        choices = [{"title": option.label, "value": str(option.index)} for option in field.options]
        blank = [{"title": "(none)", "value": ""}] if field.is_clearable else []
        return {"type": "string", **about, "choices": blank + choices}
    cell = {"type": "string", **about, "placeholder": column.placeholder, "isNumber": field.kind == "number"}
    if field.hints.get("widget") == "textarea":
        cell["widget"] = "textarea"
    return cell
