"""All the SQL: one file for each account."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mailsorter.errors import StoreDamaged
from mailsorter.store import database, locks
from mailsorter.store.contacts import Contacts
from mailsorter.store.events import Events
from mailsorter.store.facts import Facts
from mailsorter.store.folders import Folders
from mailsorter.store.lessons import Lessons
from mailsorter.store.messages import Messages


class Store:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._connection = connection
        self.facts = Facts(connection)
        self.folders = Folders(connection)
        self.messages = Messages(connection, self.folders)
        self.lessons = Lessons(connection)
        self.contacts = Contacts(connection)
        self.events = Events(connection)

    def transaction(self, *, durable: bool = False) -> AbstractContextManager[None]:
        return database.transaction(self._connection, durable=durable)


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    """Never waits for a pass, and creates no store."""
    with database.connect(path, create=False) as connection:
        yield Store(path, connection)


@contextmanager
def writing(path: Path) -> Iterator[Store]:
    """Waits for its turn. It never builds on a store that is damaged, even in an unread part."""
    with locks.turn(path) as lock:
        # A whole check is slow, so the lock's date vouches for a file that is as it was left.
        if os.fstat(lock).st_mtime_ns != _last_changed(path):
            database.verify(path)
        damaged = False
        try:
            with database.connect(path, create=True) as connection:
                yield Store(path, connection)
        except StoreDamaged:
            damaged = True
            raise
        finally:
            os.utime(lock, ns=(0, 0 if damaged else _last_changed(path)))


def set_aside_if_damaged(path: Path) -> Path | None:
    with locks.turn(path):
        try:
            database.verify(path)
        except StoreDamaged:
            return database.set_aside(path)
    return None


@contextmanager
def scratch_copy(path: Path) -> Iterator[Path]:
    """A store for a dry run to write to."""
    with TemporaryDirectory(prefix="mailsorter-") as folder:
        database.copy(path, to=Path(folder) / path.name)
        yield Path(folder) / path.name


def _last_changed(path: Path) -> int:
    return path.stat().st_ctime_ns if os.access(path, os.F_OK) else 0
