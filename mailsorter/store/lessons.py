"""The lessons. Every count in a model is derived from them."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

lazy import numpy as np  # `status` and `log` would take twice as long with it.

from mailsorter.learning.lesson import Lesson, Source
from mailsorter.mail.kinds import Mail
from mailsorter.tracking.records import Folder

_COLUMNS = "key, spam, folder, source, date, weight"


class Heading(NamedTuple):
    """What names a message to a person."""

    sender: str
    subject: str

    @classmethod
    def of(cls, mail: Mail) -> Self:
        return cls(mail.sender.label or mail.headers.sender, mail.headers.subject)


class Lessons:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute
        self._many = database.executemany

    def __len__(self) -> int:
        return int(self._sql("SELECT count(*) FROM lessons").fetchone()[0])

    def all(self) -> list[Lesson]:
        return list(self._read("features"))

    def weighted(self) -> Iterator[Lesson]:
        return self._read("features", "rowid IN (SELECT rowid FROM lessons WHERE weight > 0)")

    def spams(self, skipping: int = 0) -> Iterator[Lesson]:
        """In the order in which they were stored."""
        chosen = "SELECT rowid FROM lessons WHERE spam = 1 ORDER BY rowid LIMIT -1 OFFSET ?"
        return self._read("features", f"rowid IN ({chosen})", skipping)

    def per_class(self, *, least_weight: int = 0) -> list[int]:
        """How many are good, and how many spam."""
        query = "SELECT total(NOT spam), total(spam) FROM lessons WHERE weight >= ?"
        return list(map(int, self._sql(query, (least_weight,)).fetchone()))

    def unread(self) -> int:
        return int(self._sql("SELECT count(*) FROM lessons WHERE source = 'unread'").fetchone()[0])

    def for_filing(self) -> Iterator[Lesson]:
        return self._read("features", "folder IS NOT NULL")

    def without_features(self) -> list[Lesson]:
        return list(self._read("x''"))

    def drags(self) -> Iterator[Lesson]:
        """Without their features."""
        return self._read("x''", "rowid IN (SELECT rowid FROM lessons WHERE source = 'drag')")

    def get(self, key: bytes) -> Lesson | None:
        return next(self._read("features", "key = ?", key), None)

    def heading(self, key: bytes) -> Heading:
        query = "SELECT sender, subject FROM lessons WHERE key = ?"
        return Heading(*self._sql(query, (key,)).fetchone() or ("", ""))

    def headings(self) -> dict[bytes, Heading]:
        rows = self._sql("SELECT key, sender, subject FROM lessons")
        return {key: Heading(sender, subject) for key, sender, subject in rows}

    def totals(self) -> list[tuple[bool, str | None, Source, int]]:
        rows = self._sql("SELECT spam, folder, source, count(*) FROM lessons GROUP BY 1, 2, 3")
        return [(bool(spam), folder, Source(source), n) for spam, folder, source, n in rows]

    def put(self, lessons: Iterable[tuple[Lesson, Heading]]) -> None:
        self._many(
            f"REPLACE INTO lessons ({_COLUMNS}, sender, subject, features)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (one.key, one.spam, one.folder, one.source, one.date, one.weight,
                 *heading, one.features.astype("<u4", copy=False).tobytes())
                for one, heading in lessons
            ),
        )  # fmt: skip

    def set_weights(self, lessons: Iterable[Lesson]) -> None:
        self._many(
            "UPDATE lessons SET weight = ? WHERE key = ?",
            ((lesson.weight, lesson.key) for lesson in lessons),
        )

    def refile(self, folder: Folder) -> None:
        """Say that the good mail which is in this folder belongs there."""
        self._sql(
            "UPDATE lessons SET folder = ? WHERE NOT spam"
            " AND key IN (SELECT key FROM messages WHERE place = ?)",
            (folder.path, folder.id),
        )

    def remove(self, keys: Iterable[bytes]) -> None:
        self._many("DELETE FROM lessons WHERE key = ?", ((key,) for key in keys))

    def _read(self, features: str, condition: str = "1", *values: Any) -> Iterator[Lesson]:
        query = f"SELECT {_COLUMNS}, {features} FROM lessons WHERE {condition} ORDER BY rowid"
        for key, spam, folder, source, date, weight, blob in self._sql(query, values):
            array = np.frombuffer(blob, "<u4")
            yield Lesson(key, bool(spam), folder, Source(source), date, array, weight)
