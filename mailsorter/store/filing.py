"""The filing model's index, saved so that it need not be built from the lessons again."""

import json
import sqlite3

Packed = tuple[list[str], bytes, bytes]  # folders, rows and postings


class SavedFiling:
    """Triggers note each lesson that has changed since it was saved, so it is never out of date.

    The scope says which lessons it was built from, and how. Under another scope it is of no use.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute

    def changes(self, scope: str) -> list[bytes] | None:
        """The keys of the lessons that have come, gone or changed. None if nothing is saved."""
        if not self._sql("SELECT 1 FROM filing WHERE scope = ?", (scope,)).fetchone():
            return None
        return [key for (key,) in self._sql("SELECT DISTINCT key FROM filing_changes")]

    def get(self, scope: str) -> Packed | None:
        query = "SELECT folders, lessons, postings FROM filing WHERE scope = ?"
        row = self._sql(query, (scope,)).fetchone()
        return (json.loads(row[0]), row[1], row[2]) if row else None

    def put(self, scope: str, packed: Packed) -> None:
        folders, *blobs = packed
        self.clear()
        self._sql("INSERT INTO filing VALUES (?, ?, ?, ?)", (scope, json.dumps(folders), *blobs))

    def clear(self) -> None:
        self._sql("DELETE FROM filing")
        self._sql("DELETE FROM filing_changes")
