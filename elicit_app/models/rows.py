"""Plain SQL for the few statements of every ask, wait and answer.

Building a query with the ORM costs several times more than running it. Columns and their conversions still
come from the models, so only the conditions are written by hand.
"""

from collections.abc import Callable, Collection, Sequence, Sized
from datetime import datetime
from functools import cache
from types import NoneType
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model
from django.db.models.base import ModelState

from elicit_app.models.columns import JSONText

M = TypeVar("M", bound=Model)
# For each column that needs it: its position, the functions that convert it, and its expression.
Conversions = Collection[tuple[int, tuple[list[Any], Any]]]
# What a statement takes as a parameter just as it is.
_PLAIN = (NoneType, str, int, bool, datetime)


class _Layout(NamedTuple):
    fields: list[Any]
    columns: list[str]
    names: list[str]
    conversions: Conversions
    defaults: dict[str, Any]
    made_defaults: dict[str, Callable[[], Any]]


@cache
def _layout(model: type[Model]) -> _Layout:
    database = connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = list(model._meta.concrete_fields)
    conversions = []
    for position, field in enumerate(fields):
        column = field.get_col(model._meta.db_table)
        if converters := database.ops.get_db_converters(column) + column.get_db_converters(database):
            conversions.append((position, (converters, column)))
    quoted = [f'"{field.column}"' for field in fields]
    made = {
        field.attname: field.default for field in fields if field.has_default() and callable(field.default)
    }
    defaults = {field.attname: field.get_default() for field in fields if field.attname not in made}
    return _Layout(fields, quoted, [field.attname for field in fields], conversions, defaults, made)


def first(sql: str, *parameters: Any) -> tuple[Any, ...] | None:
    """For a statement that gives one row at most."""
    return next(iter(every(sql, *parameters)), None)


def every(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    database = connections[DEFAULT_DB_ALIAS]
    # Django's wrapper is slow to hand on `fetchall` and `close`, and the driver's cursor closes itself.
    cursor = database.cursor()
    cursor.execute(sql, _adapted(parameters, database))
    with database.wrap_database_errors:
        return cursor.cursor.fetchall()


def run(sql: str, *parameters: Any) -> None:
    database = connections[DEFAULT_DB_ALIAS]
    database.cursor().execute(sql, _adapted(parameters, database))


def run_each(sql: str, batch: Sequence[Sequence[Any]]) -> None:
    """Run one statement for each list of parameters, without a round trip for each."""
    if batch:
        database = connections[DEFAULT_DB_ALIAS]
        with database.cursor() as cursor:
            cursor.executemany(sql, [_adapted(parameters, database) for parameters in batch])


def marks(values: Sized) -> str:
    """What follows `IN` or `VALUES`, for these parameters."""
    return f"({', '.join(['%s'] * len(values))})"


def _adapted(parameters: Sequence[Any], database: Any) -> list[Any]:
    adapt = database.ops.adapt_datetimefield_value
    return [adapt(one) if isinstance(one, datetime) else one for one in parameters]


@cache
def columns(model: type[Model], alias: str) -> str:
    """What to select for `build`."""
    return ", ".join(f"{alias}.{column}" for column in _layout(model).columns)


def build(found: Sequence[Any], *models: type[Model]) -> list[Any]:
    """One instance of each model, from a row that selected their `columns` in this order."""
    instances, start = [], 0
    for model in models:
        layout = _layout(model)
        values = converted(found[start : (start := start + len(layout.fields))], layout.conversions)
        instances.append(_instance(model, zip(layout.names, values, strict=True)))
    return instances


def converted(found: Sequence[Any], conversions: Conversions) -> list[Any]:
    database, values = connections[DEFAULT_DB_ALIAS], list(found)
    for position, (converters, column) in conversions:
        for convert in converters if values[position] is not None else ():
            values[position] = convert(values[position], column, database)
    return values


def new(model: type[M], **values: Any) -> M:
    """A row to `insert`, from its columns' values and the defaults of the rest."""
    layout = _layout(model)
    made = {name: make() for name, make in layout.made_defaults.items() if name not in values}
    values = layout.defaults | made | values
    if len(values) != len(layout.names):
        raise TypeError(f"{model.__name__} has no column {values.keys() - layout.names}.")
    return _instance(model, values)


def partial(model: type[M], **values: Any) -> M:
    """A stored row of which only these columns were read. The others load if they are ever used."""
    return _instance(model, values)


def _instance(model: type[M], values: Any) -> M:
    """As unpickling does it. The constructor takes a tenth of a trip, on descriptors and unused signals."""
    row = model.__new__(model)
    vars(row).update(values)
    row._state = ModelState()
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def insert(row: M) -> M:
    """Store a `new` row, of a model that makes its own id."""
    database = connections[DEFAULT_DB_ALIAS]
    layout, held = _layout(type(row)), vars(row)
    # Most of a row is NULL, which SQLite's driver is slow to bind.
    values = {
        column: _stored(field, held[name], database)
        for field, column, name in zip(layout.fields, layout.columns, layout.names, strict=True)
        if held[name] is not None
    }
    run(f"INSERT INTO {row._meta.db_table} ({', '.join(values)}) VALUES {marks(values)}", *values.values())
    return row


def update_if(
    model: type[Model],
    row_id: str,
    changes: dict[str, Any],
    condition: str,
    *parameters: Any,
    returning: str = "1",
) -> tuple[Any, ...] | None:
    """Change one row if it meets the condition. Gives what `returning` selects, or `None` if it did not."""
    database = connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [model._meta.get_field(name) for name in changes]
    values = [_stored(field, changes[field.attname], database) for field in fields]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = (
        f"UPDATE {model._meta.db_table} SET {assignments} WHERE id = %s AND {condition} RETURNING {returning}"
    )
    return first(sql, *values, row_id, *parameters)


def _stored(field: Any, value: Any, database: Any) -> Any:
    if type(value) in _PLAIN and not isinstance(field, JSONText):
        return value
    return field.get_db_prep_save(value, database)
