"""The transitions: in a phase, an event leads to a phase and has effects.

No other code decides a message's phase. A test shows that no event can come in a phase with no row.
"""

from enum import Enum, auto
from typing import NamedTuple

from mailsorter.mail.folders import Flag, Role
from mailsorter.tracking import effects as do
from mailsorter.tracking.effects import Step
from mailsorter.tracking.moves import what_came_of_the_move
from mailsorter.tracking.questions import how_did_it_get_here, was_it_handled, where_is_it
from mailsorter.tracking.records import (
    SORTED_INTO,
    Context,
    Copy,
    Finding,
    Happened,
    Message,
    Phase,
    Placer,
    Stage,
    is_disputed,
)
from mailsorter.tracking.records import Happened as H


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


UNPLACED, TO_JUDGE, MOVING, UNDOING = Phase.UNPLACED, Phase.TO_JUDGE, Phase.MOVING, Phase.UNDOING
TO_FILE, RESTING, DONE, GONE = Phase.TO_FILE, Phase.RESTING, Phase.DONE, Phase.GONE
SAME = None

IN_FLIGHT = {MOVING, UNDOING}
# When the owner handles a message, mailsorter stops sorting it. An undo is not among these phases,
# because the owner asked for it, and so it goes on.
PENDING = {TO_JUDGE, MOVING}
FINISHED = {RESTING, DONE}
AT_REST = {TO_FILE, *FINISHED}
PRESENT = {TO_JUDGE, *IN_FLIGHT, *AT_REST}
PLACED = {*PRESENT, GONE}

by_delivery = do.placed_by(Placer.DELIVERY)
by_owner, by_sorter = do.placed_by(Placer.OWNER), do.placed_by(Placer.SORTER)

# Why new mail gets no verdict, as the log words it
from_trash = do.leave_alone("you took it out of Trash")
old_date = do.leave_alone("its arrival date is old, as after an import or a restore")
also_elsewhere = do.leave_alone("a copy of it is in the spam folder, the unknown folder or Trash")
maybe_rescued = do.leave_alone("you may have just rescued it: mail has come and gone elsewhere")
being_moved = do.leave_alone("you were moving it")
OPENED = "it was already read, answered or flagged"
handled = do.leave_alone(OPENED)

# Effects that go together. They run in this order, and then the phase changes.
put = (do.take_place, do.note_flags)
deliver = (do.take_place, by_delivery, do.discount(Role.KEPT))
# A copy that turns up while mail is being sorted may be another mailsorter's, so it starts no drag.
discount_rivals = do.discount(*SORTED_INTO)
land = (do.note_landing, *put, do.discount(Role.KEPT), discount_rivals)
come_back = (do.take_place, do.credit_return)
pass_through = (do.note_landing, do.take_target)
owner_moves = (do.remember_before, do.take_place, by_owner, do.count_act)
drag = (do.note_drag, do.teach_drag)
touch = (handled, do.note_flags, do.count_act)

