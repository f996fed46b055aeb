"""The entries of the log. The records of messages and folders come from `tracking`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import blake2b

from mailsorter.policy.verdict import Outcome
from mailsorter.tracking.records import Folder, Label, Message, Move, Placer

__all__ = [
    "LEFT_ALONE",
    "Action",
    "Event",
    "Folder",
    "Label",
    "Message",
    "Move",
    "Placer",
    "id_hash",
]

LEFT_ALONE = "left alone"  # the reason of a lesson from silence


class Action(StrEnum):
    KEPT = "kept"
    MOVING = "moving"
    MOVED = "moved"
    UNDONE = "undone"
    LEARNED = "learned"
    FORGOT = "forgot"


@dataclass(frozen=True, slots=True)
class Event:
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

    @property
    def deed(self) -> str:
        verb = {
            Action.KEPT: "left in",
            Action.MOVING: "to be moved to",
            Action.MOVED: "moved to",
            Action.UNDONE: "put back in",
            Action.LEARNED: "learned",
            Action.FORGOT: "forgot",
        }[self.action]
        return f"{verb} {self.folder} ({self.reason})"

    def describe(self) -> str:
        """One line. It holds text from mail, so make it printable before it is shown."""
        mail = f' from {self.sender or "no sender"}, "{self.subject}"' if self.key else ""
        return self.deed + mail


def id_hash(message_id: str) -> int:
    return int.from_bytes(blake2b(message_id.encode(), digest_size=8).digest(), signed=True)
