"""What is remembered of a message, its copies and their folders, and all that can happen to it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from mailsorter.learning.lesson import Source, category_of
from mailsorter.mail.folders import INBOX, Flag, Role, Status
from mailsorter.policy.history import Fate
from mailsorter.policy.verdict import Outcome


class Phase(StrEnum):
    """Where a message is in its life. It is in exactly one phase."""

    UNPLACED = "unplaced"  # seen, but not yet in a folder where mail can belong
    TO_JUDGE = "to judge"  # new in the inbox, and waiting for its verdict
    TO_FILE = "to file"  # with `file_when: read`, it stays in the inbox until it has been read
    MOVING = "moving"  # a verdict is being carried out
    UNDOING = "undoing"  # `undo` is moving it back to the inbox
    RESTING = "resting"  # if it is left where it is for `settle_time`, that teaches
    DONE = "done"  # nothing more happens unless the owner acts
    GONE = "gone"  # it has left its place and reached no other, as when it is deleted


class Stage(StrEnum):
    """How far a move has got."""

    QUEUED = "queued"  # decided on, and the server is still to be asked
    SENT = "sent"  # the server may have been asked, and no answer is on record
    UNANSWERED = "unanswered"  # a look has found it not done, but the server may still be at it
    REFUSED = "refused"  # it answered NO
    ACCEPTED = "accepted"  # it answered OK
    OVERDUE = "overdue"  # it answered OK, and a look has since found no copy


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
    def predates_folder(self) -> bool:
        """Whether it was already there when its folder was first seen."""
        return self.uid < self.folder.first_uidnext

    @property
    def is_arrival(self) -> bool:
        """Whether someone has put it there since the message was last placed."""
        return bool(self.appeared) and self.is_live and self.folder.role is not Role.ALL_MAIL


class Placer(StrEnum):
    """Who put a message in its place."""

    HISTORY = "history"
    DELIVERY = "delivery"
    OWNER = "owner"
    SORTER = "sorter"
    PURGE = "purge"  # it was deleted, and the server keeps deleted mail in a folder
    DIGEST = "digest"  # mailsorter wrote the message, so it is never judged or learned


class Attempt(NamedTuple):
    """The server may have been asked for a move. Only looking shows what came of it."""

    target: Folder
    uidnext: int  # the target's, read after the source was seen and before the server was asked
    stage: Stage = Stage.SENT
    taken: bool = False  # whether the server's OK named this message
    since: float = 0  # when it was found to be unanswered

    @property
    def is_unanswered(self) -> bool:
        return self.stage in (Stage.SENT, Stage.UNANSWERED)

    @property
    def target_grew(self) -> bool:
        return self.target.gone or self.target.status.uidnext > self.uidnext

    @property
    def may_have_worked(self) -> bool:
        return self.target_grew if self.is_unanswered else self.taken


class Move(NamedTuple):
    """An intent. It is committed before the server is asked, and kept until it is confirmed."""

    uid: int  # of the copy in the message's place
    outcome: Outcome
    path: str  # where good mail goes
    entry: int  # its number in the log
    failures: int = 0  # attempts that the server refused, or answered and did not carry out
    unanswered: int = 0  # attempts that it never answered. Any of them may yet make a copy.
    attempt: Attempt | None = None

    @property
    def stage(self) -> Stage:
        return self.attempt.stage if self.attempt else Stage.QUEUED

    @property
    def setbacks(self) -> int:
        return self.failures + self.unanswered


class Wait(NamedTuple):
    """Where a message is to be filed, once the owner has read it and left it a while."""

    path: str | None = None  # None if it was opened before it could be judged
    read_since: float | None = None  # None while it is unread or flagged


class Label(NamedTuple):
    """What a message is taught as."""

    spam: bool
    folder: str | None
    source: Source

    @property
    def category(self) -> str:
        return category_of(self.spam, self.folder)


class Before(NamedTuple):
    """How things stood before the owner last moved a message, in case that was an accident."""

    place: Folder
    placed_by: Placer
    label: Label | None
    label_date: float


class Message(NamedTuple):
    id: int
    key: bytes  # its fingerprint
    arrived: float
    late: bool = False  # it turned up long after its arrival date
    place: Folder | None = None  # where it was last known to belong
    placed_by: Placer = Placer.HISTORY
    flags: Flag = Flag.NONE  # as last noted, so any others on its copy are newly gained
    phase: Phase = Phase.UNPLACED
    resting_since: float | None = None  # only while it is resting
    acts: int = 0  # the count of the owner's acts when it began to rest
    fate: Fate = Fate.UNTOLD
    forgotten: bool = False  # the owner took its lesson back, so only a drag teaches it again
    move: Move | None = None  # only while it is moving or undoing
    copies: tuple[Copy, ...] = ()
    label: Label | None = None  # of its lesson
    label_date: float = 0
    before: Before | None = None
    wait: Wait | None = None  # only while it is to file

    @property
    def copy(self) -> Copy | None:
        """The copy in its place."""
        live = (copy for copy in self.copies if copy.is_live and copy.folder is self.place)
        return min(live, key=lambda copy: copy.appeared, default=None)

    @property
    def arrivals(self) -> list[Copy]:
        return [copy for copy in self.copies if copy.is_arrival]

    def wherever_it_is(self) -> Message:
        """Placed so that it can be downloaded even from Trash, which is never a message's place."""
        live = next((copy for copy in self.copies if copy.is_live), None)
        return self._replace(place=live.folder) if live and not self.copy else self

    @property
    def bound_for(self) -> str | None:
        """The path of the folder that mailsorter is about to sort it into."""
        if self.move and self.phase is Phase.MOVING:
            return self.move.path
        return self.wait.path if self.wait and self.wait.read_since else None

    def came_from(self, folder: Folder) -> bool:
        """Whether that is where the owner last took it from."""
        return self.before is not None and self.before.place.path == folder.path


