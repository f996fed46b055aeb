"""The transitions: in a phase, an event leads to a phase and has effects.

No other code decides a message's phase. An event that has no row for the phase is a fault.
"""

from enum import Enum, auto
from typing import NamedTuple

from mailsorter.mail.mailbox import Role
from mailsorter.tracking import effects as do
from mailsorter.tracking.events import Happened as H
from mailsorter.tracking.records import Phase, Placer, Stage


class Ask(Enum):
    """One look can show several events, such as a move that landed and was then dragged on."""

    PLACE = auto()  # where is it?
    HANDLING = auto()  # was it handled?


class Row(NamedTuple):
    phases: set[Phase]
    happened: H
    next: Phase | None  # None leaves it in the phase that it was in
    effects: tuple[do.Effect, ...] = ()
    then: Ask | None = None


UNPLACED, TO_JUDGE, MOVING = Phase.UNPLACED, Phase.TO_JUDGE, Phase.MOVING
UNDOING, RESTING, SETTLED = Phase.UNDOING, Phase.RESTING, Phase.SETTLED
SAME = None

IN_FLIGHT = {MOVING, UNDOING}
PENDING = {TO_JUDGE, MOVING}  # The owner's hand on a message ends these, but it ends no undo.
AT_REST = {RESTING, SETTLED}
PLACED = {TO_JUDGE, *IN_FLIGHT, *AT_REST}

by_history, by_delivery = do.placed_by(Placer.HISTORY), do.placed_by(Placer.DELIVERY)
by_owner, by_sorter = do.placed_by(Placer.OWNER), do.placed_by(Placer.SORTER)
put = (do.take_place, do.note_flags)
deliver = (do.take_place, by_delivery, do.clear_flags, do.discount(Role.KEPT))
land = (do.note_landing, *put)
pass_through = (do.note_landing, do.take_target)
drag = (do.note_drag, do.take_place, by_owner, do.count_act)
touch = (do.note_flags, do.count_act)

# fmt: off
ROWS = (
    # It is first seen.
    Row({UNPLACED}, H.NOWHERE,             SAME),
    Row({UNPLACED}, H.TRASHED_UNSEEN,      SAME,     (by_owner,)),
    Row({UNPLACED}, H.FOUND,               SETTLED,  (*put, by_history)),
    Row({UNPLACED}, H.IMPORTED,            SETTLED,  (*put, by_owner, do.teach_import, do.count_act)),
    Row({UNPLACED}, H.DELIVERED,           TO_JUDGE, deliver, Ask.HANDLING),
    Row({UNPLACED}, H.DELIVERED_ELSEWHERE, RESTING,  deliver, Ask.HANDLING),

    # mailsorter decides.
    Row({TO_JUDGE}, H.JUDGED_TO_STAY,      SETTLED),
    Row({TO_JUDGE}, H.JUDGED_TO_MOVE,      MOVING,   (do.queue,)),
    Row(AT_REST,    H.UNDO_ASKED,          UNDOING,  (do.queue,)),
    Row(IN_FLIGHT,  H.ATTEMPTED,           SAME,     (do.note_attempt, do.look_again)),
    Row(AT_REST,    H.BACKLOG_ASKED,       TO_JUDGE),
    Row({RESTING},  H.RESTED,              SETTLED),
    Row({RESTING},  H.FORGOTTEN,           SETTLED),
    Row({RESTING},  H.ROLE_CHANGED,        SETTLED),

    # The server has been asked for a move.
    Row(IN_FLIGHT,  H.OUT_OF_VIEW,         SAME,     (do.look_again,)),
    Row(IN_FLIGHT,  H.COPIED,              SAME,     (do.expunge_source, do.look_again)),
    Row(IN_FLIGHT,  H.CALLED_OFF,          SETTLED,  (do.follow_source,), Ask.HANDLING),
    Row(IN_FLIGHT,  H.COPY_LATE,           SAME,     (do.follow_source, do.mark(Stage.OVERDUE))),
    Row(IN_FLIGHT,  H.COPY_AWAITED,        SAME,     (do.follow_source,), Ask.HANDLING),
    Row(IN_FLIGHT,  H.NOT_MOVED,           SAME,     (do.follow_source, do.queue_again), Ask.HANDLING),
    Row({MOVING},   H.LANDED,              RESTING,  (*land, by_sorter)),
    Row({UNDOING},  H.LANDED,              RESTING,  (*land, by_owner)),
    Row({MOVING},   H.TWIN_LANDED,         TO_JUDGE, (do.note_landing, do.keep_place, do.note_flags, by_sorter)),
    Row(IN_FLIGHT,  H.OWNER_FIRST,         SETTLED,  (), Ask.PLACE),
    Row({MOVING},   H.DRAGGED_ON,          SETTLED,  (*pass_through, by_sorter), Ask.PLACE),
    Row({UNDOING},  H.DRAGGED_ON,          SETTLED,  (*pass_through, by_owner), Ask.PLACE),
    Row(IN_FLIGHT,  H.MISSING,             SAME),

    # It has a place.
    Row(PLACED,     H.STAYED,              SAME,     (), Ask.HANDLING),
    Row(PLACED,     H.DELETED,             SETTLED),
    Row(PLACED,     H.TRASHED,             SETTLED,  (do.discount(Role.TRASH), do.count_act)),
    Row(IN_FLIGHT,  H.CARRIED,             SAME,     (do.take_place, do.follow_copy), Ask.HANDLING),
    Row(PLACED - IN_FLIGHT, H.CARRIED,     SAME,     (do.take_place,), Ask.HANDLING),
    Row(PLACED,     H.CARRIED_TO_NEW_ROLE, SETTLED,  (do.take_place,), Ask.HANDLING),
    Row(PLACED,     H.OTHER_COPY_LEFT,     SETTLED,  (*put, by_owner)),
    Row(PLACED,     H.DRAGGED,             SETTLED,  (*drag, do.note_flags, do.teach_drag)),
    Row(PLACED,     H.PUT_AWAY,            RESTING,  drag, Ask.HANDLING),

    # It lies in its place.
    Row(PLACED,           H.UNTOUCHED,     SAME,     (do.note_flags,)),
    Row(PENDING,          H.IN_HAND,       SETTLED,  (do.note_flags,)),
    Row(PLACED - PENDING, H.IN_HAND,       SAME,     (do.note_flags,)),
    Row(PENDING,          H.TOUCHED,       SETTLED,  touch),
    Row(PLACED - PENDING, H.TOUCHED,       SAME,     touch),
    Row(PENDING | AT_REST, H.READ,         RESTING,  touch),
    Row({UNDOING},        H.READ,          SAME,     touch),
    Row(PENDING | AT_REST, H.VALUED,       SETTLED,  (*touch, do.teach_valued)),
    Row({UNDOING},        H.VALUED,        SAME,     (*touch, do.teach_valued)),
)
# fmt: on

TABLE = {(phase, row.happened): row for row in ROWS for phase in row.phases}
