"""The folders, and the UIDs and flags last observed in each."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from mailsorter.learning.lesson import Source
from mailsorter.mail.folders import Flag, Role, Status
from mailsorter.store.log import Action
from mailsorter.tracking.records import Folder, Happened
from mailsorter.tracking.table import phase_changes

HIDDEN = 0  # in place of a message's id, for a copy that must not be read
# On Gmail, All Mail shows the flags of these too.
LABEL_ROLES = (Role.FILED, Role.KEPT, Role.BULK, Role.UNKNOWN)

_SOME = "folder = ? AND uid IN (SELECT value FROM json_each(?))"
_REPATH_EVENTS = "UPDATE events SET folder = ? WHERE folder = ? AND action = ?"
_DRAGGED_FROM = (
    "appeared AND folder IN (SELECT id FROM folders WHERE role != ?)"
    " AND message IN (SELECT id FROM messages WHERE place = ?)"
)


class Folders:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute
        self._many = database.executemany
        self._loaded: dict[int, Folder] | None = None
        self._named: defaultdict[str, list[int]] | None = None

    def by_id(self) -> dict[int, Folder]:
        """All that were ever seen, gone or not. A folder that changes gets a new record."""
        if self._loaded is None:
            self._loaded = {row[0]: _folder(*row) for row in self._sql("SELECT * FROM folders")}
        return self._loaded

    def present(self, *roles: Role) -> list[Folder]:
        folders = self.by_id().values()
        return [one for one in folders if not one.gone and (not roles or one.role in roles)]

    def had(self, path: str) -> bool:
        """Whether a folder of this name has been the unknown or the bulk folder."""
        made = (one for one in self.by_id().values() if one.role in (Role.UNKNOWN, Role.BULK))
        # The server may have wanted it below another folder.
        return any(f"/{one.path}".casefold().endswith(f"/{path}".casefold()) for one in made)

    def enter(self, name: str, path: str, role: Role, status: Status, now: float) -> Folder:
        """Note a folder that is new, renumbered or back after an absence."""
        namesakes = [self.by_id()[id] for id in self._ids_by_name()[name]]
        for folder in namesakes:
            if not folder.gone:
                self.mark_gone(folder, now)
                # A drag out of it that was half done may have been finished meanwhile.
                self._mark_changed(_DRAGGED_FROM, Role.ALL_MAIL, folder.id)
        for folder in namesakes:
            if folder.status.uidvalidity == status.uidvalidity:
                self._update(folder, gone=None, first_uidnext=status.uidnext)
                self._mark_changed("folder = ?", folder.id)
                return self.by_id()[folder.id]
        renumbered, seeded = any(not f.gone for f in namesakes), any(f.seeded for f in namesakes)
        added = self._sql(
            "INSERT INTO folders (name, path, role, uidvalidity, first_uidnext, renumbered, seeded)"
            " VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (name, path, role, status.uidvalidity, status.uidnext, renumbered, seeded),
        ).fetchall()
        self._ids_by_name()[name].append(added[0][0])
        return self._reload(added[0][0])

    def mark_gone(self, folder: Folder, now: float) -> None:
        self._update(folder, gone=now)

    def change_role(self, folder: Folder, path: str, role: Role) -> None:
        """The config has changed. Silence under the old role says nothing under the new."""
        self._update(folder, path=path, role=role, seeded=False)
        advance_all(self._sql, Happened.ROLE_CHANGED, "place = ?", folder.id)
        if {folder.role, role} & {Role.SENT, Role.TRASH}:  # No message has its place in these.
            self._read_afresh(folder)

    def rename(self, folder: Folder, name: str, path: str) -> None:
        """All that refers to it by its path follows."""
        self._update(folder, name=name, path=path)
        self._named = None
        self._sql(_REPATH_EVENTS, (path, folder.path, Action.MOVED))
        self.redirect(folder.path, path)

    def redirect(self, path: str, to: str) -> None:
        """The mail and the senders that are bound for one folder go to another."""
        self._sql("UPDATE lessons SET folder = ? WHERE folder = ?", (to, path))
        self._sql(_REPATH_EVENTS, (to, path, Action.MOVING))
        for table in ("moves", "settled", "to_file"):
            self._sql(f"UPDATE {table} SET path = ? WHERE path = ?", (to, path))

    def taught_by(
        self, folder: Folder, *, spam: bool, among: Collection[int] | None = None
    ) -> list[bytes]:
        """The keys of the lessons that stand only because their mail, or these UIDs, are here."""
        query = (
            "SELECT key FROM messages JOIN lessons USING (key)"
            " WHERE place = ? AND spam = ? AND source NOT IN (?, ?)"
        )
        values: list[object] = [folder.id, spam, Source.FLAG, Source.TRAIN]
        if among is not None:
            query += f" AND id IN (SELECT message FROM copies WHERE {_SOME})"
            values += folder.id, json.dumps(list(among))
        return [key for (key,) in self._sql(query, values)]

    def mark_seeded(self, folders: Iterable[Folder], seeded: bool = True) -> None:
        for folder in folders:
            self._update(folder, seeded=seeded)

    def uids(self, folder: Folder) -> list[int]:
        rows = self._sql("SELECT uid FROM copies WHERE folder = ? ORDER BY uid", (folder.id,))
        return [uid for (uid,) in rows]

    def newest_uids(self, folder: Folder, count: int) -> list[int]:
        query = "SELECT uid FROM copies WHERE folder = ? ORDER BY uid DESC LIMIT ?"
        return [uid for (uid,) in self._sql(query, (folder.id, count))]

    def newest_keys(self, folder: Folder, count: int) -> dict[int, bytes]:
        """The fingerprints of its newest messages, by UID."""
        query = (
            "SELECT uid, key FROM copies JOIN messages ON messages.id = message"
            " WHERE folder = ? ORDER BY uid DESC LIMIT ?"
        )
        return dict(self._sql(query, (folder.id, count)))

    def keys_held(self) -> set[bytes]:
        """The fingerprints of all the mail that was there at the last look."""
        query = (
            "SELECT key FROM copies JOIN messages ON messages.id = message"
            " WHERE folder IN (SELECT id FROM folders WHERE gone IS NULL)"
        )
        return {key for (key,) in self._sql(query)}

    def unidentified(self, folder: Folder, *, history: bool, most: int) -> list[int]:
        """The newest UIDs whose headers have not been read."""
        query = (
            "SELECT uid FROM copies INDEXED BY copies_of WHERE message IS NULL AND folder = ?"
            f" AND appeared {'=' if history else '>'} 0 ORDER BY appeared DESC, uid DESC LIMIT ?"
        )
        return [uid for (uid,) in self._sql(query, (folder.id, most))]

    def add_copies(self, folder: Folder, appeared: Mapping[int, float]) -> None:
        added = self._many(
            "INSERT OR IGNORE INTO copies (folder, uid, appeared) VALUES (?, ?, ?)",
            ((folder.id, uid, when) for uid, when in appeared.items()),
        )
        self._count(folder, added.rowcount)

    def remove_copies(self, folder: Folder, uids: Collection[int]) -> None:
        some = folder.id, json.dumps(list(uids))
        self._mark_changed(_SOME, *some)
        self._count(folder, -self._sql(f"DELETE FROM copies WHERE {_SOME}", some).rowcount)

    def set_flags(self, folder: Folder, flags: Mapping[int, Flag]) -> None:
        query = f"SELECT uid, flags FROM copies WHERE {_SOME}"
        known = self._sql(query, (folder.id, json.dumps(list(flags))))
        if changed := [uid for uid, old in known if old != flags[uid]]:
            self._mark_changed(_SOME, folder.id, json.dumps(changed))
            self._many(
                "UPDATE copies SET flags = ? WHERE folder = ? AND uid = ?",
                ((flags[uid], folder.id, uid) for uid in changed),
            )

    def share_flags(self, all_mail: Folder, flags: Mapping[int, Flag]) -> None:
        """On Gmail a message has the same flags under every label. Only \\Deleted is its own."""
        query = (
            "SELECT other.folder, other.uid, other.flags, own.uid FROM copies AS own"
            " JOIN copies AS other ON other.message = own.message AND other.folder != own.folder"
            f" WHERE own.folder = ? AND own.message != {HIDDEN}"
            " AND own.uid IN (SELECT value FROM json_each(?))"
        )
        shared: dict[int, dict[int, Flag]] = defaultdict(dict)
        for id, uid, old, own in self._sql(query, (all_mail.id, json.dumps(list(flags)))):
            shared[id][uid] = flags[own] & ~Flag.DELETED | old & Flag.DELETED
        for id, its_flags in shared.items():
            if (label := self.by_id()[id]).role in LABEL_ROLES:
                self.set_flags(label, its_flags)

    def hide(self, folder: Folder, uids: Collection[int]) -> None:
        """These copies still count towards the folder's size, but are no message's."""
        some = folder.id, json.dumps(list(uids))
        self._mark_changed(_SOME, *some)
        self._sql(f"UPDATE copies SET message = {HIDDEN} WHERE {_SOME}", some)

    def show(self, folder: Folder, uids: Collection[int]) -> None:
        """Those of them that were hidden are to be identified, as mail that was there all along."""
        self._sql(
            f"UPDATE copies SET message = NULL, appeared = 0 WHERE message = {HIDDEN} AND {_SOME}",
            (folder.id, json.dumps(list(uids))),
        )

    def set_observed(self, folder: Folder, status: Status) -> None:
        if (status.uidnext, status.modseq) != (folder.status.uidnext, folder.status.modseq):
            self._update(folder, uidnext=status.uidnext, modseq=status.modseq)

    def drop_gone(self, before: float) -> None:
        """Give up waiting for folders to come back."""
        rows = self._sql("SELECT id FROM folders WHERE gone < ? AND messages", (before,))
        for folder in [self.by_id()[id] for (id,) in rows]:
            self.remove_copies(folder, self.uids(folder))
            self._update(folder, uidnext=1)

    def _read_afresh(self, folder: Folder) -> None:
        """Make its mail count as there all along, and as not identified yet."""
        its_own = (
            "SELECT id FROM messages WHERE place = :folder"
            " OR place IS NULL AND id IN (SELECT message FROM copies WHERE folder = :folder)"
        )
        ids = json.dumps([id for (id,) in self._sql(its_own, {"folder": folder.id})])
        self._sql(
            "UPDATE copies SET message = NULL, appeared = 0"
            " WHERE folder = ? OR message IN (SELECT value FROM json_each(?))",
            (folder.id, ids),
        )
        self._sql("DELETE FROM messages WHERE id IN (SELECT value FROM json_each(?))", (ids,))

    def _count(self, folder: Folder, more: int) -> None:
        if more:
            self._sql("UPDATE folders SET messages = messages + ? WHERE id = ?", (more, folder.id))
            self._reload(folder.id)

    def _mark_changed(self, copies: str, *values: object) -> None:
        chosen = f"SELECT message FROM copies WHERE {copies}"
        self._sql(f"UPDATE messages SET changed = 1 WHERE id IN ({chosen})", values)

    def _update(self, folder: Folder, **values: object) -> None:
        columns = ", ".join(f"{column} = ?" for column in values)
        self._sql(f"UPDATE folders SET {columns} WHERE id = ?", (*values.values(), folder.id))
        self._reload(folder.id)

    def _reload(self, id: int) -> Folder:
        row = self._sql("SELECT * FROM folders WHERE id = ?", (id,)).fetchone()
        self.by_id()[id] = folder = _folder(*row)
        return folder

    def _ids_by_name(self) -> defaultdict[str, list[int]]:
        if self._named is None:
            self._named = defaultdict(list)
            for folder in self.by_id().values():
                self._named[folder.name].append(folder.id)
        return self._named


def _folder(id: int, name: str, path: str, role: str, *rest: Any) -> Folder:
    *status, first_uidnext, gone, renumbered, seeded = rest
    return Folder(
        id, name, path, Role(role), Status(*status), first_uidnext,
        gone=bool(gone), seeded=bool(seeded), renumbered=bool(renumbered),
    )  # fmt: skip


def advance_all(
    sql: Callable[..., object], happened: Happened, where: str, *values: object
) -> None:
    """Those in a phase for which the table has no such row are left as they are."""
    for old, new in phase_changes(happened).items():
        change = f"SET phase = '{new}', resting_since = NULL"
        sql(f"UPDATE messages {change} WHERE phase = '{old}' AND {where}", values)