ROWS = (
    # It is first seen.
    Row({UNPLACED}, H.NOWHERE, SAME),
    Row({UNPLACED}, H.TRASHED_UNSEEN, SAME, (by_owner,)),
    Row({UNPLACED}, H.FOUND, DONE, put),
    Row(
        {UNPLACED},
        H.TAKEN_FROM_TRASH,
        DONE,
        (from_trash, do.teach_from_trash, *put, do.count_act),
    ),
    Row(
        {UNPLACED},
        H.IMPORTED,
        DONE,
        (old_date, do.teach_as_history, *put, by_owner, do.count_act),
    ),
    Row({UNPLACED}, H.MAYBE_RESCUED, RESTING, (maybe_rescued, *deliver, by_owner), Ask.HANDLING),
    Row(
        {UNPLACED},
        H.DELIVERED_ELSEWHERE,
        RESTING,
        (also_elsewhere, *deliver, discount_rivals),
        Ask.HANDLING,
    ),
    Row({UNPLACED}, H.DELIVERED, TO_JUDGE, deliver, Ask.HANDLING),
    # mailsorter decides.
    Row({TO_JUDGE}, H.JUDGED_TO_STAY, DONE),
    Row({TO_JUDGE}, H.JUDGED_TO_MOVE, MOVING, (do.queue,)),
    Row({MOVING}, H.RULE_CHANGED, TO_JUDGE),
    Row({*AT_REST, GONE}, H.UNDO_ASKED, UNDOING, (do.queue,)),
    Row(AT_REST, H.JUDGED_AGAIN, TO_JUDGE),
    Row({RESTING}, H.RESTED, DONE),
    Row({RESTING}, H.FORGOTTEN, DONE),
    Row({RESTING}, H.ROLE_CHANGED, DONE),
    # The server is asked for a move.
    Row(IN_FLIGHT, H.ATTEMPTED, SAME, (do.note_attempt, do.look_again)),
    Row(IN_FLIGHT, H.OUT_OF_VIEW, SAME, (do.look_again,)),
    Row(IN_FLIGHT, H.COPIED, SAME, (do.note_copy_seen, do.expunge_source, do.look_again)),
    Row(IN_FLIGHT, H.ANSWER_LOST, SAME, (do.start_hold, do.look_again)),
    Row(IN_FLIGHT, H.ANSWER_AWAITED, SAME, (do.look_again,)),
    Row(IN_FLIGHT, H.CALLED_OFF, DONE, (do.follow_source, discount_rivals), Ask.HANDLING),
    Row(IN_FLIGHT, H.COPY_LATE, SAME, (do.follow_source, do.mark(Stage.OVERDUE))),
    Row(IN_FLIGHT, H.COPY_AWAITED, SAME, (do.follow_source,), Ask.HANDLING),
    Row(IN_FLIGHT, H.NOT_MOVED, SAME, (do.follow_source, do.queue_again), Ask.HANDLING),
    Row({MOVING}, H.LANDED, RESTING, (*land, by_sorter)),
    Row({UNDOING}, H.LANDED, RESTING, (*land, by_owner)),
    Row({UNDOING}, H.TWIN_LANDED, RESTING, (*land, by_owner)),
    Row({MOVING}, H.TWIN_LANDED, TO_JUDGE, (do.note_landing, do.keep_place, by_sorter)),
    Row(IN_FLIGHT, H.OWNER_FIRST, DONE, (), Ask.PLACE),
    Row({MOVING}, H.DRAGGED_ON, DONE, (*pass_through, by_sorter), Ask.PLACE),
    Row({UNDOING}, H.DRAGGED_ON, DONE, (*pass_through, by_owner), Ask.PLACE),
    Row(IN_FLIGHT, H.MISSING, SAME),
    # It stays in its folder, or goes with it.
    Row(PRESENT, H.STAYED, SAME, (), Ask.HANDLING),
    Row({GONE}, H.STAYED, DONE, (), Ask.HANDLING),
    Row(IN_FLIGHT, H.CARRIED, SAME, (do.take_place, do.follow_copy), Ask.HANDLING),
    Row({TO_JUDGE, *AT_REST}, H.CARRIED, SAME, (do.take_place,), Ask.HANDLING),
    Row({GONE}, H.CARRIED, DONE, (do.take_place,), Ask.HANDLING),
    Row(PLACED, H.CARRIED_TO_NEW_ROLE, DONE, (do.take_place,), Ask.HANDLING),
    Row(FINISHED, H.REPLACED, SAME, come_back, Ask.HANDLING),
    # A store that was restored from a back-up has missed the move and the rescue that followed it,
    # and sees only a new UID. So the message is left alone, in case the owner has rescued it.
    Row(PRESENT - FINISHED, H.REPLACED, DONE, (maybe_rescued, *come_back), Ask.HANDLING),
    # It leaves its folder.
    Row(PLACED, H.DELETED, GONE),
    Row(PLACED, H.TRASHED, GONE, (do.discount(Role.TRASH, Role.KEPT), do.count_act)),
    Row(PLACED, H.OTHER_COPY_LEFT, DONE, (*put, by_owner)),
    Row(PLACED, H.FILTERED, RESTING, (do.note_filter, *put, discount_rivals)),
    Row(PLACED, H.PURGED, DONE, (*put, do.placed_by(Placer.PURGE), do.never_infer)),
    Row(PLACED, H.TIDIED, RESTING, (do.teach_as_history, *owner_moves, do.note_flags)),
    Row(PLACED, H.TIDIED_BACK, DONE, (do.restore_before, *put, do.count_act)),
    Row(
        PLACED,
        H.DRAGGED,
        DONE,
        (do.note_route, *drag, *owner_moves, do.note_flags, do.discount(Role.KEPT)),
    ),
    Row(PLACED, H.PUT_AWAY, RESTING, (do.note_route, *owner_moves), Ask.HANDLING),
    # The owner handles it where it lies.
    Row(PRESENT - {TO_FILE}, H.UNTOUCHED, SAME, (do.note_flags,)),
    Row(PENDING, H.IN_HAND, DONE, (being_moved, do.note_flags, discount_rivals)),
    Row({UNDOING, *FINISHED}, H.IN_HAND, SAME, (do.note_flags,)),
    Row(PENDING, H.TOUCHED, DONE, touch),
    Row({UNDOING, *FINISHED}, H.TOUCHED, SAME, touch),
    Row(PENDING | FINISHED, H.READ, RESTING, touch),
    Row({UNDOING}, H.READ, SAME, touch),
    Row(PENDING | FINISHED, H.VALUED, DONE, (*touch, do.teach_valued)),
    Row({UNDOING}, H.VALUED, SAME, (*touch, do.teach_valued)),
    Row(PENDING | FINISHED, H.DISPUTED, DONE, (handled, do.note_flags, do.unlearn_disputed)),
    Row({UNDOING}, H.DISPUTED, SAME, (do.note_flags,)),
    # It waits in the inbox until the owner has read it.
    Row({TO_JUDGE}, H.JUDGED_TO_WAIT, TO_FILE, (do.start_wait, do.time_reading)),
    Row({TO_JUDGE}, H.OPENED_FIRST, TO_FILE, (handled, do.start_wait), Ask.HANDLING),
    Row({TO_FILE}, H.UNTOUCHED, SAME, (do.note_flags, do.time_reading)),
    Row({TO_FILE}, H.IN_HAND, SAME, (do.note_flags, do.time_reading)),
    Row({TO_FILE}, H.TOUCHED, SAME, (*touch, do.time_reading)),
    Row({TO_FILE}, H.READ, SAME, (*touch, do.time_reading)),
    Row({TO_FILE}, H.VALUED, SAME, (*touch, do.teach_valued, do.time_reading)),
    Row({TO_FILE}, H.DISPUTED, SAME, (do.note_flags, do.unlearn_disputed, do.time_reading)),
    Row({TO_FILE}, H.FILING_DUE, MOVING, (do.queue,)),
    Row({TO_FILE}, H.NOWHERE_TO_FILE, RESTING),
)

