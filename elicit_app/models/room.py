"""PostgreSQL does not say how much room its disk has, so the only way to tell is to use some."""

from django.db import connection, transaction


def fill_and_free(size: int) -> None:
    """Raises the database's own error if this many bytes do not fit. Nothing is kept."""
    with transaction.atomic(), connection.cursor() as cursor:
        # PostgreSQL compresses no row as short as these.
        cursor.execute(
            "CREATE UNLOGGED TABLE elicit_room AS SELECT repeat('x', 1024) FROM generate_series(1, %s)",
            [size // 1024],
        )
        transaction.set_rollback(True)