DOUBTED = (Role.SPAM, Role.UNKNOWN)
SORTED_INTO = (*DOUBTED, Role.BULK, Role.FILED)
KEPT = tuple(role for role in Role if role.is_kept)

# The roles left and the roles reached. The lesson is always that it belongs where it now is.
TEACHING = (
    (tuple(Role), (Role.SPAM,)),  # junked
    (DOUBTED, KEPT),  # rescued
    (tuple(Role), (Role.FILED,)),  # filed
    (tuple(Role), (Role.BULK,)),  # put off
    ((Role.FILED, Role.BULK), (Role.INBOX,)),  # filed or put off by mistake
)


def teaches(left: Role, reached: Role) -> bool:
    return any(left in sources and reached in targets for sources, targets in TEACHING)


def label_of(folder: Folder, source: Source) -> Label:
    belongs = {Role.INBOX: INBOX, Role.FILED: folder.path}.get(folder.role)
    return Label(folder.role is Role.SPAM, belongs, source)


def is_disputed(copy: Copy) -> bool:
    """Whether a junk keyword speaks against its folder. Then only a drag there teaches."""
    return (Flag.NOT_JUNK if copy.folder.role is Role.SPAM else Flag.JUNK) in copy.flags


class Happened(Enum):
    # When it is first seen: `how_did_it_get_here`
    NOWHERE = auto()  # it is only in Sent, say, or it is mailsorter's own digest
    TRASHED_UNSEEN = auto()
    FOUND = auto()  # it was there before mailsorter first looked
    TAKEN_FROM_TRASH = auto()
    IMPORTED = auto()
    MAYBE_RESCUED = auto()  # it may have been in the spam folder between two looks
    DELIVERED = auto()
    DELIVERED_ELSEWHERE = auto()  # the provider or a filter has sorted it

    # To a move that the server was asked for: `what_came_of_the_move`
    OUT_OF_VIEW = auto()  # a folder that would tell cannot be read
    COPIED = auto()  # the source is still there, and so is a younger copy
    ANSWER_LOST = auto()
    ANSWER_AWAITED = auto()
    CALLED_OFF = auto()  # another copy is in the way, or it has been tried too often
    COPY_LATE = auto()
    COPY_AWAITED = auto()
    NOT_MOVED = auto()
    LANDED = auto()
    TWIN_LANDED = auto()  # and an exact twin is still in the inbox
    OWNER_FIRST = auto()
    DRAGGED_ON = auto()  # it landed, and the owner has already taken it elsewhere
    MISSING = auto()  # it is in neither folder, for now

    # To its place: `where_is_it`
    STAYED = auto()
    DELETED = auto()  # or it is half-way through a drag that deletes first
    TRASHED = auto()
    CARRIED = auto()  # its folder was renamed or renumbered
    CARRIED_TO_NEW_ROLE = auto()
    OTHER_COPY_LEFT = auto()  # of two old copies, the one in its place was deleted
    REPLACED = auto()  # it has a new UID in the same folder
    FILTERED = auto()  # a filter or another mailsorter has moved it, as far as can be told
    PURGED = auto()
    TIDIED = auto()  # with many others
    TIDIED_BACK = auto()
    DRAGGED = auto()
    PUT_AWAY = auto()  # a drag that teaches nothing, as to Archive

    # To it where it lies: `was_it_handled`
    UNTOUCHED = auto()
    DISPUTED = auto()  # a junk keyword on it says the opposite of its folder
    OPENED_FIRST = auto()  # with `file_when: read`, new mail is handled before it has a verdict
    IN_HAND = auto()  # it was read earlier, or it is half-way through a drag
    TOUCHED = auto()  # it has been read, answered or flagged, and that teaches nothing
    READ = auto()
    VALUED = auto()  # answered or flagged

    # By mailsorter's own doing
    JUDGED_TO_STAY = auto()
    JUDGED_TO_MOVE = auto()
    JUDGED_TO_WAIT = auto()  # it is to be filed once it has been read
    FILING_DUE = auto()  # it has been read and left a while
    NOWHERE_TO_FILE = auto()  # it fits no folder, or its folder has gone
    RULE_CHANGED = auto()  # no rule names the folder any more that it was waiting for
    UNDO_ASKED = auto()
    ATTEMPTED = auto()  # the server is about to be asked, or has answered
    JUDGED_AGAIN = auto()  # as old mail is, or by a rule after it was opened
    RESTED = auto()  # `settle_time` is over
    FORGOTTEN = auto()
    ROLE_CHANGED = auto()  # the config has given its folder another role


class Finding(NamedTuple):
    """An event, with what the table's effects need to know of it."""

    happened: Happened
    copy: Copy | None = None  # the copy that it is about
    source: Copy | None = None  # of a move, if it is still there
    move: Move | None = None  # a new one
    attempt: Attempt | None = None  # a new one
    wait: Wait | None = None  # a new one


Route = tuple[Folder, Folder]  # the folder left and the folder reached


class Context(NamedTuple):
    """What a pass knows beyond the one message."""

    now: float
    unreadable: Collection[str] = ()  # the paths of folders
    unidentified: Mapping[int, int] = frozendict()  # the top unread UID, by folder id
    file_when_read: bool = False
    last_pass: float = 0
    labels: bool = False  # whether folders are labels, as on Gmail

    # What `crowds.py` makes of all the messages that have changed
    tidied: Collection[Route] = ()
    purged: Collection[Route] = ()
    importing: bool = False
    possible_rescues: Collection[int] = ()  # the ids of messages
