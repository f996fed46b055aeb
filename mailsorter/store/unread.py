"""The mail that lies unread in the inbox."""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from mailsorter.mail.folders import Flag
from mailsorter.tracking.records import Folder, Placer

_UNREAD = (
    "SELECT id, key, arrived, placed_by = ? FROM messages"
    f" WHERE place IN (SELECT value FROM json_each(?))"
    f" AND NOT flags & {Flag.HANDLED | Flag.JUNK:d}"
    " AND vanished IS NULL AND NOT forgotten AND placed_by != ?"
)


class UnreadMessage(NamedTuple):
    id: int
    key: bytes
    arrived: float
    is_history: bool  # whether it was there before the first run


class Unread:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute

    def newest(self, places: Iterable[Folder], most: int) -> list[UnreadMessage]:
        return self._select(places, "ORDER BY arrived DESC, id DESC LIMIT ?", most)

    def between(self, places: Iterable[Folder], after: int, last: int) -> list[UnreadMessage]:
        """In the order of their ids, which is the order in which they were first seen."""
        return self._select(places, "AND id > ? AND id <= ? ORDER BY id", after, last)

    def last_id(self) -> int:
        """Of any message, read or not."""
        return int(self._sql("SELECT ifnull(max(id), 0) FROM messages").fetchone()[0])

    def _select(self, places: Iterable[Folder], rest: str, *values: int) -> list[UnreadMessage]:
        ids = json.dumps([place.id for place in places])
        rows = self._sql(f"{_UNREAD} {rest}", (Placer.HISTORY, ids, Placer.DIGEST, *values))
        return [UnreadMessage(id, key, arrived, bool(old)) for id, key, arrived, old in rows]
