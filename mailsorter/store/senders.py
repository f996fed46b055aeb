"""Who sent each message and in what form, and a sample of each sender's headers."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mailsorter.mail.kinds import Form, Mail
from mailsorter.mail.mailbox import Role
from mailsorter.policy.history import REMEMBERED, Fate, History, Received
from mailsorter.store.folders import Folders
from mailsorter.store.hashes import id_hash, packed_form, unpacked_form
from mailsorter.tracking.records import Folder, Placer

SENDER_LIMIT = 100_000

_SAYS_SOMETHING = f"""fate NOT IN ('{Fate.UNTOLD}', '{Fate.PUT_OFF}') AND (fate != '{Fate.WAITING}'
    OR placed_by = '{Placer.HISTORY}' OR (messages.arrived <= ? AND phase != 'to judge'))"""
_COUNT = "SELECT count(*) FROM mail_from WHERE name = main"


class Sample(NamedTuple):
    """The headers that say who sent a sender's newest message."""

    label: str  # what the owner knows them by
    headers: bytes
    messages: int  # how many of theirs are remembered


class Senders:
    def __init__(self, database: sqlite3.Connection, folders: Folders) -> None:
        self._sql = database.execute
        self._many = database.executemany
        self._folders = folders

    def history(self, name: str, unread_before: float, *, with_forms: bool) -> History:
        """Unread mail that arrived before `unread_before` has had its chance to be read."""
        hashed = id_hash(name)
        (first,) = self._sql(
            "SELECT min(arrived) FROM mail_from WHERE name = ?", (hashed,)
        ).fetchone()
        if first is None:
            return History()
        rows = self._sql(
            f"SELECT fate, proof, key, iif(placed_by = '{Placer.SORTER}', NULL, place),"
            " kind, unsubscribe, subject, opening FROM mail_from"
            " JOIN messages ON id = mail_from.message"
            f" LEFT JOIN forms ON forms.message = id AND ? WHERE name = ? AND {_SAYS_SOMETHING}"
            " ORDER BY mail_from.arrived DESC, mail_from.message DESC LIMIT ?",
            (with_forms, hashed, unread_before, REMEMBERED),
        )
        mail = [
            Received(Fate(fate), proof, unpacked_form(*form), self._filed_in(place), key)
            for fate, proof, key, place, *form in rows
        ]
        return History(first, mail)

    def newest(self, name: str, most: int) -> list[Received]:
        """Whatever became of them."""
        rows = self._sql(
            "SELECT fate, proof, key, kind, unsubscribe, subject, opening FROM mail_from"
            " JOIN messages ON id = mail_from.message LEFT JOIN forms ON forms.message = id"
            " WHERE name = ? ORDER BY mail_from.arrived DESC, id DESC LIMIT ?",
            (id_hash(name), most),
        )
        return [
            Received(Fate(fate), proof, unpacked_form(*form), key=key)
            for fate, proof, key, *form in rows
        ]

    def busiest(self, containing: str = "") -> Iterator[Sample]:
        rows = self._sql(
            f"SELECT hash, max(arrived), ({_COUNT}) AS messages FROM senders INDEXED BY labels"
            " WHERE instr(lower(label), ?) GROUP BY main ORDER BY messages DESC",
            (containing,),
        )
        return (
            sample for hash, _, count in rows if count for sample in self._samples("hash", hash)
        )

    def named(self, name: str) -> list[Sample]:
        return self._samples("hash", id_hash(name))

    def labelled(self, label: str) -> list[Sample]:
        return self._samples("label", label)

    def note(self, folder: Folder, mail: Iterable[tuple[int, Mail]]) -> None:
        """From the headers of the copies with these UIDs. It replaces what was noted before."""
        query = (
            "SELECT id, arrived FROM copies JOIN messages ON id = message"
            " WHERE folder = ? AND uid = ?"
        )
        found = [(*row, one) for uid, one in mail for row in self._sql(query, (folder.id, uid))]
        self._many("DELETE FROM mail_from WHERE message = ?", ((id,) for id, *_ in found))
        self._many(
            "INSERT OR IGNORE INTO mail_from VALUES (?, ?, ?, ?)",
            (
                (id_hash(name), arrived, id, one.sender.proof)
                for id, arrived, one in found
                for name in one.sender.histories
            ),
        )
        self._many(
            "INSERT INTO forms VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE"
            " SET unsubscribe = ?3, subject = ?4 WHERE kind IS NULL",
            ((id, *packed_form(one.form)) for id, _, one in found),
        )
        newest = {
            one.sender.exact: (arrived, one) for _, arrived, one in found if one.sender.address
        }
        self._many(
            "INSERT INTO senders VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE"
            " SET label = ?2, arrived = ?3, headers = ?4, main = ?5 WHERE arrived <= ?3",
            (
                (id_hash(name), sender.main_label, arrived, one.excerpt, id_hash(sender.main_name))
                for name, (arrived, one) in newest.items()
                for sender in [one.sender]
            ),
        )

    def note_forms(self, forms: Iterable[tuple[int, Form]]) -> None:
        """From the bodies of the messages with these ids."""
        query = "REPLACE INTO forms SELECT id, ?, ?, ?, ? FROM messages WHERE id = ?"
        self._many(query, ((*packed_form(form), id) for id, form in forms))

    def trim(self) -> None:
        self._sql(
            "DELETE FROM senders WHERE hash IN"
            " (SELECT hash FROM senders ORDER BY arrived DESC LIMIT -1 OFFSET ?)",
            (SENDER_LIMIT,),
        )

    def _samples(self, column: str, value: object) -> list[Sample]:
        query = f"SELECT label, headers, ({_COUNT}) FROM senders WHERE {column} = ?"
        return list(map(Sample._make, self._sql(query, (value,))))

    def _filed_in(self, place: int | None) -> str:
        folder = self._folders.by_id().get(place or 0)
        return folder.path if folder and folder.role is Role.FILED else ""
