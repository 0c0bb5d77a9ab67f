"""How a list of rows is laid out, and what django-jsonform is given for a table."""

from django.forms.utils import flatatt
from django.utils.safestring import SafeString

from elicit_app.cards.parts import Input, Note
from elicit_app.protocol import jsontext
from elicit_app.rendering.controls import placeholder
from elicit_app.schema import controls, jsonform

# With no more columns than this, a row fits one line of a wide card.
_FEW_COLUMNS = 4


def rows_attributes(described: Input) -> SafeString:
    field = described.control
    assert field.item
    return flatatt({"data-row": field.item.name, "data-short": _is_short(described)})


def _is_short(described: Input) -> bool:
    item = described.control.item
    assert item
    cells = item.children if item.kind == "group" else [item]
    kinds = ("text", "number", "boolean", "const", *(["choice"] if described.control.is_table else []))
    are_small = all(
        cell.kind in kinds and not (cell.hints or cell.is_time or cell.is_secret) for cell in cells
    )
    return are_small and len(cells) <= _FEW_COLUMNS and not (item.conditions or item.switched)


def table_attributes(described: Input) -> SafeString:
    field = described.control
    assert field.item
    columns = [jsonform.Column(one.control, _help(one), placeholder(one.control)) for one in described.inputs]
    data = {"data-schema": jsonform.widget_schema(columns), "data-blank": controls.table_row(field.item)}
    return flatatt({name: jsontext.dumps(value) for name, value in data.items()})


def _help(column: Input) -> str:
    """The table's own style says "optional"."""
    notes = [part.text for part in column.parts if isinstance(part, Note)]
    return " · ".join([*notes, *(mark for mark in column.marks if mark != "optional")])


def table_data(described: Input) -> str:
    return controls.held(described.control)[0]
