"""The drags that have settled senders. They outlive the lessons that came with them."""

import json
import sqlite3
from collections.abc import Iterable

from mailsorter.mail.mailbox import Role
from mailsorter.policy.settling import Destination, Settlement
from mailsorter.store.hashes import id_hash, packed_form, unpacked_form

SETTLED_LIMIT = 100_000
FOR_EACH_NAME = 50  # The older drags under a name are not asked.


class Settled:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute
        self._many = database.executemany

    def __bool__(self) -> bool:
        return bool(self._sql("SELECT 1 FROM settled").fetchone())

    def of(self, name: str) -> list[Settlement]:
        """The newest first."""
        chosen = "SELECT drag FROM settled_as WHERE name = ? ORDER BY drag DESC LIMIT ?"
        return list(self._read(f"id IN ({chosen})", id_hash(name), FOR_EACH_NAME).values())

    def newest(self, most: int = SETTLED_LIMIT) -> dict[bytes, Settlement]:
        """By the keys of the messages that were dragged."""
        return self._read("id IN (SELECT id FROM settled ORDER BY id DESC LIMIT ?)", most)

    def by_drag_of(self, key: bytes) -> Settlement | None:
        return self._read("key = ?", key).get(key)

    def keys_beside(self, keys: Iterable[bytes]) -> set[bytes]:
        """The messages whose drags have settled the same mail as any of these."""
        query = (
            "SELECT b.key FROM settled AS a, settled AS b WHERE a.key = ?"
            " AND (b.label = a.label OR (b.sender = a.sender AND a.sender != ''))"
        )
        return {other for key in keys for (other,) in self._sql(query, (key,))}

    def keys_that_junk(self, message: int) -> set[bytes]:
        """The messages whose drags have settled this one's sender on the spam folder."""
        query = (
            "SELECT key FROM mail_from JOIN settled_as USING (name) JOIN settled ON id = drag"
            " WHERE message = ? AND role = ?"
        )
        return {key for (key,) in self._sql(query, (message, Role.SPAM))}

    def put(self, key: bytes, names: Iterable[str], settlement: Settlement) -> None:
        """It takes the place of any earlier drag of the same message."""
        destination, label, sender, proof, form, thread, time, number = settlement
        id = self._sql(
            "REPLACE INTO settled VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (number or None, key, *destination, label, sender, proof, json.dumps(thread), time,
             *packed_form(form)),
        ).lastrowid  # fmt: skip
        rows = {(id_hash(name), id) for name in names}
        self._many("INSERT INTO settled_as VALUES (?, ?)", rows)
        self._sql("DELETE FROM settled WHERE id <= ? - ?", (id, SETTLED_LIMIT))

    def remove(self, keys: Iterable[bytes]) -> list[str]:
        """Returns the labels of what these messages had settled."""
        query = "DELETE FROM settled WHERE key = ? RETURNING label"
        return list(dict.fromkeys(label for key in keys for (label,) in self._sql(query, (key,))))

    def _read(self, condition: str, *values: object) -> dict[bytes, Settlement]:
        rows = self._sql(f"SELECT * FROM settled WHERE {condition} ORDER BY id DESC", values)
        return {
            key: Settlement(
                Destination(Role(role), path), label, sender, proof, unpacked_form(*form),
                tuple(json.loads(thread)), time, id,
            )
            for id, key, role, path, label, sender, proof, thread, time, *form in rows
        }  # fmt: skip
