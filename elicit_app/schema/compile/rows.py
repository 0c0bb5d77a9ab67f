"""Fields that hold any number of rows."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from elicit_app.protocol import JSONObject
from elicit_app.schema import drawing_costs, work
from elicit_app.schema.compile.renaming import Renamer
from elicit_app.schema.compile.slots import Slot
from elicit_app.schema.fields import BLANK, Field, Kind, holds_read_only

# What a blank row is named for, until a page gives it an id.
_NO_ID = "_"
# How much of what is left of the form's budget one list may take.
_SHARE = 0.7
# Under conditions each answer compiles the list again, so it may take only this much of a whole budget.
_LIVE_SHARE = 0.35


def of_rows(slot: Slot, kind: Kind, row_schema: JSONObject, values: list[Any]) -> Field:
    """Prefilled rows multiply with each level of nesting. A list with too many is edited as JSON."""
    make = partial(_rows, slot, kind, row_schema, values)
    if slot.is_prefilled:
        return make()
    # Only their fields can tell whether rows were left as they must be.
    is_drawn, needs_fields = slot.source.drawn_lists, holds_read_only(row_schema)
    if slot.name in is_drawn or not values:
        field = make() if is_drawn.setdefault(slot.name, True) or needs_fields else None
    else:
        most = work.limits.form_steps * _LIVE_SHARE if slot.source.is_live else math.inf
        field = work.within(min(work.left() * _SHARE, most), make)
        if needs_fields and not field:
            raise work.TooCostly
        is_drawn[slot.name] = bool(field and drawing_costs.steps(field) < min(work.left() * _SHARE, most))
    return field if field and is_drawn[slot.name] else slot.field("json", undrawn=field)


def _rows(slot: Slot, kind: Kind, row_schema: JSONObject, values: list[Any]) -> Field:
    def row(id: str, value: Any = BLANK) -> Field:
        # A row's own fields are one level down already.
        depth = slot.depth + ("properties" not in row_schema)
        is_prefilled = slot.is_prefilled or value is not BLANK
        field = slot.inner(f"r{id}", row_schema, initial=value, depth=depth, is_prefilled=is_prefilled).draw()
        field.row_id = id
        return field

    def new_row(id: str) -> Field:
        field = Renamer(f"{slot.name}-r{_NO_ID}", f"{slot.name}-r{id}").field(item)
        field.row_id = id
        return field

    item = row(_NO_ID)
    rows = [row(str(slot.source.number(n, [n, value])), value) for n, value in enumerate(values)]
    # A read-only entry of a map would be one fixed value, with no name to stand under.
    if item.kind == "json" or (kind == "map" and any(row.read_only for row in rows)):
        return slot.field("json")
    if kind == "rows" and item.kind == "file" and all(row.kind == "file" and row.has_default for row in rows):
        return slot.field("files", item=item, is_secret=item.is_secret)
    if kind == "rows" and _is_one_line(item) and all(map(_fills_one_line, rows)):
        return _as_list(slot.field("list", item=item, is_secret=item.is_secret), rows)
    is_table = all(map(_fits_a_table, [item, *rows]))
    return slot.field(kind, item=item, children=rows, new_row=new_row, is_table=is_table)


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
