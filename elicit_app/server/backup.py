"""A whole installation as gzipped JSON lines, which any supported database can load.

A header names the applied migrations. Each table is a line with its columns, then a line for each row.
Files' bytes follow, and a last line counts the rows.
Tables come from the migration state, so a backup is read and loaded with the columns that it had then.
"""

import base64
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import groupby, islice
from typing import IO, Any, NamedTuple

from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model, TextField
from django.db.models.functions import Cast

from elicit_app.server import backup_files, database
from elicit_app.storage import blobs

_FORMAT = "elicit-backup-1"
_BATCH = 500
_INCOMPLETE = "This backup is incomplete. Nothing was restored."
# `migrate` fills these in. A backup's rows replace them, since other rows point at their ids.
_GENERATED = ("django_content_type", "auth_permission")
# The text index. A server makes it again in the background, so its rows are left out.
_DERIVED = ("elicit_searchentry", "elicit_searchmark", "elicit_searchsweep")

Tables = dict[str, type[Model]]
Migrations = list[tuple[str, str]]


class Summary(NamedTuple):
    # Of each table's rows.
    counts: Counter[str]
    files: int
    # The ids of files that are on record, but whose bytes are not in the backup.
    lost: list[str]

    def __str__(self) -> str:
        files = f", files: {self.files}" if self.files else ""
        return f"{self.counts.total()} rows (questions: {self.counts['elicit_elicitation']}{files})"

    @property
    def loss(self) -> str:
        if not self.lost:
            return ""
        named = ", ".join(self.lost[:10]) + (f" and {len(self.lost) - 10} more" if self.lost[10:] else "")
        return f"The backup is without files that were missing or damaged in the store: {named}."


def write(target: IO[bytes]) -> Summary:
    """Write one moment's rows and their files, without holding up a running server."""
    lost: list[str] = []
    with gzip.open(target, "wt", encoding="utf-8", compresslevel=4) as lines:

        def put(value: Any) -> None:
            lines.write(json.dumps(value, ensure_ascii=False, default=_as_text) + "\n")

        with _snapshot():
            tables, counts = _write_rows(put)
            hashes = _file_hashes(tables)
        # A file never changes, so its bytes need not hold the snapshot open.
        for line in backup_files.lines(hashes, lost):
            put(line)
        put({"rows": counts.total()})
    # One that was swept or pruned meanwhile is no loss.
    remaining = _file_hashes(tables) if lost else {}
    return Summary(counts, len(hashes) - len(lost), [file_id for file_id in lost if file_id in remaining])


def _write_rows(put: Callable[[Any], None]) -> tuple[Tables, Counter[str]]:
    loader = MigrationLoader(connection)
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise CommandError(f"There is no Elicit data in {connection.settings_dict['NAME']}.")
    tables = _tables(loader, applied)
    counts: Counter[str] = Counter()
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
    return tables, counts


def _file_hashes(tables: Tables) -> dict[str, str]:
    if "elicit_file" not in tables:
        return {}
    stored = tables["elicit_file"]._base_manager.filter(is_stored=True)
    return dict(stored.order_by("pk").values_list("pk", "sha256"))


def load(source: IO[bytes]) -> tuple[Summary, bool]:
    """Fill an empty database, wholly or not at all. Also gives whether the secret key matches."""
    with _damage_reported(), gzip.open(source, "rb") as lines:
        header = json.loads(lines.readline() or "null")
        if not isinstance(header, dict) or header.get("format") != _FORMAT:
            raise CommandError("This is not a backup that this version of Elicit can read.")
        tables = _prepare([(app, name) for app, name in header["migrations"]])
        # The rows wait here until every file is stored, so that no transaction waits on the store.
        with blobs.scratch() as scratch, ExitStack() as undoing:
            with gzip.open(scratch, "wb", compresslevel=1) as rows:
                hashes = undoing.enter_context(backup_files.restoring(lines, rows))
            scratch.seek(0)
            with gzip.open(scratch, "rb") as kept:
                counts = _fill(map(json.loads, kept), tables, hashes)
    database.migrate()
    with connection.cursor() as cursor:
        # PostgreSQL plans badly until it has seen the new rows.
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")
    lost = [file_id for file_id, sha256 in hashes.items() if not sha256]
    return Summary(counts, len(hashes) - len(lost), lost), header["secret"] == database.secret_fingerprint()


def _prepare(wanted: Migrations) -> Tables:
    """Make the tables as they were at the backup."""
    executor = MigrationExecutor(connection)
    tables = _tables(executor.loader, wanted)
    _require_empty(executor.loader, wanted)
    plan = [
        step for step in executor.migration_plan(executor.loader.graph.leaf_nodes()) if _key(step) in wanted
    ]
    executor.migrate(wanted, plan)
    return tables


def _fill(lines: Iterator[Any], tables: Tables, hashes: backup_files.Hashes) -> Counter[str]:
    with transaction.atomic(), connection.cursor() as cursor:
        for name in _GENERATED:
            cursor.execute(f"DELETE FROM {name}")
        counts = _insert(lines, tables)
        if any(hashes.get(one, "") not in (sha256, None) for one, sha256 in _file_hashes(tables).items()):
            raise CommandError(_INCOMPLETE)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
    return counts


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
        raise CommandError(_INCOMPLETE)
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


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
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
