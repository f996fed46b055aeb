"""The log of verdicts, moves and lessons."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from mailsorter.learning.verdict import Outcome
from mailsorter.store.records import Action, Event

EVENT_LIMIT = 20_000


class Events:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute

    def add(self, event: Event) -> int:
        added = self._sql(
            "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            (event.time, event.action, event.key, event.sender, event.subject, event.folder,
             event.reason, event.outcome, event.score, json.dumps(event.folder_odds)),
        )  # fmt: skip
        return added.lastrowid or 0

    def conclude(self, id: int, action: Action, folder: str) -> Event | None:
        """Say how a move ended."""
        self._sql("UPDATE events SET action = ?, folder = ? WHERE id = ?", (action, folder, id))
        return self.get(id)

    def mark_corrected(self, id: int, corrected: bool) -> None:
        self._sql("UPDATE events SET corrected = ? WHERE id = ?", (corrected, id))

    def get(self, id: int) -> Event | None:
        return next(self._read("id = ?", id), None)

    def verdict_on(self, key: bytes) -> Event | None:
        return next(self._read("key = ? AND outcome IS NOT NULL", key), None)

    def about(self, key: bytes) -> list[Event]:
        return list(self._read("key = ?", key))[::-1]

    def newest_first(self, since: float = 0) -> Iterator[Event]:
        return self._read("time >= ?", since)

    def verdict_totals(self, since: float) -> list[tuple[Outcome, int, int]]:
        """For each outcome, how many verdicts there were and how many the owner corrected."""
        rows = self._sql(
            "SELECT outcome, count(*), sum(corrected) FROM events"
            " WHERE time >= ? AND outcome IS NOT NULL GROUP BY outcome",
            (since,),
        )
        return [(Outcome(outcome), count, corrected) for outcome, count, corrected in rows]

    def trim(self) -> None:
        self._sql("DELETE FROM events WHERE id <= (SELECT max(id) FROM events) - ?", (EVENT_LIMIT,))

    def _read(self, condition: str, *values: Any) -> Iterator[Event]:
        rows = self._sql(f"SELECT * FROM events WHERE {condition} ORDER BY id DESC", values)
        for id, time, action, key, sender, subject, folder, reason, *verdict in rows:
            outcome, score, odds, corrected = verdict
            yield Event(
                time, Action(action), key, sender, subject, folder, reason,
                outcome and Outcome(outcome), score, json.loads(odds), bool(corrected), id,
            )  # fmt: skip
