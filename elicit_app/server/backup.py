"""A whole installation as gzipped JSON lines, which any supported database can load.

A header names the applied migrations. Each table is a line with its columns, then a line for each row.
Tables come from the migration state, so a backup is read and loaded with the columns that it had then.
"""

import base64
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby, islice
from typing import IO, Any

from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model, TextField
from django.db.models.functions import Cast

from elicit_app.server import database

_FORMAT = "elicit-backup-1"
_BATCH = 500
# `migrate` fills these in. A backup's rows replace them, since other rows point at their ids.
_GENERATED = ("django_content_type", "auth_permission")
# The text index. A server makes it again in the background, so its rows are left out.
_DERIVED = ("elicit_searchentry", "elicit_searchmark", "elicit_searchsweep")

Tables = dict[str, type[Model]]
Migrations = list[tuple[str, str]]


def write(target: IO[bytes]) -> Counter[str]:
    """Write one moment's rows, without holding up a running server. Gives each table's count."""
    counts: Counter[str] = Counter()
    with _snapshot(), gzip.open(target, "wt", encoding="utf-8", compresslevel=4) as lines:

        def put(value: Any) -> None:
            lines.write(json.dumps(value, ensure_ascii=False, default=_as_text) + "\n")

        loader = MigrationLoader(connection)
        applied = sorted(loader.applied_migrations)
        if not applied:
            raise CommandError(f"There is no Elicit data in {connection.settings_dict['NAME']}.")
        tables = _tables(loader, applied)
        put({"format": _FORMAT, "migrations": applied, "secret": database.secret_fingerprint()})
        for name, model in tables.items():
            fields = model._meta.local_concrete_fields
            put({"table": name, "columns": [field.column for field in fields]})
            if name in _DERIVED:
                continue
            # The cast keeps stored JSON as the text that it is.
            columns = [Cast(one.attname, TextField()) if _is_text(one) else one.attname for one in fields]
            for row in model._base_manager.order_by("pk").values_list(*columns).iterator(_BATCH):
                put(row)
                counts[name] += 1
        put({"rows": counts.total()})
    return counts


def load(source: IO[bytes]) -> tuple[Counter[str], bool]:
    """Fill an empty database, wholly or not at all. Gives the counts, and whether the secret key matches."""
    lines = _lines(source)
    header = next(lines, None)
    if not isinstance(header, dict) or header.get("format") != _FORMAT:
        raise CommandError("This is not a backup that this version of Elicit can read.")
    wanted = [(app, name) for app, name in header["migrations"]]
    executor = MigrationExecutor(connection)
    tables = _tables(executor.loader, wanted)
    _require_empty(executor.loader, wanted)
    plan = [
        step for step in executor.migration_plan(executor.loader.graph.leaf_nodes()) if _key(step) in wanted
    ]
    executor.migrate(wanted, plan)
    with transaction.atomic(), connection.cursor() as cursor:
        for name in _GENERATED:
            cursor.execute(f"DELETE FROM {name}")
        counts = _insert(lines, tables)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
    database.migrate()
    with connection.cursor() as cursor:
        # PostgreSQL plans badly until it has seen the new rows.
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")
    return counts, header["secret"] == database.secret_fingerprint()


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # `atomic` would take the write lock.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield


def _key(step: Any) -> tuple[str, str]:
    return step[0].app_label, step[0].name


def _tables(loader: MigrationLoader, migrations: Migrations) -> Tables:
    if unknown := [f"{app}.{name}" for app, name in migrations if (app, name) not in loader.disk_migrations]:
        raise CommandError(f"This data is from a newer Elicit: it has {unknown[-1]}. Upgrade first.")
    nodes: Any = [key for key in migrations if key in loader.graph.nodes]
    models = loader.project_state(nodes).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def _require_empty(loader: MigrationLoader, wanted: Migrations) -> None:
    applied = list(loader.applied_migrations)
    present = _tables(loader, applied)
    is_used = any(model._base_manager.exists() for name, model in present.items() if name not in _GENERATED)
    if is_used or not set(applied) <= set(wanted):
        raise CommandError(
            f"The database {connection.settings_dict['NAME']} is already in use, and was left as it is."
            " Restore into a new ELICIT_DATA_DIR or a new PostgreSQL database, before its first `serve`."
        )


def _insert(lines: Iterator[Any], tables: Tables) -> Counter[str]:
    counts: Counter[str] = Counter()
    heading: dict[str, Any] = {}
    for is_row, group in groupby(lines, lambda line: isinstance(line, list)):
        if is_row:
            counts[heading["table"]] = _insert_rows(tables[heading["table"]], heading["columns"], group)
        else:
            *_, heading = group
    if heading.get("rows") != counts.total():
        raise CommandError("This backup is incomplete. Nothing was restored.")
    return counts


def _insert_rows(model: type[Model], columns: list[str], rows: Iterator[list[Any]]) -> int:
    by_column = {field.column: field for field in model._meta.local_concrete_fields}
    fields = [by_column[column] for column in columns]
    quote = connection.ops.quote_name
    names, marks = ", ".join(map(quote, columns)), ", ".join(["%s"] * len(columns))
    count = 0
    with connection.cursor() as cursor:
        while batch := [list(map(_to_store, fields, row)) for row in islice(rows, _BATCH)]:
            cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({marks})", batch)
            count += len(batch)
    return count


def _lines(source: IO[bytes]) -> Iterator[Any]:
    try:
        with gzip.open(source, "rb") as lines:
            yield from map(json.loads, lines)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError):
        raise CommandError(
            "This file is damaged, or is not an Elicit backup. Nothing was restored."
        ) from None


def _is_text(field: Field) -> bool:
    return field.get_internal_type() == "TextField"


def _as_text(value: Any) -> str:
    """In the form that the field's `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _to_store(field: Field, value: Any) -> Any:
    if value is None or _is_text(field):
        return value
    return field.get_db_prep_save(field.to_python(value), connection)
