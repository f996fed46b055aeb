"""The drags that have settled senders. They outlive the lessons that came with them."""

import sqlite3
from collections.abc import Iterable

from mailsorter.mail.mailbox import Role
from mailsorter.policy.settling import DRAGS_REMEMBERED, Destination, Settlement
from mailsorter.store.hashes import id_hash

SETTLED_LIMIT = 100_000


class Settled:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute
        self._many = database.executemany

    def of(self, name: str) -> list[Settlement]:
        """The newest first."""
        query = (
            "SELECT role, path, by_machine, proof, id FROM settled WHERE name = ? ORDER BY id DESC"
        )
        return [
            Settlement(Destination(Role(role), path), bool(by_machine), *rest)
            for role, path, by_machine, *rest in self._sql(query, (id_hash(name),))
        ]

    def labels(self, most: int) -> list[str]:
        """Of the senders who were settled last."""
        query = "SELECT label FROM settled ORDER BY id DESC LIMIT ?"
        return list(dict.fromkeys(label for (label,) in self._sql(query, (most,))))

    def keys_of(self, names: Iterable[str]) -> set[bytes]:
        """The messages whose drags have settled any of these names."""
        query = "SELECT key FROM settled WHERE name = ?"
        return {key for name in names for (key,) in self._sql(query, (id_hash(name),))}

    def keys_beside(self, keys: Iterable[bytes]) -> set[bytes]:
        """The messages whose drags have settled a name that any of these has."""
        query = "SELECT b.key FROM settled AS a JOIN settled AS b USING (name) WHERE a.key = ?"
        return {other for key in keys for (other,) in self._sql(query, (key,))}

    def keys_that_junk(self, message: int) -> set[bytes]:
        """The messages whose drags have settled this one's sender on the spam folder."""
        query = "SELECT key FROM mail_from JOIN settled USING (name) WHERE message = ? AND role = ?"
        return {key for (key,) in self._sql(query, (message, Role.SPAM))}

    def add(self, key: bytes, label: str, names: Iterable[str], settlement: Settlement) -> None:
        """It takes the place of any earlier drag of the same message."""
        self.remove([key])
        destination, by_machine, proof, _ = settlement
        for name in map(id_hash, names):
            added = self._sql(
                "INSERT INTO settled VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (name, key, label, *destination, by_machine, proof),
            )
            self._sql(
                "DELETE FROM settled WHERE id <= ? OR id IN (SELECT id FROM settled"
                " WHERE name = ? AND proof = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                ((added.lastrowid or 0) - SETTLED_LIMIT, name, proof, DRAGS_REMEMBERED),
            )

    def remove(self, keys: Iterable[bytes]) -> list[str]:
        """Returns the labels of the senders whom these messages had settled."""
        query = "DELETE FROM settled WHERE key = ? RETURNING label"
        return list(dict.fromkeys(label for key in keys for (label,) in self._sql(query, (key,))))
