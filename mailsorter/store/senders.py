"""Who sent each message, under each name that they go by, and a sample of each sender's headers."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from mailsorter.mail.mailbox import Flag
from mailsorter.policy.senders import RECENT, History, Received
from mailsorter.store.folders import Folders
from mailsorter.store.hashes import id_hash
from mailsorter.tracking.records import Folder, Phase, Placer

SENDER_LIMIT = 100_000

# Mail that is read and deleted between two passes is seen to be read only in Trash.
_READ = f"""(messages.flags & {Flag.HANDLED:d} OR EXISTS (
    SELECT 1 FROM copies WHERE copies.message = messages.id AND copies.flags & {Flag.HANDLED:d}))"""
_HAD_ITS_CHANCE = f"""(placed_by = '{Placer.HISTORY}'
    OR (messages.arrived <= :unread_before AND phase != '{Phase.TO_JUDGE}'))"""
_RECEIVED = f"place, {_READ}, placed_by = '{Placer.SORTER}', verifier, {_HAD_ITS_CHANCE}"


class Sample(NamedTuple):
    """The headers that say who sent a sender's newest message."""

    name: str
    label: str  # what the owner knows them by
    is_mailing: bool
    arrived: float
    headers: bytes


class Senders:
    """Unread mail that arrived before `unread_before` has had its chance to be read."""

    def __init__(self, database: sqlite3.Connection, folders: Folders) -> None:
        self._sql = database.execute
        self._many = database.executemany
        self._folders = folders

    def history(self, name: str, unread_before: float = 0, most: int = RECENT) -> History:
        values = {"name": id_hash(name), "unread_before": unread_before, "most": most}
        (first,) = self._sql(
            "SELECT min(arrived) FROM mail_from WHERE name = :name", values
        ).fetchone()
        if first is None:
            return History()
        query = (
            f"SELECT {_RECEIVED} FROM mail_from JOIN messages ON id = message"
            " WHERE name = :name AND place IS NOT NULL ORDER BY mail_from.arrived DESC LIMIT :most"
        )
        return History(first, self._received(query, values))

    def newest_mailings(self, unread_before: float, most: int) -> list[Received]:
        """From each of the senders of mailings who wrote last, one that could have been read."""
        query = f"""
            SELECT {_RECEIVED} FROM
                (SELECT hash FROM senders WHERE is_mailing ORDER BY arrived DESC LIMIT :most) AS one
            JOIN messages ON id = (
                SELECT id FROM mail_from JOIN messages ON id = message
                WHERE name = one.hash AND place IS NOT NULL AND {_HAD_ITS_CHANCE}
                ORDER BY mail_from.arrived DESC LIMIT 1)
            JOIN mail_from ON message = id AND name = one.hash"""
        return self._received(query, {"unread_before": unread_before, "most": most})

    def busiest(self, containing: str = "") -> Iterator[tuple[Sample, int]]:
        """Each with the number of their messages that are remembered."""
        rows = self._sql(
            "SELECT hash, (SELECT count(*) FROM mail_from WHERE name = hash) AS messages"
            " FROM senders INDEXED BY labels WHERE instr(label, ?) ORDER BY messages DESC",
            (containing,),
        )
        return ((self._sample(hash), count) for hash, count in rows if count)

    def labelled(self, label: str) -> list[tuple[Sample, int]]:
        rows = self._sql(
            "SELECT hash, (SELECT count(*) FROM mail_from WHERE name = hash)"
            " FROM senders WHERE label = ?",
            (label,),
        )
        return [(self._sample(hash), count) for hash, count in rows.fetchall()]

    def newest_key(self, name: str) -> bytes:
        query = (
            "SELECT key FROM mail_from JOIN messages ON id = message WHERE name = ?"
            " ORDER BY mail_from.arrived DESC, id DESC LIMIT 1"
        )
        return next((key for (key,) in self._sql(query, (id_hash(name),))), b"")

    def note(self, folder: Folder, mail: Iterable[tuple[int, str, str]]) -> None:
        """Each entry is a UID, one of its sender's names, and its verifier."""
        self._many(
            "INSERT OR IGNORE INTO mail_from SELECT ?, arrived, id, ? FROM copies"
            " JOIN messages ON id = message WHERE copies.folder = ? AND uid = ?",
            ((id_hash(name), verifier, folder.id, uid) for uid, name, verifier in mail),
        )

    def keep_samples(self, samples: Iterable[Sample]) -> None:
        self._many(
            "INSERT INTO senders VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
            " SET label = ?3, is_mailing = ?4, arrived = ?5, headers = ?6 WHERE arrived <= ?5",
            ((id_hash(sample.name), *sample) for sample in samples),
        )

    def trim(self) -> None:
        self._sql(
            "DELETE FROM senders WHERE hash IN"
            " (SELECT hash FROM senders ORDER BY arrived DESC LIMIT -1 OFFSET ?)",
            (SENDER_LIMIT,),
        )

    def _sample(self, hash: int) -> Sample:
        query = "SELECT sender, label, is_mailing, arrived, headers FROM senders WHERE hash = ?"
        return Sample._make(self._sql(query, (hash,)).fetchone())

    def _received(self, query: str, values: Mapping[str, object]) -> list[Received]:
        folders = self._folders.by_id()
        return [
            Received(folder.role, folder.path, bool(read), bool(moved), verifier, bool(had_chance))
            for place, read, moved, verifier, had_chance in self._sql(query, values)
            for folder in [folders[place]]
        ]
