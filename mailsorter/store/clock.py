"""Times that were stored while the clock was ahead. Whatever waits on one would wait for years."""

import sqlite3

# Each is a table, a column stamped with this machine's clock, and the rows in which it is.
# The dates of mail and of the log are left alone, since it may be the present clock that is wrong.
STAMPS = [
    ("facts", "value", "name = 'last_good_lesson'"),
    ("lessons", "date", "source = 'drag'"),
    ("folders", "gone", "1"),
    ("copies", "appeared", "1"),
    ("messages", "resting_since", "1"),
    ("messages", "vanished", "1"),
    ("settled", "time", "1"),
    ("to_file", "read_since", "1"),
    ("correspondents", "written", "1"),
]


def rewind(database: sqlite3.Connection, now: float) -> None:
    """Date what lies in the future to just before `now`, so that what happens next is later."""
    for table, column, rows in STAMPS:
        database.execute(
            f"UPDATE {table} SET {column} = ? WHERE {rows} AND CAST({column} AS REAL) > ?",
            (now - 1, now),
        )
