"""Bring the database up to date, once, however many processes start together."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac

from elicit_app.protocol.errors import Unavailable

_ADVISORY_LOCK = 0x656C69636974


@contextmanager
def prepared() -> Iterator[None]:
    """Migrate, and keep other starting processes out until the block ends."""
    with reported(), start_up_lock():
        migrate()
        yield


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def reported() -> Iterator[None]:
    """Turn a failure of the database, or of the store of files, into one line."""
    try:
        yield
    except (DatabaseError, sqlite3.Error) as error:
        reason = " ".join(str(error).split())
        raise CommandError(f"Cannot use the database {connection.settings_dict['NAME']}: {reason}") from None
    except Unavailable as error:
        raise CommandError(f"Cannot use the store of files: {error.__cause__}") from None


def secret_fingerprint() -> str:
    return salted_hmac("elicit.fingerprint", "", algorithm="sha256").hexdigest()[:12]


def join_other_servers() -> None:
    """Inside `prepared`: refuse to serve beside a process whose sign-ins this one could not read.

    A server names its connections after its secret key, so the key can change once all have stopped.
    """
    if connection.vendor != "postgresql":
        return
    name = f"elicit server {secret_fingerprint()}"
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND application_name LIKE 'elicit server %%' AND application_name <> %s",
            [name],
        )
        if cursor.fetchone():
            raise CommandError(
                "Another process serves this database with a different secret key, so people could not stay"
                " signed in. Give every process the same ELICIT_SECRET_KEY, or the same ELICIT_DATA_DIR."
            )
        cursor.execute("SELECT set_config('application_name', %s, false)", [name])
    connection.settings_dict["OPTIONS"]["application_name"] = name


@contextmanager
def start_up_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        # An empty database beside the real one is a lock that works on every platform.
        with closing(sqlite3.connect(f"{connection.settings_dict['NAME']}-lock", timeout=600)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
