"""Who sent each message. A row lasts as long as the message is remembered."""

import sqlite3
from collections.abc import Iterable

from mailsorter.mail.mailbox import Flag, Role
from mailsorter.policy.senders import RECENT, History, Received
from mailsorter.store.folders import Folders
from mailsorter.store.records import Folder, Placer, id_hash

# Mail that is read and deleted between two passes is seen to be read only in Trash.
_READ = f"""(messages.flags & {Flag.HANDLED:d} OR EXISTS (
    SELECT 1 FROM copies WHERE copies.message = messages.id AND copies.flags & {Flag.HANDLED:d}))"""


class Senders:
    def __init__(self, database: sqlite3.Connection, folders: Folders) -> None:
        self._sql = database.execute
        self._many = database.executemany
        self._folders = folders

    def history(self, sender: str) -> History:
        key, folders = id_hash(sender), self._folders.by_id()
        (first,) = self._sql(
            "SELECT min(arrived) FROM mail_from WHERE sender = ?", (key,)
        ).fetchone()
        if first is None:
            return History()
        rows = self._sql(
            f"SELECT place, {_READ}, placed_by, verifier FROM mail_from"
            " JOIN messages ON id = message WHERE sender = ? AND place IS NOT NULL"
            f" AND placed_by != '{Placer.PURGE}' ORDER BY mail_from.arrived DESC LIMIT ?",
            (key, RECENT),
        )
        recent = [
            Received(folders[place].role, bool(read), placed_by == Placer.SORTER, verifier)
            for place, read, placed_by, verifier in rows
        ]
        return History(first, recent)

    def note(self, folder: Folder, mail: Iterable[tuple[int, str, str]]) -> None:
        """Each entry is a UID, a sender and a verifier. A message can have several senders."""
        self._many(
            "INSERT OR IGNORE INTO mail_from SELECT ?, arrived, id, ? FROM copies"
            " JOIN messages ON id = message WHERE copies.folder = ? AND uid = ?",
            ((id_hash(sender), verifier, folder.id, uid) for uid, sender, verifier in mail),
        )

    # Headers that are to be read again

    def ask_to_reread(self, sender: str) -> None:
        query = "INSERT OR IGNORE INTO to_reread SELECT message FROM mail_from WHERE sender = ?"
        self._sql(query, (id_hash(sender),))

    def to_reread(self, most: int) -> dict[int, list[tuple[Folder, int]]]:
        """The copies of the newest such messages, and of all that are in Sent."""
        if not self._sql("SELECT 1 FROM to_reread").fetchone():
            return {}
        folders = self._folders.by_id()
        wanted: dict[int, list[tuple[Folder, int]]] = {}
        rows = self._sql(
            "SELECT message, folder, uid FROM to_reread LEFT JOIN copies USING (message)"
            " WHERE folder IN (SELECT id FROM folders WHERE role = ?) OR message IN"
            " (SELECT id FROM to_reread JOIN messages ON id = message"
            " ORDER BY arrived DESC LIMIT ?)",
            (Role.SENT, most),
        )
        for message, folder, uid in rows:
            copies = wanted.setdefault(message, [])
            if folder and not folders[folder].gone:
                copies.append((folders[folder], uid))
        return wanted

    def mark_reread(self, messages: Iterable[int]) -> None:
        self._many("DELETE FROM to_reread WHERE message = ?", ((id,) for id in messages))
