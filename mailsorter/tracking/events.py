"""The names of all that can happen to a message."""

from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import NamedTuple

from mailsorter.tracking.records import Attempt, Copy, Folder, Move, Wait


class Happened(Enum):
    # When it is first seen: `sightings.py`
    NOWHERE = auto()  # it is only in Sent, say, or it is mailsorter's own digest
    TRASHED_UNSEEN = auto()
    FOUND = auto()  # it was there before mailsorter first looked
    TAKEN_FROM_TRASH = auto()
    IMPORTED = auto()
    MAYBE_RESCUED = auto()  # it may have been in the spam folder between two looks
    DELIVERED = auto()
    DELIVERED_ELSEWHERE = auto()  # the provider or a filter has sorted it

    # To a move that the server was asked for: `moves.py`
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

    # To its place: `places.py`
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

    # To it where it lies: `handling.py`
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
    BACKLOG_ASKED = auto()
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
