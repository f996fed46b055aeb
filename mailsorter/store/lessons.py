"""The lessons, and a saved copy of the models, which are derived from them alone."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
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
        return list(self.each())

    def each(self) -> Iterator[Lesson]:
        return self._read("features")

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
        return starmap(_lesson, self._sql(query, values))


class Saved(NamedTuple):
    parts: dict[str, bytes]
    gone: list[Lesson]  # as they were when the models were saved
    come: list[Lesson]


class SavedModels:
    """The models as they once stood, so that they need not be built from every lesson again.

    Triggers keep each lesson that has changed since, so they can always be brought up to date.
    The scope is all else that they were built from. Under another scope they are of no use.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute
        self._many = database.executemany

    def changes(self, scope: str) -> int | None:
        """How many lessons have come, gone or changed. None if nothing of use is saved."""
        if not self._sql("SELECT 1 FROM saved_models WHERE scope = ?", (scope,)).fetchone():
            return None
        return int(self._sql("SELECT count(*) FROM changed_lessons").fetchone()[0])

    def get(self, scope: str) -> Saved | None:
        self._sql("SAVEPOINT reading")  # Another process may be saving them afresh.
        try:
            query = "SELECT name, content FROM saved_models WHERE scope = ?"
            parts = dict(self._sql(query, (scope,)))
            gone = self._read("changed_lessons WHERE features NOT NULL")
            come = self._read("lessons WHERE key IN (SELECT key FROM changed_lessons)")
        finally:
            self._sql("RELEASE reading")
        return Saved(parts, gone, come) if parts else None

    def put(self, scope: str, parts: Mapping[str, bytes]) -> None:
        self.clear()
        rows = ((scope, name, content) for name, content in parts.items())
        self._many("INSERT INTO saved_models VALUES (?, ?, ?)", rows)

    def clear(self) -> None:
        self._sql("DELETE FROM saved_models")
        self._sql("DELETE FROM changed_lessons")

    def _read(self, source: str) -> list[Lesson]:
        return list(starmap(_lesson, self._sql(f"SELECT {_COLUMNS}, features FROM {source}")))


def _lesson(
    key: bytes, spam: int, folder: str | None, source: str, date: float, weight: int, blob: bytes
) -> Lesson:
    return Lesson(key, bool(spam), folder, Source(source), date, np.frombuffer(blob, "<u4"), weight)
