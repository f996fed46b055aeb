"""What sent mail shows: the owner's addresses, what they wrote, and to whom."""

import json
import sqlite3
from collections.abc import Iterable

from mailsorter.policy.senders import Correspondent
from mailsorter.store.hashes import id_hash

CORRESPONDENT_LIMIT = 100_000


class Contacts:
    """Addresses are canonical."""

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

    def correspondent(self, address: str) -> Correspondent | None:
        query = "SELECT written, trusted, junked_thread FROM correspondents WHERE address = ?"
        if row := self._sql(query, (address,)).fetchone():
            return Correspondent(row[0], bool(row[1]), tuple(json.loads(row[2])))
        return None

    def put(self, addresses: Iterable[str], record: Correspondent, *, replace: bool) -> None:
        values = record.written, record.trusted, json.dumps(record.junked_thread)
        if_known = "REPLACE" if replace else "IGNORE"
        self._many(
            f"INSERT OR {if_known} INTO correspondents VALUES (?, ?, ?, ?)",
            ((address, *values) for address in addresses),
        )

    def trim(self) -> None:
        self._sql(
            "DELETE FROM correspondents WHERE address IN"
            " (SELECT address FROM correspondents ORDER BY written DESC LIMIT -1 OFFSET ?)",
            (CORRESPONDENT_LIMIT,),
        )
