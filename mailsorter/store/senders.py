"""What is known of senders: their mail, the drags that settled them, and whom the owner writes to.

Message-IDs, senders' names and the words of notices are stored as hashes.
"""

import json
import sqlite3
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from mailsorter.mail.folders import Role
from mailsorter.mail.kinds import Form, Kind, Mail, Words
from mailsorter.policy.history import REMEMBERED, Fate, History, Received
from mailsorter.policy.settling import Destination, Settlement
from mailsorter.store.folders import Folders
from mailsorter.tracking.records import Folder, Placer

PackedForm = tuple[str | None, bool, bytes, bytes]

SENDER_LIMIT = 100_000

_FATES = {fate.value: fate for fate in Fate}  # To call an enum takes several times as long.
_SAYS_SOMETHING = f"""fate NOT IN ('{Fate.UNTOLD}', '{Fate.PUT_OFF}') AND (fate != '{Fate.WAITING}'
    OR placed_by = '{Placer.HISTORY}' OR (messages.arrived <= ? AND phase != 'to judge'))"""
_COUNT = "SELECT count(*) FROM mail_from WHERE name = main"

SETTLED_LIMIT = 100_000
FOR_EACH_NAME = 50  # The older drags under a name are not asked.

CORRESPONDENT_LIMIT = 100_000


@lru_cache(maxsize=1024)  # The same names come again and again.
def id_hash(text: str) -> int:
    digest = blake2b(text.encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def packed_form(form: Form) -> PackedForm:
    return form.kind, form.unsubscribe, _packed(form.subject), _packed(form.opening)


@lru_cache(maxsize=256)  # Most forms have no words, and so are alike.
def unpacked_form(kind: str | None, unsubscribe: bool, subject: bytes, opening: bytes) -> Form:
    return Form(Kind(kind) if kind else None, bool(unsubscribe), _words(subject), _words(opening))


def _packed(words: Words) -> bytes:
    return struct.pack(f"<{len(words)}I", *sorted(words))


def _words(packed: bytes) -> Words:
    return frozenset(struct.unpack(f"<{len(packed) // 4}I", packed)) if packed else frozenset()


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
        rows = self._sql(
            "SELECT (SELECT min(arrived) FROM mail_from WHERE name = ?1), fate, proof, key,"
            f" iif(placed_by = '{Placer.SORTER}', NULL, place), kind, unsubscribe, subject, opening"
            " FROM mail_from JOIN messages ON id = mail_from.message"
            f" LEFT JOIN forms ON forms.message = id AND ?2 WHERE name = ?1 AND {_SAYS_SOMETHING}"
            " ORDER BY mail_from.arrived DESC, mail_from.message DESC LIMIT ?",
            (id_hash(name), with_forms, unread_before, REMEMBERED),
        ).fetchall()
        mail = [
            Received(_FATES[fate], proof, unpacked_form(*form), self._filed_in(place), key)
            for _, fate, proof, key, place, *form in rows
        ]
        return History(rows[0][0], mail) if rows else History()

    def newest(self, name: str, most: int) -> list[Received]:
        """Whatever became of them."""
        rows = self._sql(
            "SELECT fate, proof, key, kind, unsubscribe, subject, opening FROM mail_from"
            " JOIN messages ON id = mail_from.message LEFT JOIN forms ON forms.message = id"
            " WHERE name = ? ORDER BY mail_from.arrived DESC, mail_from.message DESC LIMIT ?",
            (id_hash(name), most),
        )
        return [
            Received(_FATES[fate], proof, unpacked_form(*form), key=key)
            for fate, proof, key, *form in rows
        ]

    def filed_by_owner(self, name: str) -> Counter[str]:
        """How much of the sender's mail the owner has put in each `file_into` folder."""
        paths = {folder.id: folder.path for folder in self._folders.present(Role.FILED)}
        rows = self._sql(
            "SELECT place, count(*) FROM mail_from JOIN messages ON id = message"
            f" WHERE name = ? AND placed_by != '{Placer.SORTER}' GROUP BY place",
            (id_hash(name),),
        )
        return Counter({paths[place]: count for place, count in rows if place in paths})

    def busiest(self, containing: str = "") -> Iterator[Sample]:
        """Of the names that are counted together, the one with the most mail stands for all."""
        rows = self._sql(
            f"SELECT main, ({_COUNT}) AS messages FROM senders INDEXED BY labels"
            " WHERE instr(lower(label), ?) GROUP BY main ORDER BY messages DESC, max(arrived) DESC",
            (containing,),
        )
        usual = (
            "SELECT hash FROM senders WHERE main = ? ORDER BY"
            " (SELECT count(*) FROM mail_from WHERE name = hash) DESC, arrived DESC LIMIT 1"
        )
        for main, count in rows:
            if count:
                yield from self._samples("hash", *self._sql(usual, (main,)).fetchone())

    def named(self, name: str) -> list[Sample]:
        return self._samples("hash", id_hash(name))

    def labelled(self, label: str) -> list[Sample]:
        return self._samples("label", label)

    def note(self, folder: Folder, mail: Iterable[tuple[int, Mail]]) -> None:
        """From the headers of the copies with these UIDs, unless the sender is noted already."""
        query = (
            "SELECT id, arrived FROM copies JOIN messages ON id = message"
            " WHERE folder = ? AND uid = ?"
            " AND NOT EXISTS (SELECT 1 FROM mail_from WHERE mail_from.message = id)"
        )
        found = [(*row, one) for uid, one in mail for row in self._sql(query, (folder.id, uid))]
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
            # Spam is no evidence for the bulk folder, and is read in full if it is rescued.
            ((id, *packed_form(one.form)) for id, _, one in found if folder.role is not Role.SPAM),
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

    def forget(self, folder: Folder, uids: Iterable[int]) -> None:
        """So that the senders of these copies can be noted afresh."""
        copy = "SELECT message FROM copies WHERE folder = ? AND uid = ?"
        query = f"DELETE FROM mail_from WHERE message = ({copy})"
        self._many(query, ((folder.id, uid) for uid in uids))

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
