"""With `file_when: read`, the mail in the inbox that is to be filed once it has been read."""

import sqlite3

from mailsorter.mail.mailbox import Flag, Role
from mailsorter.store.hashes import id_hash
from mailsorter.tracking.records import Phase, Placer

LOOKED_BACK = 5000  # messages

_IN_THE_INBOX = f"""place IN (SELECT id FROM folders WHERE role = '{Role.INBOX}')
    AND placed_by IN ('{Placer.DELIVERY}', '{Placer.HISTORY}') AND phase != '{Phase.GONE}'"""
_MESSAGE = "SELECT 1 FROM messages WHERE id = message"
_MAY_GO = f"flags & {Flag.SEEN:d} AND NOT flags & {Flag.FLAGGED:d}"


class ToFile:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute

    def __bool__(self) -> bool:
        return bool(self._sql("SELECT 1 FROM to_file").fetchone())

    def add(self, message: int, path: str) -> None:
        """The wait starts again."""
        self._sql("REPLACE INTO to_file VALUES (?, ?, NULL)", (message, path))

    def remove(self, message: int) -> None:
        self._sql("DELETE FROM to_file WHERE message = ?", (message,))

    def path_for(self, message_id: str) -> str | None:
        query = "SELECT path FROM messages JOIN to_file ON message = id WHERE message_id = ?"
        return next((path for (path,) in self._sql(query, (id_hash(message_id),))), None)

    def add_unjudged(self, since: float) -> None:
        """Mail that is read before the pass sees it gets no verdict, and so has no folder yet."""
        self._sql(
            "INSERT OR IGNORE INTO to_file SELECT id, NULL, NULL FROM messages"
            " WHERE id > (SELECT max(id) FROM messages) - ? AND arrived >= ? AND placed_by = ?"
            f" AND {_IN_THE_INBOX} AND flags & {Flag.HANDLED:d} AND NOT EXISTS"
            " (SELECT 1 FROM events WHERE events.key = messages.key AND outcome IS NOT NULL)",
            (LOOKED_BACK, since, Placer.DELIVERY),
        )

    def note_reading(self, now: float) -> None:
        self._sql(f"DELETE FROM to_file WHERE NOT EXISTS ({_MESSAGE} AND {_IN_THE_INBOX})")
        self._sql(
            f"UPDATE to_file SET read_since = NULL WHERE read_since NOT NULL"
            f" AND (read_since > ? OR NOT EXISTS ({_MESSAGE} AND {_MAY_GO}))",
            (now,),
        )
        self._sql(
            "UPDATE to_file SET read_since = ? WHERE read_since IS NULL"
            f" AND EXISTS ({_MESSAGE} AND {_MAY_GO})",
            (now,),
        )

    def due(self, read_before: float, most: int) -> dict[bytes, str | None]:
        """The key of each message, and its folder if it has been judged."""
        query = (
            "SELECT key, path FROM to_file JOIN messages ON id = message"
            " WHERE read_since <= ? AND NOT changed AND phase IN (?, ?) LIMIT ?"
        )
        return dict(self._sql(query, (read_before, Phase.RESTING, Phase.DONE, most)))
