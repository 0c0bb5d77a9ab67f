"""What a form's controls hold before anyone touches them, named as a browser posts them."""

from collections.abc import Mapping, Sequence

from elicit_app.protocol.jsontext import dumps, pretty
from elicit_app.schema.fields import BLANK, Field

Posted = Mapping[str, Sequence[str]]


def text_of(field: Field) -> str:
    """The starting text of a field that is typed."""
    if field.initial is BLANK or (field.initial is None and field.nullable):
        return ""
    if isinstance(field.initial, str) and field.kind != "json":
        return field.initial
    return pretty(field.initial)


def held(field: Field) -> list[str]:
    """What the field's own control posts."""
    match field.kind:
        case "text" | "number" | "json":
            return [text_of(field)]
        case "boolean":
            return ["on"] if field.initial is True else []
        case "choice" | "multi" | "ranking":
            return [str(option.index) for option in field.options if option.picked or field.kind == "ranking"]
        case "list":
            return [text_of(row) for row in field.children]
        case "file" | "files" if field.has_default:
            return list(field.initial) if field.item else [field.initial]
        case "rows" | "map":
            if field.is_table:
                return [dumps(list(map(table_row, field.children)))]
            return [row.row_id for row in field.children]
        case "group" | "tuple":
            return ["on"] if field.initial not in (BLANK, None) else []
    return []


def untouched(field: Field) -> dict[str, list[str]]:
    """All of its controls, save those that a condition brings."""
    posted: dict[str, list[str]] = {}
    is_posted_whole = field.is_table or field.kind == "list"
    for inner in (*(() if is_posted_whole else field.children), *(option.field for option in field.options)):
        posted |= untouched(inner) if inner else {}
    return {field.name: held(field), **posted}


def cell_key(cell: Field) -> str:
    """The end of a cell's name, the same in every row. The widget would take a bare one for a number."""
    return f"cell-{cell.name.rpartition('-')[2]}"


def table_row(row: Field) -> dict[str, str | bool]:
    """A row as django-jsonform holds it: only text, ticks and option numbers.

    Real values never enter the widget, so it cannot round a large number or mistake an option.
    """
    cells = {cell_key(cell): "".join(held(cell)) for cell in row.children}
    boxes = {cell_key(cell): cell.initial is True for cell in row.children if cell.kind == "boolean"}
    return {"id": row.row_id, **cells, **boxes}


def table_cells(row: Field, cells: Mapping[str, object]) -> dict[str, list[str]]:
    """The inverse of `table_row`: as if a browser had posted each cell."""
    return {cell.name: [str(cells.get(cell_key(cell)) or "")] for cell in row.children}
