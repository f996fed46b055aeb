"""The SQLite file: opening it, bringing it up to date, and saying what is wrong with it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from mailsorter.config import private
from mailsorter.errors import StoreDamaged, StoreError
from mailsorter.mail.addresses import canonical
from mailsorter.store import files
from mailsorter.store.schema import MIGRATIONS

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SETTINGS = """
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA recursive_triggers = ON;  -- or REPLACE would delete a row with no trigger
    PRAGMA journal_size_limit = 4000000;
"""


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    """Unless `create` is set, a store that does not exist reads as an empty one."""
    exists = path.exists()
    if create and not exists:
        os.close(private.open_file(path))
    database = sqlite3.connect(
        path if create or exists else ":memory:", timeout=60, isolation_level=None
    )
    with ExitStack() as on_error:
        on_error.callback(database.close)
        _migrate(database, path)
        database.executescript(_SETTINGS)
        on_error.pop_all()
    return database


@contextmanager
def opened(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    with explained(path), closing(connect(path, create=create)) as database:
        yield database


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
    with opened(path) as source, opened(to, create=True) as target:
        source.backup(target)


def verify(path: Path) -> None:
    with opened(path) as database:
        (finding,) = database.execute("PRAGMA quick_check(1)").fetchone()
    if finding != "ok":
        raise _damaged(path, finding.splitlines()[-1])


def set_aside(path: Path) -> Path:
    aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
    files.move(path, aside)
    return aside


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    def version() -> int:
        return int(database.execute("PRAGMA user_version").fetchone()[0])

    if (found := version()) == len(MIGRATIONS):
        return
    if found > len(MIGRATIONS):
        raise StoreError(f"{path} was written by a newer mailsorter. Upgrade this one.")
    if found == 0 and database.execute("SELECT 1 FROM sqlite_master").fetchone() and not version():
        raise _damaged(path, "it is some other database")
    database.execute("PRAGMA journal_mode = WAL")
    database.create_function("canonical", 1, canonical)
    with transaction(database, durable=True):
        for script in MIGRATIONS[version() :]:  # Another process may have got here first.
            for statement in script.split(";\n"):
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


@contextmanager
def explained(path: Path) -> Iterator[None]:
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
