from django.db import connection


def everything_stored():
    with connection.cursor() as cursor:
        dump = []
        # SQLite's text index cannot be scanned, but the tables that hold it can.
        for table in sorted(set(connection.introspection.table_names()) - {"elicit_trigrams"}):
            cursor.execute(f'SELECT * FROM "{table}"')
            dump += cursor.fetchall()
    return repr(dump)
