"""All the SQL: one file for each account."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
lazy from tempfile import TemporaryDirectory

from mailsorter.errors import StoreDamaged, StoreError
from mailsorter.store import database, locks
from mailsorter.store.facts import Facts
from mailsorter.store.folders import Folders
from mailsorter.store.lessons import Lessons, SavedModels
from mailsorter.store.log import Log
from mailsorter.store.messages import Messages
from mailsorter.store.senders import Contacts, Rereading, Senders, Settled


class Store:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._connection = connection
        self.facts = Facts(connection)
        self.folders = Folders(connection)
        self.messages = Messages(connection, self.folders)
        self.lessons = Lessons(connection)
        self.saved_models = SavedModels(connection)
        self.contacts = Contacts(connection)
        self.senders = Senders(connection, self.folders)
        self.rereading = Rereading(connection, self.folders)
        self.settled = Settled(connection)
        self.log = Log(connection)

    def transaction(self, *, durable: bool = False) -> AbstractContextManager[None]:
        return database.transaction(self._connection, durable=durable)

    def snapshot(self) -> AbstractContextManager[None]:
        return database.snapshot(self._connection)

    def rewind(self, now: float) -> None:
        with self.transaction():
            database.rewind(self._connection, now)


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    """Never waits for a pass, and changes nothing, even in a store of an older format."""
    with database.viewed(path) as connection:
        yield Store(path, connection)


def writing(path: Path) -> AbstractContextManager[Store]:
    """Waits until nothing else is changing the account."""
    return Writer(path).turn()


class Writer:
    """Takes turns at one store. It never builds on a damaged one, even in a part it never reads."""

    def __init__(self, path: Path, *, claimed: bool = False) -> None:
        """`claimed` says that the caller is the store's sole daemon."""
        self.path, self._claimed = path, claimed
        self._connection: sqlite3.Connection | None = None
        self._as_left = 0

    @contextmanager
    def turn(self, *, stay_open: bool = False) -> Iterator[Store]:
        """To close a store is to wait for the disk, so a daemon stays open between passes."""
        with locks.turn(self.path) as lock, database.explained(self.path):
            found = self._last_changed()
            if found != self._as_left:  # It may even be another file by now.
                self._close()
            # A whole check is slow, so the lock's date vouches for a file that is as it was left.
            vouched_for, sound = found == os.fstat(lock).st_mtime_ns, False
            try:
                if not vouched_for:
                    database.verify(self.path)
                sound = True
                self._connection = self._connection or self._connect()
                yield Store(self.path, self._connection)
                self._connection.execute("PRAGMA shrink_memory")
            except sqlite3.DatabaseError, StoreDamaged:
                sound = False
                raise
            finally:
                if not (stay_open and sound):
                    self._close()
                self._as_left = self._last_changed()
                os.utime(lock, ns=(0, self._as_left if sound else locks.FAILED))

    def close(self) -> None:
        if self._connection:
            with suppress(StoreError), self.turn():
                pass

    def _connect(self) -> sqlite3.Connection:
        """A daemon that has left its store in an older format is an older release."""
        is_ours = self._claimed or locks.daemon_started(self.path) is None
        return database.connect(self.path, may_migrate=is_ours)

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _last_changed(self) -> int:
        return self.path.stat().st_ctime_ns if self.path.exists() else 0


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
