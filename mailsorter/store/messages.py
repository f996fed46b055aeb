"""Each message: where its copies are, who put it there, and what is still to happen to it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mailsorter.learning.lesson import Source
from mailsorter.mail.folders import Flag, Role
from mailsorter.mail.headers import Headers
from mailsorter.policy.history import Fate
from mailsorter.policy.verdict import Outcome
from mailsorter.store.folders import Folders, advance_all
from mailsorter.store.senders import id_hash
from mailsorter.tracking.records import (
    Attempt,
    Before,
    Copy,
    Folder,
    Happened,
    Label,
    Message,
    Move,
    Phase,
    Placer,
    Stage,
    Wait,
    is_disputed,
)
from mailsorter.tracking.table import AT_REST

_LISTED = "(SELECT value FROM json_each(?))"
_RESTED = f"resting_since <= ? AND acts < ? AND place IN {_LISTED} AND NOT changed"
_UNREAD = (
    f"place IN {_LISTED} AND NOT flags & {Flag.HANDLED | Flag.JUNK:d}"
    f" AND vanished IS NULL AND NOT forgotten AND placed_by != '{Placer.DIGEST}'"
)

_INTENT = "uid, outcome, path, event, failures, unanswered"
_ATTEMPT = "target, uidnext, stage, taken, since"


class Sighting(NamedTuple):
    """What the headers of one copy say."""

    uid: int
    flags: Flag
    key: bytes
    gist: int | None
    message_id: str
    arrived: float
    late: bool


class Messages:
    def __init__(self, database: sqlite3.Connection, folders: Folders) -> None:
        self._sql = database.execute
        self._many = database.executemany
        self._folders = folders

    # Reading

    def changed(self, most: int, below: int) -> list[Message]:
        """Those whose copies have changed since they were last planned for: the newest."""
        return self._load("changed AND id < ? ORDER BY id DESC LIMIT ?", below, most)

    def waiting(self, most: int, but: Iterable[int]) -> list[Message]:
        condition = f"phase = '{Phase.TO_JUDGE}' AND NOT changed AND id NOT IN {_LISTED}"
        return self._load(f"{condition} ORDER BY id LIMIT ?", json.dumps(list(but)), most)

    def ready_to_move(self) -> list[Message]:
        return self._load("id IN (SELECT message FROM moves WHERE target IS NULL) AND NOT changed")

    def unanswered_since(self, earliest: float, latest: float) -> bool:
        """Whether a move's first hold began between these times."""
        query = "SELECT 1 FROM moves WHERE stage = ? AND unanswered = 1 AND since BETWEEN ? AND ?"
        return bool(self._sql(query, (Stage.UNANSWERED, earliest, latest)).fetchone())

    def is_any_half_moved(self, source: Folder) -> bool:
        """Whether a move out of this folder has made its copy, and is still to be finished."""
        query = (
            "SELECT 1 FROM moves JOIN messages ON id = message"
            " WHERE stage = ? AND place = ? AND changed"
        )
        return bool(self._sql(query, (Stage.ACCEPTED, source.id)).fetchone())

    def to_file(self, read_before: float, most: int) -> list[Message]:
        """Those that have waited to be read, and were read before then."""
        read = "id IN (SELECT message FROM to_file WHERE read_since <= ?) AND NOT changed LIMIT ?"
        return [message for message in self._load(read, read_before, most) if message.wait]

    def path_awaited(self, message_id: str) -> str | None:
        """Where the message with this id is to be filed, once it has been read."""
        query = "SELECT path FROM messages JOIN to_file ON message = id WHERE message_id = ?"
        return next((path for (path,) in self._sql(query, (id_hash(message_id),))), None)

    def rested(self, places: Iterable[Folder], since: float, acts: int, most: int) -> list[Message]:
        """The newest that have rested since then, and from before the owner's latest act."""
        values = since, acts, _ids(places)
        return self._load(f"{_RESTED} ORDER BY arrived DESC LIMIT ?", *values, most)

    def history(self, places: Sequence[Folder], most: int) -> list[Message]:
        """The newest mail in these folders that the owner can be taken to agree with."""
        inbox = _ids(place for place in places if place.role is Role.INBOX)
        found = self._load(
            f"place IN {_LISTED} AND (place NOT IN {_LISTED} OR flags & {Flag.HANDLED:d})"
            " AND vanished IS NULL AND NOT forgotten AND (placed_by != 'sorter' OR agreed)"
            " ORDER BY arrived DESC, id DESC LIMIT ?",
            _ids(places), inbox, most,
        )  # fmt: skip
        return [message for message in found if message.copy and not is_disputed(message.copy)]

    def newest_unread(self, places: Iterable[Folder], most: int) -> list[Message]:
        return self._load(f"{_UNREAD} ORDER BY arrived DESC, id DESC LIMIT ?", _ids(places), most)

    def unread_among(self, places: Iterable[Folder], ids: range, most: int) -> list[Message]:
        """The newest, of the mail that has come since the first run."""
        condition = f"{_UNREAD} AND placed_by != '{Placer.HISTORY}' AND id >= ? AND id < ?"
        values = _ids(places), ids.start, ids.stop
        return self._load(f"{condition} ORDER BY id DESC LIMIT ?", *values, most)

    def until_unread_since(self, places: Iterable[Folder], ids: range, since: float) -> range:
        """These ids, up to that of the first unread message that has arrived since then."""
        query = (
            f"SELECT min(id) FROM messages WHERE {_UNREAD} AND id >= ? AND id < ? AND arrived > ?"
        )
        (first,) = self._sql(query, (_ids(places), ids.start, ids.stop, since)).fetchone()
        return range(ids.start, first or ids.stop)

    def last_id(self) -> int:
        """Ids are in the order in which messages were first seen."""
        return int(self._sql("SELECT ifnull(max(id), 0) FROM messages").fetchone()[0])

    def backlog(self, with_read: bool, after: int, most: int) -> list[Message]:
        """The mail that lies in the inbox because it came there. Flagged mail is left out."""
        return self._load(
            f"{self._in_backlog(with_read)} AND id > ? ORDER BY id LIMIT ?", after, most
        )

    def backlog_size(self, with_read: bool) -> int:
        query = f"SELECT count(*) FROM messages WHERE {self._in_backlog(with_read)}"
        return int(self._sql(query).fetchone()[0])

    def newest_in(self, places: Iterable[Folder], most: int) -> list[Message]:
        condition = f"place IN {_LISTED} AND vanished IS NULL ORDER BY arrived DESC LIMIT ?"
        return [message for message in self._load(condition, _ids(places), most) if message.copy]

    def with_keys(self, keys: Iterable[bytes]) -> list[Message]:
        ids = [self._sql("SELECT id FROM messages WHERE key = ?", (k,)).fetchone() for k in keys]
        return self._load(f"id IN {_LISTED}", json.dumps([row[0] for row in ids if row]))

    def with_ids(self, ids: Iterable[int]) -> list[Message]:
        return self._load(f"id IN {_LISTED}", json.dumps(list(ids)))

    def place_of(self, message_id: str) -> Folder | None:
        """Where the first message with this id is. A later one may be a forgery."""
        query = "SELECT place FROM messages WHERE message_id = ? AND vanished IS NULL ORDER BY id"
        row = self._sql(query, (id_hash(message_id),)).fetchone()
        return self._folders.by_id().get(row[0]) if row else None

    def purged_into(self, folder: Folder, most: int) -> int:
        """How many of the messages in it came with a purge, counting no further than `most`."""
        query = (
            "SELECT 1 FROM copies JOIN messages ON messages.id = message"
            " WHERE folder = ? AND placed_by = ? LIMIT ?"
        )
        return len(self._sql(query, (folder.id, Placer.PURGE, most)).fetchall())

    def copies_from(self, folder: Folder, uid: int) -> int:
        """How many copies it holds from that UID on."""
        query = "SELECT count(*) FROM copies WHERE folder = ? AND uid >= ?"
        return int(self._sql(query, (folder.id, uid)).fetchone()[0])

    # Writing

    def identify(self, folder: Folder, sightings: Sequence[Sighting]) -> None:
        query = "UPDATE copies SET flags = ?, message = ? WHERE folder = ? AND uid = ?"
        for one in sightings:
            self._sql(query, (one.flags, self._id_of(folder, one), folder.id, one.uid))

    def note_gists(self, mail: Iterable[Headers]) -> None:
        """For messages that were identified before the store kept these."""
        query = "UPDATE messages SET gist = ? WHERE key = ?"
        self._many(query, ((headers.gist, headers.fingerprint) for headers in mail))

    def expect_digest(self, key: bytes, now: float) -> None:
        query = "INSERT INTO messages (key, arrived, late, placed_by) VALUES (?, ?, 0, ?)"
        self._sql(query, (key, now, Placer.DIGEST))

    def save(self, messages: Sequence[Message], now: float, *, changed: bool = False) -> None:
        """With `changed`, they are looked at again before anything more is done to them."""
        self._many(
            "UPDATE messages SET place = ?, placed_by = ?, flags = ?, phase = ?,"
            " resting_since = ?, acts = ?, fate = ?, forgotten = ?, changed = ?, vanished = ?,"
            " before = ? WHERE id = ?",
            (
                (m.place and m.place.id, m.placed_by, m.flags, m.phase, m.resting_since, m.acts,
                 m.fate, m.forgotten, changed, None if m.copies else now, _packed(m.before),
                 m.id)
                for m in messages
            ),
        )  # fmt: skip
        self._sql(f"DELETE FROM moves WHERE message IN {_LISTED}", (_ids(messages),))
        self._many(
            f"INSERT INTO moves (message, {_INTENT}, {_ATTEMPT}) VALUES (?{', ?' * 11})",
            ((message.id, *_row(message.move)) for message in messages if message.move),
        )
        self._sql(f"DELETE FROM to_file WHERE message IN {_LISTED}", (_ids(messages),))
        self._many(
            "INSERT INTO to_file VALUES (?, ?, ?)", ((m.id, *m.wait) for m in messages if m.wait)
        )
        self._many(
            "UPDATE copies SET appeared = 0 WHERE folder = ? AND uid = ? AND appeared",
            ((c.folder.id, c.uid) for m in messages for c in m.copies if not c.appeared),
        )

    def end_rest(self, places: Iterable[Folder], since: float, acts: int) -> None:
        advance_all(self._sql, Happened.RESTED, _RESTED, since, acts, _ids(places))

    def mark_agreed(self, messages: Iterable[Message]) -> None:
        self._sql(f"UPDATE messages SET agreed = 1 WHERE id IN {_LISTED}", (_ids(messages),))

    def mark_forgotten(self, keys: Iterable[bytes]) -> None:
        for key in keys:
            self._sql("UPDATE messages SET forgotten = 1 WHERE key = ?", (key,))
            advance_all(self._sql, Happened.FORGOTTEN, "key = ?", key)

    def drop_vanished(self, before: float, keep: int) -> None:
        """Mail that was read or ignored is evidence, so it stays for as long as there is room."""
        last_kept = (
            "SELECT vanished FROM messages WHERE vanished > 0 ORDER BY 1 DESC LIMIT 1 OFFSET ?"
        )
        cut = f"ifnull(({last_kept}), 0)"
        self._sql(f"DELETE FROM messages WHERE vanished < {cut} AND NOT changed", (keep,))
        query = "DELETE FROM messages WHERE vanished < ? AND NOT changed AND fate NOT IN (?, ?, ?)"
        self._sql(query, (before, Fate.IGNORED, Fate.READ, Fate.SKIMMED))

    def _in_backlog(self, with_read: bool) -> str:
        inboxes = ", ".join(str(one.id) for one in self._folders.present(Role.INBOX))
        phases = ", ".join(f"'{phase}'" for phase in AT_REST)
        # The plus keeps SQLite to the order of ids, so that a slice does not sort the whole inbox.
        return (
            f"+place IN ({inboxes}) AND placed_by IN ('{Placer.HISTORY}', '{Placer.DELIVERY}')"
            f" AND phase IN ({phases}) AND vanished IS NULL AND NOT changed"
            f" AND NOT flags & {Flag.FLAGGED if with_read else Flag.HANDLED:d}"
        )

    def _id_of(self, folder: Folder, one: Sighting) -> int:
        """Of the message that this is a copy of, which is added if it is new."""
        # A look-alike that lies beside it in one folder is another message.
        beside = f"message = messages.id AND folder = ? AND NOT copies.flags & {Flag.DELETED:d}"
        altered = f"gist = ? AND NOT EXISTS (SELECT 1 FROM copies WHERE {beside}) ORDER BY id DESC"
        for condition, values in ("key = ?", [one.key]), (altered, [one.gist, folder.id]):
            if row := self._sql(f"SELECT id FROM messages WHERE {condition}", values).fetchone():
                self._sql("UPDATE messages SET changed = 1 WHERE id = ?", row)
                return int(row[0])
        message_id = id_hash(one.message_id) if one.message_id else None
        added = self._sql(
            "INSERT INTO messages (key, gist, message_id, arrived, late) VALUES (?, ?, ?, ?, ?)",
            (one.key, one.gist, message_id, one.arrived, one.late),
        )
        return added.lastrowid or 0

    def _load(self, condition: str, *values: object) -> list[Message]:
        """In the order of their ids."""
        chosen = self._sql(f"SELECT id FROM messages WHERE {condition}", values).fetchall()
        if not chosen:
            return []
        ids, folders = (json.dumps([id for (id,) in chosen]),), self._folders.by_id()
        copies = defaultdict(list)
        for id, folder, uid, flags, appeared in self._sql(
            f"SELECT message, folder, uid, flags, appeared FROM copies WHERE message IN {_LISTED}",
            ids,
        ):
            copies[id].append(Copy(folders[folder], uid, Flag(flags), appeared))
        moves = {
            id: _move(folders, *row)
            for id, *row in self._sql(
                f"SELECT message, {_INTENT}, {_ATTEMPT} FROM moves WHERE message IN {_LISTED}", ids
            )
        }
        waiting = self._sql(f"SELECT * FROM to_file WHERE message IN {_LISTED}", ids)
        waits = {id: Wait(path, read_since) for id, path, read_since in waiting}
        rows = self._sql(
            "SELECT id, key, arrived, late, place, placed_by, flags, phase, resting_since, acts,"
            " fate, forgotten, spam, folder, source, date, before"
            f" FROM messages LEFT JOIN lessons USING (key) WHERE id IN {_LISTED} ORDER BY id",
            ids,
        )
        return [
            Message(
                id, key, arrived, bool(late), folders.get(place), Placer(by), Flag(flags),
                Phase(phase), since, acts, Fate(fate), bool(forgotten), moves.get(id),
                tuple(copies[id]),
                _label(spam, folder, source), date or 0, _unpacked(folders, before), waits.get(id),
            )
            for id, key, arrived, late, place, by, flags, phase, since, acts, fate, forgotten,
                spam, folder, source, date, before in rows
        ]  # fmt: skip


def _row(move: Move) -> tuple[object, ...]:
    attempt = (
        (move.attempt.target.id, *move.attempt[1:])
        if move.attempt
        else (None,) * len(Attempt._fields)
    )
    return *move[:-1], *attempt


def _move(folders: dict[int, Folder], *row: Any) -> Move:
    uid, outcome, path, entry, failures, unanswered, target = row[:7]
    move = Move(uid, Outcome(outcome), path, entry, failures, unanswered)
    if not target:
        return move
    uidnext, stage, taken, since = row[7:]
    attempt = Attempt(folders[target], uidnext, Stage(stage), bool(taken), since)
    return move._replace(attempt=attempt)


def _label(spam: int | None, folder: str | None, source: str | None) -> Label | None:
    return Label(bool(spam), folder, Source(source)) if source else None


def _packed(before: Before | None) -> str | None:
    return json.dumps([before.place.id, *before[1:]]) if before else None


def _unpacked(folders: dict[int, Folder], text: str | None) -> Before | None:
    if not text:
        return None
    place, placed_by, label, date = json.loads(text)
    return Before(folders[place], Placer(placed_by), label and _label(*label), date)


def _ids(records: Iterable[Folder | Message]) -> str:
    return json.dumps([record.id for record in records])
