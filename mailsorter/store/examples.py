"""The index of learned spams, saved so that it need not be built from the lessons again."""

import sqlite3

lazy import numpy as np  # `status` and `log` would take twice as long with it.

lazy from mailsorter.learning.index import Ints


class SavedExamples:
    """It holds the spam lessons that were stored first. Newer ones may have come since."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute

    def __len__(self) -> int:
        return int(self._sql("SELECT total(spams) FROM examples").fetchone()[0])

    def get(self) -> tuple[bytes, Ints] | None:
        if not (row := self._sql("SELECT postings, sizes FROM examples").fetchone()):
            return None
        return row[0], np.frombuffer(row[1], "<i4").astype(np.intp)

    def put(self, spams: int, postings: bytes, sizes: Ints) -> None:
        blobs = sizes.astype("<i4").tobytes(), postings
        self._sql("DELETE FROM examples")
        self._sql("INSERT INTO examples VALUES (?, ?, ?)", (spams, *blobs))