TABLE = {(phase, row.happened): row for row in ROWS for phase in row.phases}


def plan(message: Message, context: Context) -> Step:
    """What follows from where the message's copies now are."""
    return advance(message, what_happened(message, context), context)


def what_happened(message: Message, context: Context) -> Finding:
    if message.phase is Phase.UNPLACED:
        return how_did_it_get_here(message, context)
    if message.move and message.move.attempt:
        return what_came_of_the_move(message, context)
    return where_is_it(message, context)


def advance(message: Message, found: Finding, context: Context) -> Step:
    """Apply an event, and any more that the table says to ask after."""
    step = Step(message, context.now)
    while then := apply(step, found):
        if then is Ask.PLACE:
            found = where_is_it(step.message, context)
        else:
            copy = found.source or found.copy
            assert copy
            found = was_it_handled(step.message, copy, context)
    return step


def apply(step: Step, found: Finding) -> Ask | None:
    """Carry out one row of the table."""
    row = TABLE[step.message.phase, found.happened]
    for effect in row.effects:
        effect(step, found)
    if phase := row.next:
        if phase is Phase.RESTING and not _silence_counts(step.message, found.copy):
            phase = Phase.DONE
        step.change(phase=phase, resting_since=step.now if phase is Phase.RESTING else None)
        if phase not in IN_FLIGHT and step.message.move:
            step.ended = step.message.move
            step.change(move=None)
        if phase is not Phase.TO_FILE and step.message.wait:
            step.change(wait=None)
    return row.then


def phase_changes(happened: Happened) -> dict[Phase, Phase]:
    """For an event that has no effects, so that the store can apply it to many at once."""
    rows = {phase: row for (phase, event), row in TABLE.items() if event is happened}
    assert not any(row.effects or row.then for row in rows.values())
    return {phase: row.next for phase, row in rows.items() if row.next}


def _silence_counts(message: Message, copy: Copy | None) -> bool:
    """Whether it would teach anything if the owner left this copy where it is."""
    assert copy
    role = copy.folder.role
    speaks = role is Role.SPAM or (role.is_kept and Flag.SEEN in copy.flags)
    return speaks and not message.forgotten and not is_disputed(copy)
