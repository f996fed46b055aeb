"""What sent mail shows: the owner's addresses, what they wrote, and to whom."""

import sqlite3
from collections.abc import Iterable

from mailsorter.store.hashes import id_hash

CORRESPONDENT_LIMIT = 100_000


class Contacts:
    """The owner's addresses are canonical. Those of correspondents have their tags."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute
        self._many = database.executemany

    def is_empty(self) -> bool:
        query = "SELECT 1 FROM sent UNION ALL SELECT 1 FROM correspondents LIMIT 1"
        return not self._sql(query).fetchone()

    def was_sent(self, message_id: str) -> bool:
        query = "SELECT 1 FROM sent WHERE message_id = ?"
        return bool(self._sql(query, (id_hash(message_id),)).fetchone())

    def add_sent(self, message_id: str) -> bool:
        """Returns whether it is news."""
        added = self._sql("INSERT OR IGNORE INTO sent VALUES (?)", (id_hash(message_id),))
        return bool(added.rowcount)

    def own_addresses(self) -> set[str]:
        return {address for (address,) in self._sql("SELECT address FROM own_addresses")}

    def add_own(self, address: str) -> bool:
        """Returns whether it is news."""
        return bool(
            self._sql("INSERT OR IGNORE INTO own_addresses VALUES (?)", (address,)).rowcount
        )

    def written_to(self, address: str) -> float | None:
        """An earlier release may have noted that the trust has ended. A new reply restores it."""
        query = "SELECT written FROM correspondents WHERE address = ? AND trusted"
        return next((written for (written,) in self._sql(query, (address,))), None)

    def note_writing(self, addresses: Iterable[str], written: float, *, is_new: bool) -> None:
        change = "written = excluded.written, trusted = 1, " * is_new + "inherited = 0"
        self._many(
            f"INSERT INTO correspondents VALUES (?, ?, 1, 0) ON CONFLICT DO UPDATE SET {change}",
            ((address, written) for address in addresses),
        )

    def drop_inherited(self, addresses: Iterable[str]) -> None:
        query = "DELETE FROM correspondents WHERE address = ? AND inherited"
        self._many(query, ((address,) for address in addresses))

    def trim(self) -> None:
        self._sql(
            "DELETE FROM correspondents WHERE address IN"
            " (SELECT address FROM correspondents ORDER BY written DESC LIMIT -1 OFFSET ?)",
            (CORRESPONDENT_LIMIT,),
        )
