"""The spam model's counts, saved so that they need not be added up from the lessons again."""

import sqlite3

lazy import numpy as np  # `status` and `log` would take twice as long with it.

lazy from mailsorter.learning.spam import Counts


class SavedCounts:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute

    def __bool__(self) -> bool:
        return bool(self._sql("SELECT 1 FROM counts").fetchone())

    def get(self) -> Counts | None:
        row = self._sql("SELECT counts, type FROM counts").fetchone()
        return np.frombuffer(*row).astype(np.int32).reshape(-1, 2) if row else None

    def put(self, counts: Counts) -> None:
        narrow = counts.astype("<u2" if counts.max() < 1 << 16 else "<u4")
        self._sql("INSERT INTO counts VALUES (?, ?)", (narrow.dtype.str, narrow.tobytes()))
