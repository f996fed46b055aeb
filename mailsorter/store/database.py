"""The SQLite file: opening it, bringing it up to date, and saying what is wrong with it."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mailsorter.config import private
from mailsorter.errors import StoreDamaged, StoreError, UsageError
from mailsorter.mail.addresses import canonical
from mailsorter.store import files
from mailsorter.store.schema import MIGRATIONS

_FUNCTIONS: dict[str, Callable[..., Any]] = {"canonical": canonical}  # that SQL may call
_OLDEST_SQLITE = (3, 35)  # for RETURNING and DROP COLUMN
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SETTINGS = """
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA recursive_triggers = ON;  -- or REPLACE would delete a row with no trigger
    PRAGMA journal_size_limit = 4000000;
"""

# Each is a table, a column stamped with this machine's clock, and the rows in which it is.
# Whatever waits on a time that was stored while the clock was ahead would wait for years.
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

_migrating = threading.Lock()  # Each takes a megabyte, and a daemon may start with a thousand.


def require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise UsageError(
            f"mailsorter needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
            "A Python from uv brings its own: `uv tool install --python 3.15 --managed-python .`"
        )


def connect(path: Path, *, may_migrate: bool) -> sqlite3.Connection:
    """For writing. It creates the store if there is none."""
    if not path.exists():
        os.close(private.open_file(path))
    # A connection that has migrated holds on to a megabyte, so it is not the one that is kept.
    with closing(_open(path)) as database:
        if 0 < _format(database, path) < len(MIGRATIONS) and not may_migrate:
            raise StoreError(
                f"{path} has an older format, which the daemon that is running still needs. "
                "Restart the service, and try again."
            )
        _migrate(database, path)
        return _set_up(_open(path))


@contextmanager
def viewed(path: Path) -> Iterator[sqlite3.Connection]:
    """For reading. An older store, or a missing one, is brought up to date in a temporary copy."""
    with _as_it_is(path) as stored, closing(_open("")) as temporary:
        is_older = _format(stored, path) < len(MIGRATIONS)
        if is_older:
            stored.backup(temporary)
        database = temporary if is_older else stored
        _migrate(database, path)
        yield _set_up(database)


@contextmanager
def transaction(database: sqlite3.Connection, *, durable: bool) -> Iterator[None]:
    """A power cut can lose the last commits, whole, but never a `durable` one or any before it."""
    database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


@contextmanager
def snapshot(database: sqlite3.Connection) -> Iterator[None]:
    """Reads within it see one state of the store and share one lock, which stops no writer."""
    database.execute("BEGIN")
    with database:
        yield


def copy(path: Path, to: Path) -> None:
    with _as_it_is(path) as source, closing(_open(to)) as target:
        _refuse_newer(source, path)
        source.backup(target)


def verify(path: Path) -> None:
    with _as_it_is(path) as database:
        _format(database, path)
        (finding,) = database.execute("PRAGMA quick_check(1)").fetchone()
    if finding != "ok":
        raise _damaged(path, finding.splitlines()[-1])


def set_aside(path: Path) -> Path:
    aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
    files.move(path, aside)
    return aside


def _open(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60, isolation_level=None)
    for name, function in _FUNCTIONS.items():
        database.create_function(name, -1, function)
    return database


@contextmanager
def _as_it_is(path: Path) -> Iterator[sqlite3.Connection]:
    with explained(path), closing(_open(path if path.exists() else ":memory:")) as database:
        yield database


def _format(database: sqlite3.Connection, path: Path) -> int:
    """How many migrations it has had. One query reads both, as another process may be making it."""
    query = "SELECT user_version, EXISTS (SELECT 1 FROM sqlite_master) FROM pragma_user_version"
    version, has_tables = database.execute(query).fetchone()
    if has_tables and not version:
        raise _damaged(path, "it is some other database")
    return int(version)


def _refuse_newer(database: sqlite3.Connection, path: Path) -> None:
    if _format(database, path) > len(MIGRATIONS):
        raise StoreError(f"{path} was written by a newer mailsorter. Upgrade this one.")


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    """Run the migrations that it lacks: all of them, or none if one fails."""
    _refuse_newer(database, path)
    if _format(database, path) < len(MIGRATIONS):
        database.execute("PRAGMA journal_mode = WAL")
        with _migrating, transaction(database, durable=True):
            # An older release migrates with no turn, and may have got here first.
            for script in MIGRATIONS[_format(database, path) :]:
                for statement in script.split(";\n"):
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _set_up(database: sqlite3.Connection) -> sqlite3.Connection:
    database.executescript(_SETTINGS)
    return database


@contextmanager
def explained(path: Path) -> Iterator[None]:
    require_recent_sqlite()
    try:
        yield
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
            raise _damaged(path, str(error)) from error
        raise StoreError(f"Cannot use {path}: {error}. No mail moves until it can.") from error
    except OSError as error:
        if error.filename not in (str(path), str(path.parent)):
            raise
        raise StoreError(f"Cannot use {error.filename}: {error.strerror}.") from error


def _damaged(path: Path, how: str) -> StoreDamaged:
    return StoreDamaged(
        f"{path} is damaged ({how}), and has been left as it is. Restore it from a back-up, "
        "or run `mailsorter retrain` to set it aside and learn from the mailbox again."
    )


def rewind(database: sqlite3.Connection, now: float) -> None:
    """Date what lies in the future to just before `now`, so that what happens next is later."""
    for table, column, rows in STAMPS:
        database.execute(
            f"UPDATE {table} SET {column} = ? WHERE {rows} AND CAST({column} AS REAL) > ?",
            (now - 1, now),
        )
