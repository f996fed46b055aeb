"""The entries of the log."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from mailsorter.policy.verdict import Outcome, Rule
from mailsorter.text import odds_in_words

LEFT_ALONE = "left alone"  # the reason of a lesson from silence


class Action(StrEnum):
    STAYED = "kept"
    MOVING = "moving"
    MOVED = "moved"
    UNDONE = "undone"
    LEARNED = "learned"
    FORGOT = "forgot"


@dataclass(frozen=True, slots=True)
class LogEntry:
    time: float
    action: Action
    key: bytes
    sender: str
    subject: str
    folder: str  # for a lesson, what it taught: spam, good or a folder
    reason: str
    outcome: Outcome | None = None  # only a verdict has one
    score: float | None = None
    folder_odds: Mapping[str, float] = field(default_factory=dict)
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
