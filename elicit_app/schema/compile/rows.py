"""Fields that hold any number of rows."""

from dataclasses import replace
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema.compile.slots import Budget, Slot, TooManyControls
from elicit_app.schema.fields import BLANK, Field, Kind

# What a blank row is named for, until a page gives it an id.
_NO_ID = "_"
# A list that is prefilled with more controls than this is edited as JSON.
_MAX_CONTROLS = 10_000


def of_rows(slot: Slot, kind: Kind, row_schema: JSONObject, values: list[Any]) -> Field:
    def row(id: str, value: Any = BLANK, budget: Budget | None = None) -> Field:
        # A row's own fields are one level down already.
        depth = slot.depth + ("properties" not in row_schema)
        place = slot.inner(f"r{id}", row_schema, initial=value, depth=depth, budget=budget)
        return replace(place.draw(), row_id=id)

    item = row(_NO_ID, budget=slot.budget)
    budget = slot.budget or Budget(_MAX_CONTROLS)
    try:
        rows = [row(str(slot.source.number(n, [n, value])), value, budget) for n, value in enumerate(values)]
    except TooManyControls:
        if slot.budget:
            raise
        return slot.field("json")
    if item.kind == "json":
        return slot.field("json")
    if kind == "rows" and _is_one_line(item) and all(map(_fills_one_line, rows)):
        return _as_list(slot.field("list", item=item, is_secret=item.is_secret), rows)
    is_table = all(map(_fits_a_table, [item, *rows]))
    return slot.field(kind, item=item, children=rows, new_row=row, is_table=is_table)


def _as_list(field: Field, rows: list[Field]) -> Field:
    """Each box of a list is posted under the list's own name."""
    assert field.item
    field.item, *field.children = (replace(row, name=field.name) for row in (field.item, *rows))
    return field


def _is_one_line(item: Field) -> bool:
    return item.kind in ("text", "number") and not item.nullable and not item.hints.get("widget")


def _fills_one_line(row: Field) -> bool:
    return row.has_default and bool(str(row.initial).strip()) and not _has_breaks(row)


def _has_breaks(field: Field) -> bool:
    return bool({"\n", "\r"} & set(str(field.initial)))


def _fits_a_table(row: Field) -> bool:
    """Whether django-jsonform can draw this row exactly."""
    is_flat = row.kind == "group" and not (row.conditions or row.switched or row.description or row.hints)
    return is_flat and bool(row.children) and all(map(_fits_a_cell, row.children))


def _fits_a_cell(cell: Field) -> bool:
    if cell.is_secret or cell.hints.keys() - {"widget"}:
        return False
    if cell.kind == "choice":
        return not any(option.field or option.hints or option.description for option in cell.options)
    if cell.kind == "text":
        # A half-typed date would stay behind when its row moves, and a one-line box drops line breaks.
        return not (cell.is_time or cell.format == "date") and (bool(cell.hints) or not _has_breaks(cell))
    return cell.kind in ("number", "boolean")
