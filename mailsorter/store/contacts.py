"""What Sent shows: the owner's addresses, what they wrote, and to whom."""

import sqlite3
from collections.abc import Iterable

from mailsorter.store.records import id_hash


class Contacts:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute
        self._many = database.executemany

    def note_sent(
        self, message_id: str, sender: str, recipients: Iterable[str], now: float
    ) -> bool:
        """Returns whether it is news. An old reply that is only seen again restores no trust."""
        if not self._sql("INSERT OR IGNORE INTO sent VALUES (?)", (id_hash(message_id),)).rowcount:
            return False
        if sender:
            self._sql("INSERT OR IGNORE INTO own_addresses VALUES (?)", (sender,))
        self._many("REPLACE INTO correspondents VALUES (?, ?, 1)", ((r, now) for r in recipients))
        return True

    def set_trust(self, address: str, trusted: bool, now: float) -> None:
        """After a drag. A reply found in the same pass may have come later, so it stands."""
        query = "UPDATE correspondents SET trusted = ? WHERE address = ? AND written < ?"
        self._sql(query, (trusted, address, now))

    def is_empty(self) -> bool:
        query = "SELECT 1 FROM sent UNION ALL SELECT 1 FROM correspondents LIMIT 1"
        return not self._sql(query).fetchone()

    def was_sent(self, message_id: str) -> bool:
        return self._exists("sent WHERE message_id = ?", id_hash(message_id))

    def is_own(self, address: str) -> bool:
        return self._exists("own_addresses WHERE address = ?", address)

    def is_trusted(self, address: str) -> bool:
        return self._exists("correspondents WHERE address = ? AND trusted", address)

    def _exists(self, rows: str, value: object) -> bool:
        return bool(self._sql(f"SELECT 1 FROM {rows}", (value,)).fetchone())
