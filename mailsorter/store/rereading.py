"""The messages whose headers are to be read again, because they would say more now."""

import sqlite3
from collections.abc import Iterable

from mailsorter.mail.mailbox import Role
from mailsorter.store.folders import Folders
from mailsorter.store.hashes import id_hash
from mailsorter.tracking.records import Folder


class Rereading:
    def __init__(self, database: sqlite3.Connection, folders: Folders) -> None:
        self._sql = database.execute
        self._many = database.executemany
        self._folders = folders

    def ask(self, sender: str) -> None:
        query = "INSERT OR IGNORE INTO to_reread SELECT message FROM mail_from WHERE name = ?"
        self._sql(query, (id_hash(sender),))

    def due(self, most: int) -> dict[int, list[tuple[Folder, int]]]:
        """The copies of the newest such messages, and of all that were sent or have taught."""
        if not self._sql("SELECT 1 FROM to_reread").fetchone():
            return {}
        folders = self._folders.by_id()
        wanted: dict[int, list[tuple[Folder, int]]] = {}
        rows = self._sql(
            "SELECT message, folder, uid FROM to_reread LEFT JOIN copies USING (message)"
            " WHERE folder IN (SELECT id FROM folders WHERE role = ?) OR message IN (SELECT id FROM"
            " messages WHERE key IN (SELECT key FROM lessons UNION SELECT key FROM settled))"
            " OR message IN"
            " (SELECT id FROM to_reread JOIN messages ON id = message"
            " ORDER BY arrived DESC LIMIT ?)",
            (Role.SENT, most),
        )
        for message, folder, uid in rows:
            copies = wanted.setdefault(message, [])
            if folder and not folders[folder].gone:
                copies.append((folders[folder], uid))
        return wanted

    def mark_done(self, messages: Iterable[int]) -> None:
        self._many("DELETE FROM to_reread WHERE message = ?", ((id,) for id in messages))
