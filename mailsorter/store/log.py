"""The log of verdicts, moves and lessons."""

import json
import math
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple, Self

from mailsorter.policy.verdict import Outcome, Rule
from mailsorter.text import odds_in_words

ENTRY_LIMIT = 20_000
LEFT_ALONE = "left alone"  # the reason of a lesson from silence


class Action(StrEnum):
    STAYED = "kept"
    MOVING = "moving"
    MOVED = "moved"
    UNDONE = "undone"
    LEARNED = "learned"
    FORGOT = "forgot"


class LogEntry(NamedTuple):
    time: float
    action: Action
    key: bytes
    sender: str
    subject: str
    folder: str  # for a lesson, what it taught: spam, good or a folder
    reason: str
    outcome: Outcome | None = None  # only a verdict has one
    score: float | None = None
    folder_odds: Mapping[str, float] = frozendict()
    corrected: bool = False  # whether the owner has since overruled the verdict
    id: int = 0
    rule: Rule | None = None  # that decided. A drag has `SETTLED` if it settled the sender.
    odds: float | None = None  # the log odds that decided, if any did
    settled: str | None = None  # whose mail a drag has settled
    backlog: int = 0  # the number of the clearing that it was part of, if any

    @classmethod
    def without_message(cls, time: float, action: Action, folder: str, reason: str) -> Self:
        """About many messages, or about a sender."""
        return cls(time, action, b"", "", "", folder, reason)

    @property
    def grounds(self) -> str:
        """What decided, in a few words."""
        if not self.key:
            return ""
        if self.odds is None or self.rule is Rule.BULK:
            return self._full_reason
        side = self.folder if self.rule is Rule.FILING else "spam"
        odds = odds_in_words(self.odds, ("good", side))
        return odds if "passed its threshold of" in self.reason else f"{odds}: {self.reason}"

    @property
    def deed(self) -> str:
        verb = {
            Action.STAYED: "left in",
            Action.MOVING: "to be moved to",
            Action.MOVED: "moved to",
            Action.UNDONE: "put back in",
            Action.LEARNED: "learned",
            Action.FORGOT: "forgot",
        }[self.action]
        return f"{verb} {self.folder} ({self._full_reason})"

    @property
    def _full_reason(self) -> str:
        settles = self.action is Action.LEARNED and self.rule is Rule.SETTLED
        whose = f": {self.settled}" if self.settled else ""
        return f"{self.reason}, so the sender is settled{whose}" if settles else self.reason

    def describe(self) -> str:
        """One line. It holds text from mail, so make it printable before it is shown."""
        mail = f' from {self.sender or "no sender"}, "{self.subject}"' if self.key else ""
        return self.deed + mail


class Row(NamedTuple):
    """An entry as it is stored, which is several times quicker to look through."""

    id: int
    time: float
    action: str
    key: bytes
    sender: str
    subject: str
    folder: str
    reason: str
    outcome: str | None
    score: float | None
    folder_odds: str
    corrected: int
    rule: str | None
    odds: float | None
    settled: str | None
    backlog: int

    def as_entry(self) -> LogEntry:
        return LogEntry(
            self.time, Action(self.action), self.key, self.sender, self.subject, self.folder,
            self.reason, Outcome(self.outcome) if self.outcome else None, self.score,
            json.loads(self.folder_odds), bool(self.corrected), self.id,
            Rule(self.rule) if self.rule else None, self.odds, self.settled, self.backlog,
        )  # fmt: skip


class Log:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql = database.execute

    def add(self, entry: LogEntry) -> int:
        added = self._sql(
            "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?)",
            (entry.time, entry.action, entry.key, entry.sender, entry.subject, entry.folder,
             entry.reason, entry.outcome, entry.score, json.dumps(entry.folder_odds),
             entry.rule, entry.odds, entry.settled, entry.backlog),
        )  # fmt: skip
        return added.lastrowid or 0

    def conclude(self, id: int, action: Action, folder: str) -> LogEntry | None:
        """Say how a move ended."""
        self._sql("UPDATE events SET action = ?, folder = ? WHERE id = ?", (action, folder, id))
        return self.get(id)

    def mark_corrected(self, id: int, corrected: bool) -> None:
        self._sql("UPDATE events SET corrected = ? WHERE id = ?", (corrected, id))

    def get(self, id: int) -> LogEntry | None:
        return next(self._read("id = ?", id), None)

    def verdict_on(self, key: bytes) -> LogEntry | None:
        return next(self._read("key = ? AND outcome IS NOT NULL", key), None)

    def about(self, key: bytes) -> list[LogEntry]:
        return list(self._read("key = ?", key))[::-1]

    def newest_first(self, since: float = 0) -> Iterator[LogEntry]:
        return self._read("time BETWEEN ? AND ?", *_period(since))

    def search(self, since: float, wanted: Callable[[Row], bool]) -> Iterator[LogEntry]:
        """Newest first."""
        return map(
            Row.as_entry, filter(wanted, self._rows("time BETWEEN ? AND ?", *_period(since)))
        )

    def verdict_totals(self, since: float) -> list[tuple[Outcome, int, int]]:
        """For each outcome, how many verdicts there were and how many the owner corrected."""
        rows = self._sql(
            "SELECT outcome, count(*), sum(corrected) FROM events"
            " WHERE time BETWEEN ? AND ? AND outcome IS NOT NULL GROUP BY outcome",
            _period(since),
        )
        return [(Outcome(outcome), count, corrected) for outcome, count, corrected in rows]

    def backlogs(self) -> int:
        """The number of the latest clearing."""
        return int(self._sql("SELECT ifnull(max(backlog), 0) FROM events").fetchone()[0])

    def moves_of(self, backlog: int) -> list[LogEntry]:
        return list(self._read("backlog = ? AND action = ?", backlog, Action.MOVED))[::-1]

    def trim(self, spare_backlogs_since: float) -> None:
        """A backlog can be bigger than the log, and one `undo` must still take all of it back."""
        self._sql(
            "DELETE FROM events WHERE id <= (SELECT max(id) FROM events) - ?"
            " AND NOT (backlog AND action != ? AND time > ?)",
            (ENTRY_LIMIT, Action.STAYED, spare_backlogs_since),
        )

    def _read(self, condition: str, *values: Any) -> Iterator[LogEntry]:
        return map(Row.as_entry, self._rows(condition, *values))

    def _rows(self, condition: str, *values: Any) -> Iterator[Row]:
        query = f"SELECT * FROM events WHERE {condition} ORDER BY id DESC"
        return map(Row._make, self._sql(query, values))


def _period(since: float) -> tuple[float, float]:
    """What was logged while the clock was more than a day ahead does not count as recent."""
    return since, time.time() + 86400 if since else math.inf
