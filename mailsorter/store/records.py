"""What the store remembers about folders, messages and its own doings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import blake2b
from typing import NamedTuple

from mailsorter.learning.lesson import Source, category_of
from mailsorter.mail.mailbox import INBOX, Flag, Role, Status
from mailsorter.policy.verdict import Outcome


@dataclass(frozen=True, slots=True, eq=False)
class Folder:
    """A folder under one name and one UIDVALIDITY. Messages that are read together share these."""

    id: int
    name: str
    path: str
    role: Role
    status: Status  # as last observed; `messages` counts the copies that are remembered
    first_uidnext: int  # lower UIDs were there when the folder was first seen
    gone: bool = False
    seeded: bool = False  # whether its history has been learned
    renumbered: bool = False  # whether it took the place of a folder of the same name


class Copy(NamedTuple):
    """One appearance of a message on the server."""

    folder: Folder
    uid: int
    flags: Flag = Flag.NONE
    appeared: float = 0  # when it turned up; 0 if it was always there, or has been accounted for

    @property
    def is_live(self) -> bool:
        return not (self.folder.gone or Flag.DELETED in self.flags)

    @property
    def is_arrival(self) -> bool:
        """Whether someone has put it there since the message was last placed."""
        return bool(self.appeared) and self.is_live and self.folder.role is not Role.ALL_MAIL


class Placer(StrEnum):
    HISTORY = "history"
    DELIVERY = "delivery"
    OWNER = "owner"
    SORTER = "sorter"
    DIGEST = "digest"  # mailsorter wrote the message, so it is never judged or learned


class Attempt(NamedTuple):
    """The server may have been asked for a move. Only looking shows what came of it."""

    target: Folder
    uidnext: int  # the target's, just before
    accepted: bool = False  # whether the server has said that the command is done
    missed: bool = False  # whether it has answered without naming this message as taken
    overdue: bool = False  # whether it was accepted, and a look has since found no copy

    @property
    def target_grew(self) -> bool:
        return self.target.gone or self.target.status.uidnext > self.uidnext

    @property
    def may_have_worked(self) -> bool:
        return not self.missed and (self.accepted or self.target_grew)


class Move(NamedTuple):
    """An intent. It is committed before the server is asked, and kept until it is confirmed."""

    uid: int  # of the copy in the message's place
    outcome: Outcome
    path: str  # where good mail goes
    event: int
    failures: int = 0
    attempt: Attempt | None = None

    @property
    def is_undo(self) -> bool:
        return self.outcome is Outcome.GOOD and self.path == INBOX


class Label(NamedTuple):
    """What a message is taught as."""

    spam: bool
    folder: str | None
    source: Source

    @property
    def category(self) -> str:
        return category_of(self.spam, self.folder)


class Message(NamedTuple):
    id: int
    key: bytes  # its fingerprint
    arrived: float
    late: bool = False  # it turned up long after its arrival date, so a person put it there
    place: Folder | None = None  # where it was last known to belong
    placed_by: Placer = Placer.HISTORY
    flags: Flag = Flag.NONE  # when last observed
    waiting: bool = False  # for a verdict
    resting_since: float | None = None  # when its `settle_time` began
    acts: int = 0  # how many of the owner's acts had been counted by then
    forgotten: bool = False  # the owner took its lesson back, so only a drag teaches it again
    move: Move | None = None
    copies: tuple[Copy, ...] = ()
    label: Label | None = None  # of its lesson

    @property
    def copy(self) -> Copy | None:
        """The copy in its place."""
        live = (copy for copy in self.copies if copy.is_live and copy.folder is self.place)
        return min(live, key=lambda copy: copy.appeared, default=None)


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
